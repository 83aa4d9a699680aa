about: 'Manifests are YAML 1.1: 0644 is 420 and a bare on is true, but a quoted one is a string.'
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
base:
  web/w.yaml: |
    apiVersion: example.test/v1
    kind: Widget
    metadata: {name: web}
    spec:
      mode: 0644
      enabled: on
      label: on
change:
  web/w.yaml: |
    apiVersion: example.test/v1
    kind: Widget
    metadata: {name: web}
    spec:
      mode: 420
      enabled: true
      label: "on"
expect:
  resources: ['web: modified Widget/web']
  pointers: [/spec/label]
  values:
  - {resource: Widget/web, pointer: /spec/label, old: true, new: 'on'}
