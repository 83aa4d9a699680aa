about: A resource gated on an API that the cluster serves is rendered.
report: https://github.com/dag-andersen/argocd-diff-preview/issues/432
cluster:
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: servicemonitors.monitoring.coreos.com}
  spec:
    group: monitoring.coreos.com
    scope: Namespaced
    names: {kind: ServiceMonitor, plural: servicemonitors}
    versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: demo}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: main, path: web}
base:
  apps/web.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: web, namespace: argocd}
    spec:
      project: default
      destination: {server: "https://kubernetes.default.svc", namespace: demo}
      source:
        repoURL: https://git.example.test/org/gitops.git
        targetRevision: main
        path: web
  web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 0.1.0
  web/templates/sm.yaml: |
    {{- if .Capabilities.APIVersions.Has "monitoring.coreos.com/v1" }}
    apiVersion: monitoring.coreos.com/v1
    kind: ServiceMonitor
    metadata: {name: web}
    spec: {selector: {}, endpoints: [{interval: {{ .Values.every }} }]}
    {{- end }}
  web/values.yaml: |
    every: 30s
change:
  web/values.yaml: |
    every: 10s
expect:
  resources: ['web: modified ServiceMonitor/web']
