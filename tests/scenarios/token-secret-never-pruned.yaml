about: Argo CD takes a service account to own its token Secret, and does not prune it.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
    syncPolicy:
      automated: {prune: true}
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: web
    namespace: default
    annotations: {argocd.argoproj.io/tracking-id: 'web:/ConfigMap:default/web', kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"web","namespace":"default","annotations":{"argocd.argoproj.io/tracking-id":"web:/ConfigMap:default/web"}},"data":{"a":"b"}}'}
  data: {a: b}
- apiVersion: v1
  kind: Secret
  metadata:
    name: token
    annotations: {kubernetes.io/service-account.name: robot, argocd.argoproj.io/tracking-id: 'web:/Secret:default/token', kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"v1","kind":"Secret","metadata":{"name":"token","annotations":{"kubernetes.io/service-account.name":"robot","argocd.argoproj.io/tracking-id":"web:/Secret:default/token"},"namespace":"default"},"type":"kubernetes.io/service-account-token"}',
      kubernetes.io/service-account.uid: 00000000-0000-0000-0000-000000000002}
    namespace: default
  type: kubernetes.io/service-account-token
  stringData: {token: CANARY-token}
base:
  web/s.yaml: |
    apiVersion: v1
    kind: Secret
    metadata:
      name: token
      annotations: {kubernetes.io/service-account.name: robot}
    type: kubernetes.io/service-account-token
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {a: b}
change: {web/s.yaml: null}
args: [--live]
expect:
  resources: []
  findings: [orphaned]
  never: [CANARY, Q0FOQVJZ]
