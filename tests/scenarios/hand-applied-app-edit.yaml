about: 'An Application applied by hand is edited in git: each side renders with its own spec.'
report: https://github.com/argoproj/argo-cd/issues/4703
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: demo}
    source:
      repoURL: https://git.example.test/org/gitops.git
      targetRevision: main
      path: web
      helm:
        valueFiles: [common.yaml]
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
        helm: {valueFiles: [common.yaml]}
  web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 0.1.0
  web/common.yaml: |
    size: small
  web/prod.yaml: |
    size: large
  web/templates/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: "{{ .Values.size }}"}
change:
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
        helm: {valueFiles: [common.yaml, prod.yaml]}
expect:
  resources: ['web: modified ConfigMap/web']
  values:
  - {resource: ConfigMap/web, pointer: /data/size, old: small, new: large}
