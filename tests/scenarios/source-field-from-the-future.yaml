about: A source has an option that we do not know, and a file in its folder changes. That is never a plain "No changes".
base:
  web.yaml: |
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
        directory: {alsoRead: '*.sealed'}
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: small}
  web/extra.sealed: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: extra}
    data: {size: small}
change:
  web/extra.sealed: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: extra}
    data: {size: large}
args: [--no-cluster]
expect:
  resources: []
  complete: false
  exit: 2
