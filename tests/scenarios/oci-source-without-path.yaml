about: An oci:// source with neither path nor chart is an invalid spec, never a diff.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: root, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: argocd}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: children}
base:
  children/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: '1'}
change:
  children/art.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: art, namespace: argocd}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: default}
      source: {repoURL: 'oci://registry.example.test/org/art', targetRevision: 1.0.0}
expect:
  resources: ['root: added Application/art']
  errors: [art]
  says: [path]
