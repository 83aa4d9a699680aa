about: An app pinned to another branch is not affected by this change.
report: https://github.com/dag-andersen/argocd-diff-preview/issues/446
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: root, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: argocd}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: main, path: children}
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata:
    name: edge
    namespace: argocd
    annotations: {argocd.argoproj.io/tracking-id: 'root:argoproj.io/Application:argocd/edge'}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: edge}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: main, path: web}
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata:
    name: pinned
    namespace: argocd
    annotations: {argocd.argoproj.io/tracking-id: 'root:argoproj.io/Application:argocd/pinned'}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: pinned}
    source:
      repoURL: https://git.example.test/org/gitops.git
      targetRevision: release-1
      path: web
      helm:
        valueFiles: [only-on-release.yaml]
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
        path: children
  children/edge.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: edge, namespace: argocd}
    spec:
      project: default
      destination: {server: "https://kubernetes.default.svc", namespace: edge}
      source:
        repoURL: https://git.example.test/org/gitops.git
        targetRevision: main
        path: web
  children/pinned.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: pinned, namespace: argocd}
    spec:
      project: default
      destination: {server: "https://kubernetes.default.svc", namespace: pinned}
      source:
        repoURL: https://git.example.test/org/gitops.git
        targetRevision: release-1
        path: web
        helm: {valueFiles: [only-on-release.yaml]}
  web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 0.1.0
  web/templates/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: "{{ .Values.size }}"}
  web/values.yaml: |
    size: small
change:
  web/values.yaml: |
    size: large
branches:
  release-1:
    web/only-on-release.yaml: |
      size: frozen
expect:
  resources: ['edge: modified ConfigMap/web']
