about: A plugin that we may not run sits on a kustomization. Kustomize stands in for it, and the report says that this was a guess.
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
        plugin: {name: kustomize-with-extras}
  web/kustomization.yaml: |
    resources: [../base]
  base/kustomization.yaml: |
    resources: [deploy.yaml]
  base/deploy.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 1
      selector:
        matchLabels: {app: web}
      template:
        metadata:
          labels: {app: web}
        spec:
          containers:
          - {name: web, image: 'web:1'}
change:
  base/deploy.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 1
      selector:
        matchLabels: {app: web}
      template:
        metadata:
          labels: {app: web}
        spec:
          containers:
          - {name: web, image: 'web:2'}
args: [--no-cluster]
expect:
  resources: ['web: modified Deployment/web']
  findings: [stand-in]
  complete: false
