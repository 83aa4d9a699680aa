about: The root's own file is rendered by one of its children, and Kustomize renames those children. The ring must not vanish. It is a race, so run it many
  times.
runs: 25
base:
  boot/kustomization.yaml: |
    resources: [root.yaml]
  boot/root.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: root, namespace: argocd}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: default}
      source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: apps}
  apps/kustomization.yaml: |
    nameSuffix: -prod
    resources: [boot.yaml, web.yaml]
  apps/boot.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: boot, namespace: argocd}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: default}
      source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: boot}
  apps/web.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: web, namespace: argocd}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: default}
      source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
  loose/other.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: other, namespace: argocd}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: default}
      source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: other}
  other/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: other}
    data: {v: '1'}
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: '1'}
change:
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: '2'}
args: [--no-cluster]
expect:
  resources: ['web-prod: modified ConfigMap/web']
