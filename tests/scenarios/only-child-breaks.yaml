about: A parent whose only child no longer parses has failed, not removed it, even behind a filter.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: root, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: argocd}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: apps}
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata:
    name: web
    namespace: argocd
    finalizers: [resources-finalizer.argocd.argoproj.io]
    annotations: {argocd.argoproj.io/tracking-id: 'root:argoproj.io/Application:argocd/web'}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
base:
  apps/web.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata:
      name: web
      namespace: argocd
      finalizers: [resources-finalizer.argocd.argoproj.io]
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: default}
      source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: '1'}
change:
  apps/web.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: [
args: [web]
expect:
  resources: []
  errors: [root]
