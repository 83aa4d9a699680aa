# The fallback is edited, so it changes: the hydrator passes helm no cluster APIs (GetRepoObjs with sendRuntimeState false, controller/state.go).
about: The source hydrator renders without the cluster's APIs, so a chart takes its fallback branch, and an edit to that branch is deployed.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    sourceHydrator:
      drySource: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
      syncSource: {targetBranch: env/prod, path: web}
base:
  web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 0.1.0
  web/values.yaml: |
    modern: on-demand
    fallback: hourly
  web/templates/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: web
    data:
    {{- if .Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget" }}
      drain: {{ .Values.modern }}
    {{- else }}
      drain: {{ .Values.fallback }}
    {{- end }}
change:
  web/values.yaml: |
    modern: on-demand
    fallback: daily
expect:
  resources: ['web: modified ConfigMap/web']
  values:
  - {resource: ConfigMap/web, pointer: /data/drain, old: hourly, new: daily}
