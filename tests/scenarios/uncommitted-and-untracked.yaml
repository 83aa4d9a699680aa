about: Uncommitted edits and untracked files count; ignored files do not.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
base:
  web/a.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: a}
    data: {v: '1'}
  .gitignore: |
    local-*
uncommitted:
  web/a.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: a}
    data: {v: '2'}
  web/b.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: b}
    data: {v: '1'}
  web/local-c.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: c}
    data: {v: '1'}
expect:
  resources: ['web: modified ConfigMap/a', 'web: added ConfigMap/b']
