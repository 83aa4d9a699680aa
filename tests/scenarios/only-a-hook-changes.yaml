# No sync starts, and the report must say so: hooks are split off before the comparison (gitops-engine, reconcile.go), and autoSync acts only on OutOfSync.
about: Only a hook's image changes in an app that syncs by itself. The app stays in sync, so the merge does not run the new image.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: site, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: site}
    syncPolicy:
      automated: {prune: true}
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: site
    namespace: default
    annotations: {argocd.argoproj.io/tracking-id: 'site:/ConfigMap:default/site', kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"site","namespace":"default","annotations":{"argocd.argoproj.io/tracking-id":"site:/ConfigMap:default/site"}},"data":{"size":"small"}}'}
  data: {size: small}
base:
  site/job.yaml: |
    apiVersion: batch/v1
    kind: Job
    metadata:
      name: publish
      annotations: {argocd.argoproj.io/hook: PostSync}
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
          - {name: run, image: 'publish:1'}
  site/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: site}
    data: {size: small}
change:
  site/job.yaml: |
    apiVersion: batch/v1
    kind: Job
    metadata:
      name: publish
      annotations: {argocd.argoproj.io/hook: PostSync}
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
          - {name: run, image: 'publish:2'}
expect:
  resources: ['site: modified Job/publish']
  findings: [ignored-by-argocd]
