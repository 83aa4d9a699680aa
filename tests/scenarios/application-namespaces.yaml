about: Application namespaces come from argocd-cmd-params-cm, with no flag.
cluster:
- apiVersion: v1
  kind: Namespace
  metadata: {name: team-a}
- apiVersion: v1
  kind: Namespace
  metadata: {name: other}
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: argocd-cmd-params-cm
    namespace: argocd
    labels: {app.kubernetes.io/part-of: argocd}
  data: {application.namespaces: team-*}
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: team-a}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: stray, namespace: other}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
base:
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
expect:
  resources: ['web: modified ConfigMap/web']
