#!/bin/sh
# Redraws docs/demo.svg, the README's picture, from the real output of `demo`.
# Usage: scripts/picture.sh [BINARY]    (by default, it builds one)
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
columns=100

if [ $# -eq 0 ]; then
    set -- cargo run --quiet --manifest-path "$root/Cargo.toml" --
fi
output=$(COLUMNS=$columns "$@" demo --color always)
printf '$ kubectl argocd-diff\n%s\n' "$output" |
    LC_ALL=C awk -v columns=$columns -f "$root/scripts/ansi-to-svg.awk" >"$root/docs/demo.svg"
