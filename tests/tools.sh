#!/usr/bin/env bash
# Links the real programs that the tests use into .tools/bin. The tests run this themselves.
#
#   tests/tools.sh             the servers, renderers and linters in the table below
#   tests/tools.sh linters     the linters that only .ci/run needs
#   tests/tools.sh chromium    a browser
#   tests/tools.sh shells      zsh and fish
#   tests/tools.sh krew        krew and its manifest validator
#
# A program on PATH is used when its version fits. The rest are installed under .tools.
set -euo pipefail

tools=$(cd "$(dirname "$0")/.." && pwd)/.tools

# link name | program | conda-forge package | arguments that print the version | versions that fit
catalogue='
helm|helm|kubernetes-helm=3.19.0|version --short|^v3\.(1[6-9]|[2-9][0-9])
helm4|helm|kubernetes-helm=4.2.0|version --short|^v4\.
kustomize|kustomize|kustomize=5.8.1|version|^v5\.
kubectl|kubectl|kubernetes-client=1.34.3|version --client|^Client Version: v1\.3[0-9]\.[0-9]+[^-0-9]
kube-apiserver|kube-apiserver|kubernetes-server=1.34.3||
etcd|etcd|etcd=3.4.16||
gitea|gitea|gitea=1.25.5||
oras|oras|oras=1.2.3||
conftest|conftest|conftest=0.68.0||
sops|sops|go-sops=3.13.1||
age-keygen|age-keygen|age=1.3.1||
jq|jq|jq||
curl|curl|curl||
openssl|openssl|openssl||
ssh|ssh|openssh||
ssh-keygen|ssh-keygen|openssh||
shellcheck|shellcheck|shellcheck=0.11.0||
actionlint|actionlint|actionlint=1.7.12||
newgit|git|git>=2.45|--version|version (2\.(4[5-9]|[5-9][0-9])|[3-9])'
linters='
biome|biome|biome=2.4.10|--version|: 2\.4\.
ruff|ruff|ruff=0.16.9|--version| 0\.16\.
mypy|mypy|mypy=2.3.0|--version| 2\.3\.
node|node|nodejs||
npx|npx|nodejs||'
shells='
zsh|zsh|zsh=5.9||
fish|fish|fish=4.6.0||'

fail() {
  printf 'tests/tools.sh: %s\n' "$@" >&2
  exit 1
}

have() { command -v "$1" >/dev/null; }

linked() { [[ -x $tools/bin/$1 ]]; }

link() { ln -sf "$2" "$tools/bin/$1"; }

# Google's wrapper around kubectl asks a server for its version, whatever the command.
without_cluster() { KUBECONFIG=/dev/null KUBERNETES_MASTER=: "$@" 2>&1 </dev/null; }

# Prints the first PROGRAM on PATH whose output for ARGUMENTS matches PATTERN.
find_program() {
  local program=$1 arguments=$2 pattern=$3 candidate words
  read -ra words <<<"$arguments"
  while read -r candidate; do
    [[ $candidate == /* && $candidate != "$tools"/bin/* ]] || continue
    if [[ -z $pattern || $(without_cluster "$candidate" "${words[@]}") =~ $pattern ]]; then
      echo "$candidate"
      return
    fi
  done < <(
    [[ $program != helm || -z ${HELM4:-} ]] || echo "$HELM4"
    type -ap "$program"
  )
  return 1
}

# Installs PACKAGE... under .tools/NAME, and prints the folder that holds their programs.
conda_install() {
  local prefix=$tools/$1 installer
  shift
  for installer in micromamba mamba conda; do
    have "$installer" || continue
    echo "Installing $* into $prefix" >&2
    local verb=create
    [[ ! -f $prefix/conda-meta/history ]] || verb=install
    "$installer" "$verb" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 ||
      fail "$installer could not install: $*"
    echo "$prefix/bin"
    return
  done
  have pixi || fail "these conda-forge packages are missing: $*" \
    "put their programs on PATH, or install micromamba, conda or pixi and run the tests again"
  [[ -f $prefix/pixi.toml ]] || pixi init --channel conda-forge "$prefix" >&2
  pixi add --manifest-path "$prefix/pixi.toml" "$@" >&2 || fail "pixi could not install: $*"
  echo "$prefix/.pixi/envs/default/bin"
}

# Links each program of TABLE, and installs those that are missing under .tools/NAME.
provide() {
  local table=$1 environment=$2
  local name program package arguments pattern found missing=() packages=() folder entry
  while IFS='|' read -r name program package arguments pattern; do
    if [[ -z $name ]] || linked "$name"; then
      continue
    elif found=$(find_program "$program" "$arguments" "$pattern"); then
      link "$name" "$found"
    else
      missing+=("$name|$program|$package")
      # One folder cannot hold both versions of Helm.
      [[ $name == helm4 ]] || packages+=("$package")
    fi
  done <<<"$table"

  ((${#missing[@]})) || return 0
  ((${#packages[@]} == 0)) || folder=$(conda_install "$environment" "${packages[@]}")
  for entry in "${missing[@]}"; do
    IFS='|' read -r name program package <<<"$entry"
    if [[ $name == helm4 ]]; then
      found=$(conda_install helm4 "$package")
      link "$name" "$found/$program"
    else
      link "$name" "$folder/$program"
    fi
  done
}

provide_chromium() {
  local name found
  linked chromium && return
  for name in "${CHROMIUM:-}" chromium chromium-browser google-chrome \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; do
    if found=$(command -v "$name"); then
      link chromium "$found"
      return
    fi
  done
  grep -qsx ID=debian /etc/os-release ||
    fail "install Chromium or Google Chrome, or set CHROMIUM to the path of one"
  unpack_debian_chromium
}

# conda-forge has no Chromium. Debian's is unpacked instead of installed, which needs no root.
unpack_debian_chromium() {
  local root=$tools/chromium package libraries
  echo "Unpacking Debian's chromium into $root" >&2
  mkdir -p "$root"/apt/{lists,archives}/partial
  local apt=(apt-get -qq -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)"
    -o "Dir::State::lists=$root/apt/lists" -o "Dir::Cache=$root/apt")
  { "${apt[@]}" update && "${apt[@]}" install --reinstall --download-only --no-install-recommends chromium; } >&2 ||
    fail "apt could not download chromium: install it, or set CHROMIUM to the path of one"
  for package in "$root"/apt/archives/*.deb; do
    dpkg-deb --extract "$package" "$root"
  done
  rm -rf "$root/apt"
  libraries=$(find "$root" -name 'lib*.so*' -exec dirname {} + | sort -u | paste -sd:)
  printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' \
    "$libraries" "$root/usr/lib/chromium/chromium" >"$root/run"
  chmod +x "$root/run"
  link chromium "$root/run"
}

# Builds and links each Go command, given as PATH@VERSION.
go_install() {
  local command name go=go
  for command; do
    name=$(basename "${command%@*}")
    linked "$name" && continue
    have "$go" || go=$(conda_install go go-nocgo)/go
    echo "Building $command into $tools/built" >&2
    CGO_ENABLED=0 GOBIN=$tools/built "$go" install "$command" >&2 || fail "Go could not build $command"
    link "$name" "$tools/built/$name"
  done
}

mkdir -p "$tools/bin"
case ${1:-} in
  '') provide "$catalogue" conda ;;
  shells) provide "$shells" shells ;;
  chromium) provide_chromium ;;
  krew) go_install sigs.k8s.io/krew/cmd/{krew,validate-krew-manifest}@v0.4.3 ;;
  linters)
    provide "$linters" linters
    go_install github.com/google/go-jsonnet/cmd/jsonnet-lint@v0.21.0
    ;;
  *) fail "usage: tests/tools.sh [linters|chromium|shells|krew]" ;;
esac
