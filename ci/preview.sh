#!/bin/sh
# Fetches what a CI job's clone lacks, then previews the pull request and comments on it.
#
#   PREVIEW_BASE    the branch that the pull request goes into
#   PREVIEW_HEAD    the pull request's commit, which the checkout must hold
#   PREVIEW_ORIGIN  the repository that has the base, if the clone is of a fork
#   PREVIEW_SERVER  the git server, with the PREVIEW_USER and PREVIEW_PASSWORD that it alone gets
#   PREVIEW_ARGS    more flags, split at spaces outside quotes; nothing in them is expanded
set -eu

fail() {
  echo "error: $1" >&2
  exit 2
}

# The password stays out of arguments and files, and is used only if the clone's own login fails.
remote_git() {
  # shellcheck disable=SC2016
  helper='!f() { echo "username=$PREVIEW_USER"; echo "password=$PREVIEW_PASSWORD"; }; f'
  GIT_TERMINAL_PROMPT=0 git -c "credential.$PREVIEW_SERVER.helper=" \
    -c "credential.$PREVIEW_SERVER.helper=$helper" "$@" ||
    fail "cannot fetch $PREVIEW_BASE; the job must be able to read the repository that has it"
}

# Apps may follow any branch or tag.
fetch() {
  remote_git fetch --quiet --force --tags --prune --no-recurse-submodules "$@" \
    origin '+refs/heads/*:refs/remotes/origin/*'
}

[ -n "${PREVIEW_BASE:-}" ] || fail "this job is not for a pull request, so it has no base"
shallow=$(git rev-parse --is-shallow-repository) || fail "check the repository out before this step"

# A shallow clone has no merge base.
if [ "$shallow" = true ]; then fetch --unshallow; fi
# A fork's branch of the same name is not the base, and the apps do not name the fork.
if [ -n "${PREVIEW_ORIGIN:-}" ]; then git remote set-url origin "$PREVIEW_ORIGIN"; fi
fetch
# Apps at HEAD follow the default branch, which a CI clone does not know.
remote_git remote set-head origin --auto >/dev/null
unset PREVIEW_PASSWORD

git merge-base --is-ancestor "$PREVIEW_HEAD" HEAD 2>/dev/null ||
  fail "the checkout does not hold the pull request's commit $PREVIEW_HEAD; check that out first"

set --
if [ -n "${PREVIEW_ARGS:-}" ]; then
  words=$(printf '%s' "$PREVIEW_ARGS" | xargs printf '%s\n') || fail "the flags have an open quote"
  while IFS= read -r word; do
    [ -z "$word" ] || set -- "$@" "$word"
  done <<WORDS
$words
WORDS
fi
kubectl-argocd-diff --base "origin/$PREVIEW_BASE" --comment --exit-code=false "$@"
