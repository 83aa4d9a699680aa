# The claim is deleted: a hook without a delete policy gets BeforeHookCreation, which deletes the object of its name first (gitops-engine, hook/delete_policy.go and sync_task.go).
about: A claim is made a PreSync hook, so that it is there before a migration. The next sync deletes it with its data, and creates it
  anew.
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
base:
  web/claim.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: uploads}
    spec:
      accessModes: [ReadWriteOnce]
      resources:
        requests: {storage: 1Gi}
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: small}
change:
  web/claim.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: uploads
      annotations: {argocd.argoproj.io/hook: PreSync}
    spec:
      accessModes: [ReadWriteOnce]
      resources:
        requests: {storage: 1Gi}
expect:
  resources: ['web: modified PersistentVolumeClaim/uploads']
  findings: [data-loss]
