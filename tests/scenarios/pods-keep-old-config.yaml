about: A ConfigMap that is read as variables changes, and nothing restarts its pods.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
    syncPolicy:
      automated: {prune: true}
base:
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings}
    data: {mode: a}
  web/deploy.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web, tier: web}}
        spec:
          containers:
          - name: main
            image: web:1
            envFrom: [{configMapRef: {name: settings}}]
change:
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings}
    data: {mode: b}
expect:
  resources: ['web: modified ConfigMap/settings']
  findings: [stale-config]
  absent: [broken-reference, pod-restart]
