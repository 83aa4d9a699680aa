about: An app that moves from one set to another is deleted first, with its claim.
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
  kind: ApplicationSet
  metadata: {name: one, namespace: argocd}
  spec:
    goTemplate: true
    generators:
    - list:
        elements:
        - {app: db}
        - {app: web}
    template:
      metadata: {name: '{{.app}}'}
      spec:
        project: default
        destination: {server: 'https://kubernetes.default.svc', namespace: default}
        source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: '{{.app}}'}
- apiVersion: argoproj.io/v1alpha1
  kind: ApplicationSet
  metadata: {name: two, namespace: argocd}
  spec:
    goTemplate: true
    generators:
    - list:
        elements:
        - {app: api}
    template:
      metadata: {name: '{{.app}}'}
      spec:
        project: default
        destination: {server: 'https://kubernetes.default.svc', namespace: default}
        source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: '{{.app}}'}
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata:
    name: db
    namespace: argocd
    finalizers: [resources-finalizer.argocd.argoproj.io]
    ownerReferences:
    - {apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: one, uid: 00000000-0000-0000-0000-000000000001, controller: true}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: db}
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata:
    name: web
    namespace: argocd
    finalizers: [resources-finalizer.argocd.argoproj.io]
    ownerReferences:
    - {apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: one, uid: 00000000-0000-0000-0000-000000000001, controller: true}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata:
    name: api
    namespace: argocd
    finalizers: [resources-finalizer.argocd.argoproj.io]
    ownerReferences:
    - {apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: two, uid: 00000000-0000-0000-0000-000000000001, controller: true}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: api}
base:
  db/pvc.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data}
    spec:
      accessModes: [ReadWriteOnce]
      resources:
        requests: {storage: 1Gi}
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {a: b}
  api/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: api}
    data: {a: b}
  apps/sets.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: one, namespace: argocd}
    spec:
      goTemplate: true
      generators:
      - list:
          elements:
          - {app: db}
          - {app: web}
      template:
        metadata: {name: '{{.app}}'}
        spec:
          project: default
          destination: {server: 'https://kubernetes.default.svc', namespace: default}
          source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: '{{.app}}'}
    ---
    apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: two, namespace: argocd}
    spec:
      goTemplate: true
      generators:
      - list:
          elements:
          - {app: api}
      template:
        metadata: {name: '{{.app}}'}
        spec:
          project: default
          destination: {server: 'https://kubernetes.default.svc', namespace: default}
          source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: '{{.app}}'}
change:
  apps/sets.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: one, namespace: argocd}
    spec:
      goTemplate: true
      generators:
      - list:
          elements:
          - {app: web}
      template:
        metadata: {name: '{{.app}}'}
        spec:
          project: default
          destination: {server: 'https://kubernetes.default.svc', namespace: default}
          source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: '{{.app}}'}
    ---
    apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: two, namespace: argocd}
    spec:
      goTemplate: true
      generators:
      - list:
          elements:
          - {app: api}
          - {app: db}
      template:
        metadata: {name: '{{.app}}'}
        spec:
          project: default
          destination: {server: 'https://kubernetes.default.svc', namespace: default}
          source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: '{{.app}}'}
expect:
  resources: ['root: modified ApplicationSet/one', 'root: modified ApplicationSet/two', 'one: removed Application/db', 'two: added Application/db']
  findings: [cascade-delete, data-loss]
