name: Argo CD diff
description: Preview what a pull request does to every Argo CD Application, and comment on it
branding:
  icon: git-pull-request
  color: orange

inputs:
  args:
    description: Flags for kubectl argocd-diff. Quotes group words, and nothing is expanded.
    default: --no-cluster
  token:
    description: The token that writes the comment.
    default: ${{ github.token }}
  working-directory:
    description: The checkout.
    default: .
  release:
    description: The address of a release's files, ending in its version. By default, this action's own.
    default: ''
  sha256:
    description: The archive's checksum. By default, the one that the release lists.
    default: ''

runs:
  using: composite
  steps:
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PREVIEW_ARGS: ${{ inputs.args }}
        PREVIEW_TOKEN: ${{ inputs.token }}
        PREVIEW_RELEASE: ${{ inputs.release }}
        PREVIEW_SHA256: ${{ inputs.sha256 }}
        PREVIEW_HOMEPAGE: ${{ github.server_url }}/${{ github.action_repository }}
        PREVIEW_BASE: ${{ github.event.pull_request.base.ref }}
        PREVIEW_HEAD: ${{ github.event.pull_request.head.sha }}
        PREVIEW_SERVER: ${{ github.server_url }}
        PREVIEW_USER: x-access-token
        PREVIEW_PASSWORD: ${{ github.token }}
        PREVIEW_ACTION: ${{ github.action_path }}
      run: '"$PREVIEW_ACTION/ci/action.sh"'
