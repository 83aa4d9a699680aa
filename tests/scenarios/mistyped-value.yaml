about: A key that the chart never reads is added to a value file.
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
        valueFiles: [prod.yaml]
base:
  web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 0.1.0
  web/values.yaml: |
    replicas: 1
    log:
      level: info
  web/templates/all.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: {{ .Release.Name }}
    data:
      replicas: {{ .Values.replicas | quote }}
      level: {{ .Values.log.level | quote }}
      mode: plain
  web/prod.yaml: |
    log:
      level: warn
change:
  web/prod.yaml: |
    log:
      level: warn
    replicaCount: 3
expect:
  resources: []
  findings: [unused-value]
  mentions: [replicaCount, web/prod.yaml]
