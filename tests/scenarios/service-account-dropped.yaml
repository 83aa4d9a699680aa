about: The server refills a dropped serviceAccountName from serviceAccount, so the pods keep the account and do not restart.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    syncPolicy:
      automated: {prune: true}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: default
    annotations: {argocd.argoproj.io/tracking-id: 'web:apps/Deployment:default/web', kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"web","namespace":"default","annotations":{"argocd.argoproj.io/tracking-id":"web:apps/Deployment:default/web"}},"spec":{"selector":{"matchLabels":{"app":"web"}},"template":{"metadata":{"labels":{"app":"web"}},"spec":{"serviceAccountName":"robot","containers":[{"name":"web","image":"web:1"}]}}}}'}
  spec:
    selector:
      matchLabels: {app: web}
    template:
      metadata:
        labels: {app: web}
      spec:
        serviceAccountName: robot
        containers:
        - {name: web, image: 'web:1'}
base:
  web/x.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector:
        matchLabels: {app: web}
      template:
        metadata:
          labels: {app: web}
        spec:
          serviceAccountName: robot
          containers:
          - {name: web, image: 'web:1'}
change:
  web/x.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector:
        matchLabels: {app: web}
      template:
        metadata:
          labels: {app: web}
        spec:
          containers:
          - {name: web, image: 'web:1'}
args: [--live]
expect:
  resources: []
  findings: [orphaned]
  absent: [pod-restart]
