about: An ApplicationSet that a chart renders is followed down to resources.
report: https://github.com/zapier/kubechecks/issues/464
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: root, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: argocd}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: main, path: root}
base:
  apps/root.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: root, namespace: argocd}
    spec:
      project: default
      destination: {server: "https://kubernetes.default.svc", namespace: argocd}
      source:
        repoURL: https://git.example.test/org/gitops.git
        targetRevision: main
        path: root
  root/Chart.yaml: |
    apiVersion: v2
    name: root
    version: 0.1.0
  root/templates/set.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: web, namespace: argocd}
    spec:
      goTemplate: true
      generators:
      - list: {elements: {{ toJson .Values.envs }} }
      template:
        metadata: {name: "web-{{`{{.env}}`}}"}
        spec:
          project: default
          destination: {server: "https://kubernetes.default.svc", namespace: "{{`{{.env}}`}}"}
          source: {repoURL: "https://git.example.test/org/gitops.git", targetRevision: main, path: web}
  root/values.yaml: |
    envs: [{env: dev}]
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: "1"}
change:
  root/values.yaml: |
    envs: [{env: dev}, {env: prod}]
expect:
  resources: ['root: modified ApplicationSet/web', 'web: added Application/web-prod', 'web-prod: added ConfigMap/web']
