about: A value that differs on every render is not this change's doing.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
base:
  web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 0.1.0
  web/templates/all.yaml: |
    apiVersion: v1
    kind: Secret
    metadata: {name: web}
    stringData: {token: {{ randAlphaNum 16 | quote }}}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: {{ .Values.size | quote }}}
  web/values.yaml: |
    size: small
change:
  web/values.yaml: |
    size: large
expect:
  resources: ['web: modified ConfigMap/web']
  findings: [volatile]
