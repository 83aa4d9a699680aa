about: 'No file holds an Application: a chart that is installed by hand makes the root set.'
base:
  bootstrap/Chart.yaml: |
    apiVersion: v2
    name: bootstrap
    version: 0.1.0
  bootstrap/values.yaml: |
    repoURL: https://git.example.test/org/gitops.git
  bootstrap/templates/root.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: root, namespace: argocd}
    spec:
      generators:
      - git: {repoURL: {{ .Values.repoURL }}, revision: HEAD, directories: [{path: apps/*}]}
      template:
        metadata: {name: '{{ "{{path.basename}}" }}'}
        spec:
          project: default
          destination: {name: in-cluster, namespace: default}
          source: {repoURL: {{ .Values.repoURL }}, targetRevision: HEAD, path: '{{ "{{path}}" }}'}
  apps/web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: small}
change:
  apps/web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: large}
args: [--no-cluster]
expect:
  resources: ['web: modified ConfigMap/web']
