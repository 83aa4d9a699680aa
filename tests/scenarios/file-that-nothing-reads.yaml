about: A new manifest lies beside a kustomization that does not list it.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
base:
  web/kustomization.yaml: |
    resources: [cm.yaml]
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: small}
change:
  web/extra.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: extra}
    data: {size: small}
expect:
  resources: []
  findings: [unread-file]
  mentions: [web/extra.yaml]
