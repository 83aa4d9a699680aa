about: A generator's env file in a base selects the app, and the two hashed names are paired as one rename.
report: https://github.com/zapier/kubechecks/pull/444
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: demo}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: main, path: overlays/prod}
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
        path: overlays/prod
  common/conf/web.env: |
    LEVEL=info
  common/kustomization.yaml: |
    configMapGenerator: [{name: web, envs: [conf/web.env]}]
  overlays/prod/kustomization.yaml: |
    resources: [../../common]
change:
  common/conf/web.env: |
    LEVEL=debug
expect:
  resources: ['web: removed ConfigMap/web-2748f727mg', 'web: added ConfigMap/web-t84bgbmfg7']
  values:
  - {resource: ConfigMap/web-t84bgbmfg7, pointer: /data/LEVEL, old: info, new: debug}
