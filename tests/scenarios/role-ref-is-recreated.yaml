about: A client-side sync recreates a binding whose role changes, so nothing is refused.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    syncPolicy:
      automated: {prune: true}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: web
    namespace: default
    annotations: {argocd.argoproj.io/tracking-id: 'web:rbac.authorization.k8s.io/RoleBinding:default/web', kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"rbac.authorization.k8s.io/v1","kind":"RoleBinding","metadata":{"name":"web","namespace":"default","annotations":{"argocd.argoproj.io/tracking-id":"web:rbac.authorization.k8s.io/RoleBinding:default/web"}},"roleRef":{"apiGroup":"rbac.authorization.k8s.io","kind":"Role","name":"reader"}}'}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
base:
  web/x.yaml: |
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: web}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
change:
  web/x.yaml: |
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: web}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: writer}
args: [--server-side]
expect:
  resources: ['web: modified RoleBinding/web']
  absent: [immutable-field, dry-run-rejected]
