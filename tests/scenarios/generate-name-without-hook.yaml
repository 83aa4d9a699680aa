# The sync is refused: Argo CD makes up a name only for a hook (getSyncTasks, sync_context.go), and kubectl says "cannot use generate name with apply".
about: A new Job has only a generateName and is no hook, so no sync can apply it.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
    syncPolicy:
      automated: {prune: true}
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: web
    namespace: default
    annotations: {argocd.argoproj.io/tracking-id: 'web:/ConfigMap:default/web', kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"web","namespace":"default","annotations":{"argocd.argoproj.io/tracking-id":"web:/ConfigMap:default/web"}},"data":{"size":"small"}}'}
  data: {size: small}
base:
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: small}
change:
  web/job.yaml: |
    apiVersion: batch/v1
    kind: Job
    metadata: {generateName: warm-}
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
          - {name: run, image: 'warm:1'}
args: [--server-side]
expect:
  resources: ['web: added Job/warm-']
  findings: [dry-run-rejected]
