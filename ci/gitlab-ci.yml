# Previews a merge request and comments on it. Include the copy that each release has, in which
# krew/package.sh has filled in the release's address, its checksums and the two scripts.
argocd-diff:
  image: alpine:3
  rules:
    - if: $CI_MERGE_REQUEST_IID
  needs: []
  interruptible: true
  variables:
    PREVIEW_ARGS: --no-cluster
    PREVIEW_RELEASE: ${HOMEPAGE}/releases/download/${VERSION}
    PREVIEW_SHA256: ${CHECKSUMS}
  before_script:
    - apk add --no-cache curl git helm kustomize
  script:
    - |
      PREVIEW_BIN=$(mktemp -d)
      (
      # include install.sh
      )
    - |
      export PATH="$PREVIEW_BIN:$PATH"
      export PREVIEW_BASE="$CI_MERGE_REQUEST_TARGET_BRANCH_NAME" PREVIEW_HEAD="$CI_COMMIT_SHA"
      export PREVIEW_SERVER="$CI_SERVER_URL" PREVIEW_USER=gitlab-ci-token PREVIEW_PASSWORD="$CI_JOB_TOKEN"
      if [ "$CI_PROJECT_ID" != "$CI_MERGE_REQUEST_PROJECT_ID" ]; then
        export PREVIEW_ORIGIN="$CI_MERGE_REQUEST_PROJECT_URL.git"
      fi
      # The branch must not supply the artifact of a run that fails.
      rm -rf argocd-diff.html
      PREVIEW_ARGS="--file html:argocd-diff.html $PREVIEW_ARGS"
      (
      # include preview.sh
      )
  artifacts:
    when: always
    expose_as: Argo CD diff
    paths: [argocd-diff.html]
