about: One source of an app cannot be fetched. The app fails, and the diff of its other source is still shown.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    sources:
    - {repoURL: 'https://127.0.0.1:1/charts', targetRevision: 1.0.0, chart: redis}
    - {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
base:
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: small}
change:
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: large}
expect:
  resources: ['web: modified ConfigMap/web']
  errors: [web]
  complete: false
