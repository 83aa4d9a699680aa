about: Work merged to main after the branch point is not part of the change.
report: https://github.com/zapier/kubechecks/issues/406
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: a, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: demo}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: main, path: a}
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: b, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: demo}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: main, path: b}
base:
  a/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: a}
    data: {v: "1"}
  apps/a.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: a, namespace: argocd}
    spec:
      project: default
      destination: {server: "https://kubernetes.default.svc", namespace: demo}
      source:
        repoURL: https://git.example.test/org/gitops.git
        targetRevision: main
        path: a
  apps/b.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: b, namespace: argocd}
    spec:
      project: default
      destination: {server: "https://kubernetes.default.svc", namespace: demo}
      source:
        repoURL: https://git.example.test/org/gitops.git
        targetRevision: main
        path: b
  b/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: b}
    data: {v: "1"}
change:
  a/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: a}
    data: {v: "2"}
branches:
  main:
    b/cm.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: b}
      data: {v: "9"}
expect:
  resources: ['a: modified ConfigMap/a']
  values:
  - {resource: ConfigMap/a, pointer: /data/v, old: '1', new: '2'}
