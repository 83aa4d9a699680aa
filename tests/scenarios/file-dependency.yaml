about: A file:// chart dependency outside the app's path selects the app.
report: https://github.com/zapier/kubechecks/issues/374
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: demo}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: main, path: charts/web}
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
        path: charts/web
  charts/web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 0.1.0
    dependencies:
    - {name: probe, version: 0.1.0, repository: "file://../../lib/probe"}
  lib/probe/Chart.yaml: |
    apiVersion: v2
    name: probe
    version: 0.1.0
  lib/probe/templates/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: probe}
    data: {every: "30s"}
change:
  lib/probe/templates/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: probe}
    data: {every: "10s"}
expect:
  resources: ['web: modified ConfigMap/probe']
  values:
  - {resource: ConfigMap/probe, pointer: /data/every, old: 30s, new: 10s}
