about: A manifest-generate-paths annotation that misses a real input hides nothing, and is pointed out.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata:
    name: web
    namespace: argocd
    annotations: {argocd.argoproj.io/manifest-generate-paths: .}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
base:
  web/kustomization.yaml: |
    resources: [../base]
  base/kustomization.yaml: |
    resources: [cm.yaml]
  base/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: '1'}
change:
  base/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: '2'}
expect:
  resources: ['web: modified ConfigMap/web']
  findings: [undeclared-path]
