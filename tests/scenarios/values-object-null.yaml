about: A parent applies its child on the client side, where a null means 'delete this key'. The null never reaches Helm, so the chart's default stays.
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
  metadata:
    name: web
    namespace: argocd
    annotations: {argocd.argoproj.io/tracking-id: 'root:argoproj.io/Application:argocd/web', kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"argoproj.io/v1alpha1","kind":"Application","metadata":{"name":"web","namespace":"argocd","annotations":{"argocd.argoproj.io/tracking-id":"root:argoproj.io/Application:argocd/web"}},"spec":{"project":"default","destination":{"server":"https://kubernetes.default.svc","namespace":"default"},"source":{"repoURL":"https://git.example.test/org/gitops.git","targetRevision":"HEAD","path":"web","helm":{"valuesObject":{"limits":{"memory":"128Mi"}}}}}}'}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source:
      repoURL: https://git.example.test/org/gitops.git
      targetRevision: HEAD
      path: web
      helm:
        valuesObject:
          limits: {memory: 128Mi}
base:
  web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 0.1.0
  web/values.yaml: |
    limits: {cpu: 200m, memory: 64Mi}
  web/templates/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: web
    data:
      limits: {{ .Values.limits | toJson | quote }}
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
            limits: {memory: 128Mi}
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
            limits: {memory: 128Mi, cpu: null}
expect:
  resources: ['root: modified Application/web']
