#!/usr/bin/env bash
# The one step of action.yml, which sets the variables that this and the other scripts read.
set -euo pipefail

here=$(dirname "$0")
version=v$(sed -n '/^version = /{s/.*"\(.*\)".*/\1/p;q;}' "$here/../Cargo.toml")
export PREVIEW_RELEASE="${PREVIEW_RELEASE:-$PREVIEW_HOMEPAGE/releases/download/$version}"
export PREVIEW_BIN="$RUNNER_TEMP/argocd-diff"
"$here/install.sh"
echo "$PREVIEW_BIN" >>"$GITHUB_PATH"
PATH=$PREVIEW_BIN:$PATH

if [ -n "${GITEA_ACTIONS:-}${FORGEJO_ACTIONS:-}${FORGEJO_SERVER_URL:-}" ]; then
  export GITEA_TOKEN="$PREVIEW_TOKEN"
else
  export GITHUB_TOKEN="$PREVIEW_TOKEN"
fi
unset PREVIEW_TOKEN

# The runner obeys commands in a step's output, and the report is full of the branch's text.
# One stream keeps all of that between the two marks. Annotations are repeated after them.
errors=$(mktemp)
trap 'rm -f "$errors"' EXIT
resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
status=0
echo "::stop-commands::$resume"
{ "$here/preview.sh" 2>&1 >&3 | tee "$errors"; } 3>&1 || status=$?
echo "::$resume::"
sed -nE '/^::(error|warning) file=/p' "$errors"
exit "$status"
