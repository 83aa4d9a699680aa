about: The files show that Argo CD is not in `argocd`, so the project permits its app.
base:
  argo/project.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: AppProject
    metadata: {name: shop, namespace: gitops}
    spec:
      sourceRepos: ['*']
      destinations:
      - {server: '*', namespace: '*'}
  argo/web.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: web, namespace: gitops}
    spec:
      project: shop
      destination: {server: 'https://kubernetes.default.svc', namespace: default}
      source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: small}
change:
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: large}
args: [--no-cluster]
expect:
  resources: ['web: modified ConfigMap/web']
  absent: [project-denied]
