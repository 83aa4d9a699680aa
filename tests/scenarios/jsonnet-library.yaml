about: A Jsonnet library reached through libs selects the app.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source:
      repoURL: https://git.example.test/org/gitops.git
      targetRevision: HEAD
      path: web
      directory:
        jsonnet:
          libs: [vendor]
base:
  web/main.jsonnet: |
    {apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: 'web'}, data: import 'sizes.libsonnet'}
  vendor/sizes.libsonnet: |
    {size: 'small'}
change:
  vendor/sizes.libsonnet: |
    {size: 'large'}
expect:
  resources: ['web: modified ConfigMap/web']
  values:
  - {resource: ConfigMap/web, pointer: /data/size, old: small, new: large}
