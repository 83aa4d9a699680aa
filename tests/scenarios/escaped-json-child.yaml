about: A child in JSON with escaped slashes is followed.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: root, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: argocd}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: apps}
base:
  apps/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: root}
    data: {v: '1'}
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: '1'}
change:
  apps/web.json: |
    {
      "apiVersion": "argoproj.io\/v1alpha1",
      "kind": "Application",
      "metadata": {
        "name": "web",
        "namespace": "argocd"
      },
      "spec": {
        "project": "default",
        "destination": {
          "server": "https:\/\/kubernetes.default.svc",
          "namespace": "default"
        },
        "source": {
          "repoURL": "https:\/\/git.example.test\/org\/gitops.git",
          "targetRevision": "HEAD",
          "path": "web"
        }
      }
    }
expect:
  resources: ['root: added Application/web', 'web: added ConfigMap/web']
