about: One app renames a ConfigMap that another app, which the change does not touch, still loads.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: common, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: common}
    syncPolicy:
      automated: {prune: true}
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
  common/cm.yaml: |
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
  common/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: shared-settings}
    data: {mode: a}
expect:
  resources: ['common: removed ConfigMap/settings', 'common: added ConfigMap/shared-settings']
  findings: [broken-reference]
  mentions: [Deployment/web]
