about: No app names this repository, but all name a mirror of the same name whose paths exist here. It is taken for this one, as a stated guess.
base:
  apps/web.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: web, namespace: argocd}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: default}
      source: {repoURL: 'https://mirror.example.test/org/gitops', targetRevision: HEAD, path: web}
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: '1'}
change:
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: '2'}
args: [--no-cluster]
expect:
  resources: ['web: modified ConfigMap/web']
  complete: false
