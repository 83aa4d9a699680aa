about: An app that main gained after the branch point is previewed on the merge result.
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
      helm:
        valueFiles: [/env/new.yaml]
base:
  web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 0.1.0
  web/templates/all.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: {{ .Values.size | quote }}}
  web/values.yaml: |
    size: small
branches:
  main:
    env/new.yaml: |
      other: 1
change:
  web/values.yaml: |
    size: large
expect:
  resources: ['web: modified ConfigMap/web']
