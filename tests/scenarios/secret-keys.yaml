about: 'stringData folds into data: user is unchanged, password changed, token added, and no value shows.'
report: https://github.com/argoproj/argo-cd/issues/15825
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: demo}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: main, path: web}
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
  web/s.yaml: |
    apiVersion: v1
    kind: Secret
    metadata: {name: db}
    data: {user: YXBw, password: Q0FOQVJZLW9uZQ==}
change:
  web/s.yaml: |
    apiVersion: v1
    kind: Secret
    metadata: {name: db}
    stringData: {user: app, password: CANARY-two, token: CANARY-three}
expect:
  resources: ['web: modified Secret/db']
  pointers: [/data/password, /data/token]
  never: [CANARY, Q0FOQVJZ]
