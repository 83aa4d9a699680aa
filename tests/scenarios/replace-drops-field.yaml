about: Under Replace=true the sync sends the whole object, so a key that git drops goes, though nothing was ever applied.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: web
    annotations: {argocd.argoproj.io/sync-options: Replace=true, argocd.argoproj.io/tracking-id: 'web:/ConfigMap:default/web'}
    namespace: default
  data: {size: small, legacy: 'on'}
base:
  web/all.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: web
      annotations: {argocd.argoproj.io/sync-options: Replace=true}
    data: {size: small, legacy: 'on'}
change:
  web/all.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: web
      annotations: {argocd.argoproj.io/sync-options: Replace=true}
    data: {size: small}
args: [--live]
expect:
  resources: ['web: modified ConfigMap/web']
  pointers: [/data/legacy]
