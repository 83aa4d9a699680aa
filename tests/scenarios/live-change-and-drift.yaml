about: Against live state, the branch's change and existing drift are told apart.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: default
    annotations: {argocd.argoproj.io/tracking-id: 'web:apps/Deployment:default/web', kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"web","namespace":"default","annotations":{"argocd.argoproj.io/tracking-id":"web:apps/Deployment:default/web"}},"spec":{"replicas":1,"selector":{"matchLabels":{"app":"web"}},"template":{"metadata":{"labels":{"app":"web"}},"spec":{"containers":[{"name":"web","image":"web:1"}]}}}}'}
  spec:
    replicas: 5
    selector:
      matchLabels: {app: web}
    template:
      metadata:
        labels: {app: web}
      spec:
        containers:
        - {name: web, image: 'web:1'}
base:
  web/d.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 1
      selector:
        matchLabels: {app: web}
      template:
        metadata:
          labels: {app: web}
        spec:
          containers:
          - {name: web, image: 'web:1'}
change:
  web/d.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 1
      selector:
        matchLabels: {app: web}
      template:
        metadata:
          labels: {app: web}
        spec:
          containers:
          - {name: web, image: 'web:2'}
args: [--live]
expect:
  resources: ['web: modified Deployment/web']
  origins: {/spec/template/spec/containers/0/image: change, /spec/replicas: drift}
