about: The first server-side sync takes over what client-side syncs applied, so a key that git drops goes.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
    syncPolicy:
      syncOptions: [ServerSideApply=true]
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: web
    namespace: default
    annotations: {argocd.argoproj.io/tracking-id: 'web:/ConfigMap:default/web', kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"web","namespace":"default","annotations":{"argocd.argoproj.io/tracking-id":"web:/ConfigMap:default/web"}},"data":{"size":"small","legacy":"on"}}'}
  data: {size: small, legacy: 'on'}
base:
  web/all.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: small, legacy: 'on'}
change:
  web/all.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: small}
args: [--live]
expect:
  resources: ['web: modified ConfigMap/web']
  pointers: [/data/legacy]
