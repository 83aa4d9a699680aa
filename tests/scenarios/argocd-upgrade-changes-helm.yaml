about: The change takes Argo CD from a release with Helm 3 to one with Helm 4, which renders another app differently. That app is shown, with the reason.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: argocd, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: argocd}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: argocd}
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
    name: argocd-repo-server
    labels: {app.kubernetes.io/name: argocd-repo-server, app.kubernetes.io/part-of: argocd}
    namespace: argocd
    annotations: {argocd.argoproj.io/tracking-id: 'argocd:apps/Deployment:argocd/argocd-repo-server', kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"argocd-repo-server","labels":{"app.kubernetes.io/name":"argocd-repo-server","app.kubernetes.io/part-of":"argocd"},"namespace":"argocd","annotations":{"argocd.argoproj.io/tracking-id":"argocd:apps/Deployment:argocd/argocd-repo-server"}},"spec":{"selector":{"matchLabels":{"app":"argocd-repo-server"}},"template":{"metadata":{"labels":{"app":"argocd-repo-server"}},"spec":{"containers":[{"name":"argocd-repo-server","image":"quay.io/argoproj/argocd:v3.4.6"}]}}}}'}
  spec:
    selector:
      matchLabels: {app: argocd-repo-server}
    template:
      metadata:
        labels: {app: argocd-repo-server}
      spec:
        containers:
        - {name: argocd-repo-server, image: 'quay.io/argoproj/argocd:v3.4.6'}
base:
  web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 0.1.0
  web/values.yaml: |
    tuning: {cache: null, size: small}
  web/templates/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: web
    data:
      tuning: {{ .Values.tuning | toJson | quote }}
  argocd/repo-server.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: argocd-repo-server
      labels: {app.kubernetes.io/name: argocd-repo-server, app.kubernetes.io/part-of: argocd}
    spec:
      selector:
        matchLabels: {app: argocd-repo-server}
      template:
        metadata:
          labels: {app: argocd-repo-server}
        spec:
          containers:
          - {name: argocd-repo-server, image: 'quay.io/argoproj/argocd:v3.4.6'}
change:
  argocd/repo-server.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: argocd-repo-server
      labels: {app.kubernetes.io/name: argocd-repo-server, app.kubernetes.io/part-of: argocd}
    spec:
      selector:
        matchLabels: {app: argocd-repo-server}
      template:
        metadata:
          labels: {app: argocd-repo-server}
        spec:
          containers:
          - {name: argocd-repo-server, image: 'quay.io/argoproj/argocd:v3.5.1'}
expect:
  resources: ['argocd: modified Deployment/argocd-repo-server', 'web: modified ConfigMap/web']
  findings: [tool-version]
