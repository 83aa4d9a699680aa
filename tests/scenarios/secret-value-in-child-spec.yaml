about: A password that the report masks in the Secret must not be printed in the Application that supplies it.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: root, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: argocd}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: apps}
    syncPolicy:
      automated: {prune: true}
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source:
      repoURL: https://git.example.test/org/gitops.git
      targetRevision: HEAD
      path: web
      helm:
        valuesObject:
          db: {password: CANARY-one}
base:
  web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 0.1.0
  web/values.yaml: |
    {}
  web/templates/s.yaml: |
    apiVersion: v1
    kind: Secret
    metadata: {name: db}
    stringData:
      password: {{ .Values.db.password | quote }}
  apps/web.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: web, namespace: argocd}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: default}
      source:
        repoURL: https://git.example.test/org/gitops.git
        targetRevision: HEAD
        path: web
        helm:
          valuesObject:
            db: {password: CANARY-one}
change:
  apps/web.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: web, namespace: argocd}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: default}
      source:
        repoURL: https://git.example.test/org/gitops.git
        targetRevision: HEAD
        path: web
        helm:
          valuesObject:
            db: {password: CANARY-two}
expect:
  resources: ['root: modified Application/web', 'web: modified Secret/db']
  never: [CANARY, Q0FOQVJZ]
