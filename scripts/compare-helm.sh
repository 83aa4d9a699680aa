#!/usr/bin/env bash
# Compares the built-in Helm with real ones on every chart below a folder.
#
#   scripts/compare-helm.sh FOLDER [HELM...]
#
# Each chart is rendered with its own values, and with each of its ci/*.yaml. Its dependencies must
# be in its charts/ folder. Without a HELM, the peers are the Helm 3 and 4 of tests/tools.sh.
# With HELM_RECORDINGS set to a folder, helm's answers are kept there and used again; empty it
# when the charts change. Fails if a manifest differs, or over 5% of the pairs are handed over.
set -euo pipefail

HELM_CHARTS=$(cd "${1:?usage: compare-helm.sh FOLDER [HELM...]}" && pwd)
export HELM_CHARTS
shift
if [ $# -gt 0 ]; then
  HELM_PEERS=$(for helm in "$@"; do realpath "$(command -v "$helm")"; done)
  export HELM_PEERS
fi
if [ -n "${HELM_RECORDINGS:-}" ]; then
  mkdir -p "$HELM_RECORDINGS"
  HELM_RECORDINGS=$(realpath "$HELM_RECORDINGS")
fi

cd "$(dirname "$0")/.."
cargo test --locked --lib helm::tests::charts -- --nocapture
