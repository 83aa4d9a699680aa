about: A client-side sync copies the object into an annotation, which may hold 256 KiB. The server refuses this one.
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
    name: boards
    namespace: default
    annotations: {argocd.argoproj.io/tracking-id: 'web:/ConfigMap:default/boards', kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"boards","namespace":"default","annotations":{"argocd.argoproj.io/tracking-id":"web:/ConfigMap:default/boards"}},"data":{"board":"0123456789"}}'}
  data: {board: 0123456789}
base:
  web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 0.1.0
  web/values.yaml: |
    panels: 1
  web/templates/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: boards
    data:
      board: {{ repeat (int .Values.panels) "0123456789" | quote }}
change:
  web/values.yaml: |
    panels: 30000
args: [--server-side]
expect:
  resources: ['web: modified ConfigMap/boards']
  findings: [dry-run-rejected]
