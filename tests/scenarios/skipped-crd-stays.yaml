# The CRD stays and no data is lost: Argo CD puts no tracking mark on a CRD (GenerateManifests, reposerver/repository/repository.go), and prunes only what is marked.
about: skipCrds takes a CRD out of an app that prunes. Argo CD never marked the CRD as the app's, so it stays.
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
  metadata: {name: operator, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: operator}
    syncPolicy:
      automated: {prune: true}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: kilns.example.test}
  spec:
    group: example.test
    scope: Namespaced
    names: {plural: kilns, kind: Kiln}
    versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object}
base:
  apps/operator.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: operator, namespace: argocd}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: default}
      source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: operator}
      syncPolicy:
        automated: {prune: true}
  operator/Chart.yaml: |
    apiVersion: v2
    name: operator
    version: 0.1.0
  operator/values.yaml: |
    size: small
  operator/templates/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: operator
    data:
      size: {{ .Values.size | quote }}
  operator/crds/kilns.yaml: |
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: kilns.example.test}
    spec:
      group: example.test
      scope: Namespaced
      names: {plural: kilns, kind: Kiln}
      versions:
      - name: v1
        served: true
        storage: true
        schema:
          openAPIV3Schema: {type: object}
change:
  apps/operator.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: operator, namespace: argocd}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: default}
      source:
        repoURL: https://git.example.test/org/gitops.git
        targetRevision: HEAD
        path: operator
        helm: {skipCrds: true}
      syncPolicy:
        automated: {prune: true}
expect:
  resources: ['root: modified Application/operator', 'operator: removed CustomResourceDefinition/kilns.example.test']
  findings: [orphaned]
  absent: [data-loss]
