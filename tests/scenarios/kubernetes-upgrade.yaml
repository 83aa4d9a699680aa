about: No file changes, but the chart renders differently for the next Kubernetes.
base:
  web.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: web, namespace: argocd}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: default}
      source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
  web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 0.1.0
  web/values.yaml: |
    {}
  web/templates/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data:
      sidecars: {{ ternary "native" "plain" (semverCompare ">=1.32-0" .Capabilities.KubeVersion.Version) }}
change:
  README.md: |
    notes
args: [--no-cluster, --kube-version, '1.31', --target-kube-version, '1.32']
expect:
  resources: ['web: modified ConfigMap/web']
  values:
  - {resource: ConfigMap/web, pointer: /data/sidecars, old: plain, new: native}
