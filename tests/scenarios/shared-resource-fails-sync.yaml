# The whole sync fails and overwrites nothing: under FailOnSharedResource=true, SyncAppState stops before it applies anything (controller/sync.go).
about: An app with FailOnSharedResource=true adds an object that another app owns. Its sync fails, and its other edit is not applied
  either.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: shop, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: shop}
    syncPolicy:
      automated: {prune: true}
  status:
    resources:
    - {version: v1, kind: ConfigMap, namespace: default, name: flags, status: Synced}
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: blog, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: blog}
    syncPolicy:
      automated: {prune: true}
      syncOptions: [FailOnSharedResource=true]
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: flags
    namespace: default
    annotations: {argocd.argoproj.io/tracking-id: 'shop:/ConfigMap:default/flags', kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"flags","namespace":"default","annotations":{"argocd.argoproj.io/tracking-id":"shop:/ConfigMap:default/flags"}},"data":{"beta":"off"}}'}
  data: {beta: 'off'}
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: blog
    namespace: default
    annotations: {argocd.argoproj.io/tracking-id: 'blog:/ConfigMap:default/blog', kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"blog","namespace":"default","annotations":{"argocd.argoproj.io/tracking-id":"blog:/ConfigMap:default/blog"}},"data":{"size":"small"}}'}
  data: {size: small}
base:
  shop/flags.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: flags}
    data: {beta: 'off'}
  blog/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: blog}
    data: {size: small}
change:
  blog/flags.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: flags}
    data: {beta: 'on'}
  blog/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: blog}
    data: {size: large}
expect:
  resources: ['blog: added ConfigMap/flags', 'blog: modified ConfigMap/blog']
  findings: [shared-resource]
  mentions: [FailOnSharedResource]
