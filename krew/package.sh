#!/usr/bin/env bash
set -euo pipefail

usage="Builds a release archive. For it and the archives beside it, writes krew's manifest,
checksums.txt and the GitLab template.

usage: krew/package.sh [--target TRIPLE] [--binary FILE] [--out DIR] [--manifest-only]

  --target TRIPLE   the Rust target to build for (default: this machine's)
  --binary FILE     pack this binary instead of building one
  --out DIR         where the files go (default: dist)
  --manifest-only   build nothing, as when the archives come from other machines

HOMEPAGE is the project's address. Archives are expected under HOMEPAGE/releases/download/VERSION."

# The project has no public home yet, and this name can never resolve.
homepage=${HOMEPAGE:-https://example.invalid/kubectl-argocd-diff}
max_binary_bytes=50000000

root=$(cd "$(dirname "$0")/.." && pwd)
version=v$(sed -n '/^version = /{s/.*"\(.*\)".*/\1/p;q;}' "$root/Cargo.toml")
target='' binary='' out=$root/dist manifest_only=false

fail() {
  echo "krew/package.sh: $1" >&2
  exit 1
}

archive_of() { echo "$out/kubectl-argocd-diff_${version}_$1.tar.gz"; }

# krew goes by Go's names. This reads a Rust target as well as the output of uname.
platform_of() {
  local os arch
  case $1 in
    *[Ll]inux*) os=linux ;;
    *[Dd]arwin*) os=darwin ;;
    *) fail "only Linux and macOS are supported, not $1" ;;
  esac
  case $1 in
    *x86_64*) arch=amd64 ;;
    *aarch64* | *arm64*) arch=arm64 ;;
    *) fail "only amd64 and arm64 are supported, not $1" ;;
  esac
  echo "${os}_$arch"
}

build() {
  local target_dir=${CARGO_TARGET_DIR:-$root/target}
  cargo build --profile dist --locked --manifest-path "$root/Cargo.toml" --target-dir "$target_dir" \
    --bin kubectl-argocd_diff ${target:+--target "$target"}
  binary=$target_dir/$target/dist/kubectl-argocd_diff
  (($(wc -c <"$binary") < max_binary_bytes)) || fail "$binary is 50 MB or larger"
  if [[ $target == *-musl && $(readelf --program-headers --dynamic "$binary") =~ INTERP|NEEDED ]]; then
    fail "$binary is not static"
  fi
}

pack() {
  local archive=$1
  staging=$(mktemp -d)
  trap 'rm -rf "$staging"' EXIT
  install -m 755 "$binary" "$staging/kubectl-argocd_diff"
  install -m 644 "$root/LICENSE" "$staging/LICENSE"
  # Without this variable, macOS adds a hidden file for each entry.
  COPYFILE_DISABLE=1 tar -C "$staging" -czf "$archive" kubectl-argocd_diff LICENSE
  echo "$archive"
}

checksum() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1" | cut -d' ' -f1
}

# A platform that has no archive is left out, so every checksum is a real one.
write_manifest() {
  local platform archive edits=(-e '/^#/d' -e "s|\${VERSION}|$version|g" -e "s|\${HOMEPAGE}|${homepage%/}|g")
  local manifest
  for platform in {linux,darwin}_{amd64,arm64}; do
    archive=$(archive_of "$platform")
    if [[ -f $archive ]]; then
      edits+=(-e "s|\${SHA256_$platform}|$(checksum "$archive")|")
    else
      edits+=(-e "/os: ${platform%_*}, arch: ${platform#*_}/,/bin:/d")
    fi
  done
  manifest=$(sed "${edits[@]}" "$root/plugin-manifest/argocd-diff.yaml")
  [[ $manifest == *sha256:* ]] || fail "$out holds no archive of $version"
  echo "$manifest" >"$out/argocd-diff.yaml"
  echo "$out/argocd-diff.yaml"
}

write_checksums() {
  local archive
  for archive in "$out/kubectl-argocd-diff_${version}_"*.tar.gz; do
    echo "$(checksum "$archive")  ${archive##*/}"
  done >"$out/checksums.txt"
  echo "$out/checksums.txt"
}

# GitLab includes one file, so the scripts go into it.
write_gitlab_template() {
  local line checksums
  checksums=$(cut -d' ' -f1 "$out/checksums.txt" | paste -sd' ' -)
  sed -e '/^#/d' -e "s|\${VERSION}|$version|" -e "s|\${HOMEPAGE}|${homepage%/}|" \
    -e "s|\${CHECKSUMS}|'$checksums'|" "$root/ci/gitlab-ci.yml" |
    while IFS= read -r line; do
      if [[ $line == *'# include '* ]]; then
        sed -e '/^#/d' -e "s/^./${line%%#*}&/" "$root/ci/${line##* }"
      else
        printf '%s\n' "$line"
      fi
    done >"$out/gitlab-ci.yml"
  echo "$out/gitlab-ci.yml"
}

while (($#)); do
  case $1 in
    --target) target=${2:?$usage} && shift ;;
    --binary) binary=${2:?$usage} && shift ;;
    --out) out=${2:?$usage} && shift ;;
    --manifest-only) manifest_only=true ;;
    -h | --help) echo "$usage" && exit ;;
    *) fail "unknown argument $1; see --help" ;;
  esac
  shift
done

mkdir -p "$out"
if ! $manifest_only; then
  platform=$(platform_of "${target:-$(uname -sm)}")
  [[ -n $binary ]] || build
  pack "$(archive_of "$platform")"
fi
write_manifest
write_checksums
write_gitlab_template
