about: The change drops a build option from argocd-cm that another app needs.
cluster:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: argocd-cm
    namespace: argocd
    labels: {app.kubernetes.io/part-of: argocd}
  data: {kustomize.buildOptions: --load-restrictor LoadRestrictionsNone, url: 'https://cd.test'}
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: argocd, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: argocd}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: argocd}
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
base:
  argocd/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: argocd-cm
      namespace: argocd
      labels: {app.kubernetes.io/part-of: argocd}
    data: {kustomize.buildOptions: --load-restrictor LoadRestrictionsNone, url: 'https://cd.test'}
  web/kustomization.yaml: |
    resources: [../common/cm.yaml]
  common/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: small}
change:
  argocd/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: argocd-cm
      namespace: argocd
      labels: {app.kubernetes.io/part-of: argocd}
    data: {url: 'https://cd.test'}
expect:
  resources: ['argocd: modified ConfigMap/argocd-cm']
  errors: [web]
