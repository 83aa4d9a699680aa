# krew/package.sh fills this in from Cargo.toml and the real archives.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: argocd-diff
spec:
  version: ${VERSION}
  homepage: ${HOMEPAGE}
  shortDescription: Preview what a git change does to Argo CD apps
  description: |
    Run in a GitOps checkout, this finds every Argo CD Application and
    ApplicationSet that your change reaches, renders both sides locally as
    Argo CD would, and shows what happens to each resource. It compares two
    branches, or a branch with the live cluster, and changes nothing.
  caveats: |
    Helm and Kustomize apps need helm and kustomize on PATH, and sources in
    other repositories need git. To check your set-up:
      kubectl argocd-diff doctor
    To add tab completion and `argocd diff`:
      kubectl argocd-diff link
  platforms:
    - selector: {matchLabels: {os: linux, arch: amd64}}
      uri: ${HOMEPAGE}/releases/download/${VERSION}/kubectl-argocd-diff_${VERSION}_linux_amd64.tar.gz
      sha256: "${SHA256_linux_amd64}"
      bin: kubectl-argocd_diff
    - selector: {matchLabels: {os: linux, arch: arm64}}
      uri: ${HOMEPAGE}/releases/download/${VERSION}/kubectl-argocd-diff_${VERSION}_linux_arm64.tar.gz
      sha256: "${SHA256_linux_arm64}"
      bin: kubectl-argocd_diff
    - selector: {matchLabels: {os: darwin, arch: amd64}}
      uri: ${HOMEPAGE}/releases/download/${VERSION}/kubectl-argocd-diff_${VERSION}_darwin_amd64.tar.gz
      sha256: "${SHA256_darwin_amd64}"
      bin: kubectl-argocd_diff
    - selector: {matchLabels: {os: darwin, arch: arm64}}
      uri: ${HOMEPAGE}/releases/download/${VERSION}/kubectl-argocd-diff_${VERSION}_darwin_arm64.tar.gz
      sha256: "${SHA256_darwin_arm64}"
      bin: kubectl-argocd_diff
