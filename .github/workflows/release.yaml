# Pushing the tag vX.Y.Z of Cargo.toml's version publishes what krew/package.sh makes.
name: release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

env:
  HOMEPAGE: ${{ github.server_url }}/${{ github.repository }}

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag is the package's version
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" <(grep -m1 '^version = ' Cargo.toml)
      - run: rustup toolchain install stable --component clippy,rustfmt && rustup default stable
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  build:
    needs: test
    strategy:
      matrix:
        include:
          # With musl the binaries are static, so they start on any distribution.
          - {runner: ubuntu-24.04, target: x86_64-unknown-linux-musl}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
          - {runner: macos-15, target: x86_64-apple-darwin}
          - {runner: macos-15, target: aarch64-apple-darwin}
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install stable --target "$TARGET" && rustup default stable
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - run: krew/package.sh --target "$TARGET"
      - name: Check that the binary runs on Alpine, RHEL 9 and Amazon Linux 2023
        if: runner.os == 'Linux'
        run: |
          tar -xzf dist/*.tar.gz -C "$RUNNER_TEMP" kubectl-argocd_diff
          for image in alpine:3 redhat/ubi9-minimal amazonlinux:2023; do
            docker run --rm -v "$RUNNER_TEMP/kubectl-argocd_diff:/plugin:ro" "$image" /plugin version
          done
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*.tar.gz
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: krew/package.sh --manifest-only
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
