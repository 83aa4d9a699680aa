about: A missing space or a comma in a flow map turns a password into a key with no value. Such a key is masked.
base:
  apps/web.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: web, namespace: argocd}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: default}
      source:
        repoURL: https://git.example.test/org/gitops.git
        targetRevision: HEAD
        path: web
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: '1'}
change:
  web/s.yaml: |
    apiVersion: v1
    kind: Secret
    metadata: {name: db}
    stringData: {password:CANARY-one}
args: [--no-cluster]
expect:
  resources: ['web: added Secret/db']
  never: [CANARY]
