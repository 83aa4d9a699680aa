# The sample repository of the `demo` command: committed files, and the edits left on top of them.
files:
  root.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: root, namespace: argocd}
    spec:
      project: default
      source: {repoURL: "https://git.example.com/shop/gitops.git", targetRevision: main, path: apps}
      destination: {server: "https://kubernetes.default.svc", namespace: argocd}
      syncPolicy: {automated: {prune: true}}
  apps/api.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: api, namespace: argocd}
    spec:
      project: default
      source: {repoURL: "https://git.example.com/shop/gitops.git", targetRevision: main, path: api}
      destination: {server: "https://kubernetes.default.svc", namespace: shop}
      syncPolicy: {automated: {prune: true}}
  apps/worker-eu.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: worker-eu, namespace: argocd}
    spec:
      project: default
      source: {repoURL: "https://git.example.com/shop/gitops.git", targetRevision: main, path: worker}
      destination: {server: "https://kubernetes.default.svc", namespace: eu}
  apps/worker-us.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: worker-us, namespace: argocd}
    spec:
      project: default
      source: {repoURL: "https://git.example.com/shop/gitops.git", targetRevision: main, path: worker}
      destination: {server: "https://kubernetes.default.svc", namespace: us}
  api/deployment.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: api}
    spec:
      replicas: 2
      selector:
        matchLabels: {app: api}
      template:
        metadata:
          labels: {app: api}
        spec:
          containers:
            - name: api
              image: example.com/shop/api:1.4.2
              env:
                - {name: LOG_LEVEL, value: info}
                - {name: PORT, value: "8080"}
  api/secret.yaml: |
    apiVersion: v1
    kind: Secret
    metadata: {name: database}
    stringData: {user: shop, password: sample-old}
  api/uploads.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: uploads}
    spec:
      accessModes: [ReadWriteOnce]
      storageClassName: standard
      resources:
        requests: {storage: 20Gi}
  worker/main.jsonnet: |
    local queue = import '../lib/queue.libsonnet';
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'worker' }, data: queue }
  lib/queue.libsonnet: |
    { retries: '3', timeout: '30s' }
  apps/web.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: web, namespace: argocd}
    spec:
      project: default
      source: {repoURL: "https://git.example.com/shop/gitops.git", targetRevision: main, path: web}
      destination: {server: "https://kubernetes.default.svc", namespace: shop}
  web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 0.1.0
  web/values.yaml: |
    timeout: 30s
  web/templates/nginx.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: nginx}
    data:
      nginx.conf: |
        location /api {
          proxy_pass http://api:8080;
          proxy_read_timeout {{ .Values.timeout }};
        }
edits:
  - [api/deployment.yaml, "api:1.4.2", "api:1.5.0"]
  - [api/deployment.yaml, "- {name: PORT", "- {name: CACHE_TTL, value: 5m}\n            - {name: PORT"]
  - [api/secret.yaml, sample-old, sample-new]
  - [api/uploads.yaml, standard, fast]
  - [lib/queue.libsonnet, "'3'", "'5'"]
  - [web/values.yaml, 30s, 90s]
