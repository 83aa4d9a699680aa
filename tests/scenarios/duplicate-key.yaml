about: The last duplicate key wins, comment-only documents vanish, and --- inside a string splits nothing.
report: https://github.com/nikhilsbhat/helm-drift/issues/22
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: demo}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: main, path: web}
base:
  apps/web.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: web, namespace: argocd}
    spec:
      project: default
      destination: {server: "https://kubernetes.default.svc", namespace: demo}
      source:
        repoURL: https://git.example.test/org/gitops.git
        targetRevision: main
        path: web
  web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 0.1.0
  web/templates/cm.yaml: |
    # banner only
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: web
      labels:
        tier: first
        tier: second
    data:
      inner.yml: |
        ---
        a: 1
change:
  web/templates/cm.yaml: |
    # banner only
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: web
      labels:
        tier: first
        tier: third
    data:
      inner.yml: |
        ---
        a: 1
expect:
  resources: ['web: modified ConfigMap/web']
  values:
  - {resource: ConfigMap/web, pointer: /metadata/labels/tier, old: second, new: third}
  - resource: ConfigMap/web
    pointer: /data/inner.yml
    old: |
      ---
      a: 1
    new: |
      ---
      a: 1
