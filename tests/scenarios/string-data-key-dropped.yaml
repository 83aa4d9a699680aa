about: A client-side sync cannot delete a key that was written under stringData, so the old password stays in the cluster.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
- apiVersion: v1
  kind: Secret
  metadata:
    name: db
    namespace: default
    annotations: {argocd.argoproj.io/tracking-id: 'web:/Secret:default/db', kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"v1","kind":"Secret","metadata":{"name":"db","namespace":"default","annotations":{"argocd.argoproj.io/tracking-id":"web:/Secret:default/db"}},"stringData":{"user":"app","old":"CANARY-one"}}'}
  stringData: {user: app, old: CANARY-one}
base:
  web/all.yaml: |
    apiVersion: v1
    kind: Secret
    metadata: {name: db}
    stringData: {user: app, old: CANARY-one}
change:
  web/all.yaml: |
    apiVersion: v1
    kind: Secret
    metadata: {name: db}
    stringData: {user: app}
args: [--live]
expect:
  resources: []
  findings: [orphaned]
  never: [CANARY, Q0FOQVJZ]
