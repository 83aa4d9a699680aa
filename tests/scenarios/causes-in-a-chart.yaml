about: 'Three edits in three files: each changed field names the one that made it.'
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
    # production
    log:
      level: warn
change:
  web/values.yaml: |
    replicas: 2
    log:
      level: info
  web/prod.yaml: |
    # production
    log:
      level: error
  web/templates/all.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: {{ .Release.Name }}
    data:
      replicas: {{ .Values.replicas | quote }}
      level: {{ .Values.log.level | quote }}
      mode: fancy
args: [--explain]
expect:
  resources: ['web: modified ConfigMap/web']
  causes:
    /data/replicas: ['web/values.yaml:1']
    /data/level: ['web/prod.yaml:3']
    /data/mode: ['web/templates/all.yaml:8']
