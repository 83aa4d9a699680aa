about: Taking one of two copies of a variable out of git makes a client-side sync delete both.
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
    annotations: {argocd.argoproj.io/tracking-id: 'web:apps/Deployment:default/web', kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"web","namespace":"default","annotations":{"argocd.argoproj.io/tracking-id":"web:apps/Deployment:default/web"}},"spec":{"selector":{"matchLabels":{"app":"web"}},"template":{"metadata":{"labels":{"app":"web"}},"spec":{"containers":[{"name":"web","image":"web:1","env":[{"name":"MODE","value":"a"},{"name":"LEVEL","value":"info"},{"name":"MODE","value":"b"}]}]}}}}'}
  spec:
    selector:
      matchLabels: {app: web}
    template:
      metadata:
        labels: {app: web}
      spec:
        containers:
        - name: web
          image: web:1
          env:
          - {name: MODE, value: a}
          - {name: LEVEL, value: info}
          - {name: MODE, value: b}
base:
  web/all.yaml: |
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
          - name: web
            image: web:1
            env:
            - {name: MODE, value: a}
            - {name: LEVEL, value: info}
            - {name: MODE, value: b}
change:
  web/all.yaml: |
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
          - name: web
            image: web:1
            env:
            - {name: LEVEL, value: info}
            - {name: MODE, value: b}
args: [--live]
expect:
  resources: ['web: modified Deployment/web']
  values:
  - resource: Deployment/web
    pointer: /spec/template/spec/containers/0/env
    old:
    - {name: MODE, value: a}
    - {name: LEVEL, value: info}
    - {name: MODE, value: b}
    new:
    - {name: LEVEL, value: info}
