about: Against live state, a resource that moves between apps is said to move, and is not shared.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: a, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: a}
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: b, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: b}
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: web
    namespace: default
    annotations: {argocd.argoproj.io/tracking-id: 'a:/ConfigMap:default/web'}
  data: {v: '1'}
base:
  a/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: '1'}
  a/.keep: ''
  b/.keep: ''
change:
  a/cm.yaml: null
  b/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: '1'}
args: [--live, --fail-on, shared-resource]
expect:
  resources: ['a: removed ConfigMap/web', 'b: modified ConfigMap/web']
  findings: [orphaned]
