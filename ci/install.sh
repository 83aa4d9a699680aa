#!/bin/sh
# Installs kubectl-argocd-diff from a release, after checking the archive's checksum.
#
#   PREVIEW_RELEASE  the address of the release's files, ending in its version (/v1.2.3)
#   PREVIEW_SHA256   the checksums to accept; by default, the one in the release's checksums.txt
#   PREVIEW_BIN      the folder to install into
set -eu

fail() {
  echo "error: $1" >&2
  exit 2
}

download() {
  curl --fail --silent --show-error --location --retry 3 --connect-timeout 20 --max-time 300 \
    --output "$scratch/$1" "$release/$1" || fail "cannot download $1; check the release's address"
}

case $(uname -s) in
  Linux) os=linux ;;
  Darwin) os=darwin ;;
  *) fail "there are releases for Linux and macOS, but not for $(uname -s)" ;;
esac
case $(uname -m) in
  x86_64 | amd64) arch=amd64 ;;
  aarch64 | arm64) arch=arm64 ;;
  *) fail "there are releases for amd64 and arm64, but not for $(uname -m)" ;;
esac
release=${PREVIEW_RELEASE%/}
archive=kubectl-argocd-diff_${release##*/}_${os}_$arch.tar.gz
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

download "$archive"
accepted=${PREVIEW_SHA256:-}
if [ -z "$accepted" ]; then
  download checksums.txt
  accepted=$(awk -v name="$archive" '$2 == name { print $1 }' "$scratch/checksums.txt")
fi
if command -v sha256sum >/dev/null; then
  actual=$(sha256sum <"$scratch/$archive")
else
  actual=$(shasum -a 256 <"$scratch/$archive")
fi
actual=${actual%% *}
printf '%s\n' "$accepted" | grep -qiwF "$actual" ||
  fail "$archive has the checksum $actual instead of ${accepted:-a listed one}, so it is not installed"

tar -xzf "$scratch/$archive" -C "$scratch" kubectl-argocd_diff
mkdir -p "$PREVIEW_BIN"
mv "$scratch/kubectl-argocd_diff" "$PREVIEW_BIN/"
ln -sf kubectl-argocd_diff "$PREVIEW_BIN/kubectl-argocd-diff"
