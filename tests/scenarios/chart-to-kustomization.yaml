about: The source type is detected on each side; the same output is no change.
report: https://github.com/argoproj/argo-cd/issues/6167
cluster:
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
  web/templates/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: "1"}
change:
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: "1"}
  web/kustomization.yaml: |
    resources: [cm.yaml]
  web/Chart.yaml: null
  web/templates/cm.yaml: null
expect:
  resources: []
