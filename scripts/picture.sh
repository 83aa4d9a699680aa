#!/bin/sh
# Redraws docs/demo.svg, the README's picture, from the real output of `demo`.
# It takes its terminal from util-linux's `script`.
# Usage: scripts/picture.sh [BINARY]    (by default, it builds one)
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
columns=96

binary=${1:-$root/target/debug/kubectl-argocd-diff}
[ $# -gt 0 ] || cargo build --quiet --manifest-path "$root/Cargo.toml"

output=$(script --quiet --return --command "stty cols $columns rows 200; '$binary' demo --no-pager --color always 2>/dev/null" /dev/null)
printf '$ kubectl argocd-diff\n%s\n' "$output" | tr -d '\r' |
    LC_ALL=C awk -v columns=$columns -f "$root/scripts/ansi-to-svg.awk" >"$root/docs/demo.svg"
