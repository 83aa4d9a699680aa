about: A parent fails for a reason of its own. Its child is a plain file, so the edit to the child still shows, and the report says that it is incomplete.
base:
  root/root.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: root, namespace: argocd}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: argocd}
      source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: root}
  root/web.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: web, namespace: argocd}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: default}
      source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
  root/kustomization.yaml: |
    resources: [root.yaml, web.yaml, "https://127.0.0.1:1/install.yaml"]
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: small}
change:
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: large}
args: [--no-cluster]
expect:
  resources: ['web: modified ConfigMap/web']
  complete: false
