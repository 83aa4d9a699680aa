about: kustomize.buildOptions come from argocd-cm, with no flag.
report: https://github.com/dag-andersen/argocd-diff-preview/pull/472
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: demo}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: main, path: web}
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: argocd-cm
    namespace: argocd
    labels: {app.kubernetes.io/part-of: argocd}
  data: {kustomize.buildOptions: --load-restrictor LoadRestrictionsNone}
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
        path: web
  shared/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: "1"}
  web/kustomization.yaml: |
    resources: [../shared/cm.yaml]
change:
  shared/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: "2"}
expect:
  resources: ['web: modified ConfigMap/web']
