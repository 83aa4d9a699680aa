about: A new ApplicationSet with two generators shows the apps of both, though neither cluster is reachable.
report: https://github.com/zapier/kubechecks/issues/270
cluster:
- apiVersion: v1
  kind: Secret
  metadata:
    name: east
    namespace: argocd
    labels: {argocd.argoproj.io/secret-type: cluster, env: test}
  stringData: {name: east, server: 'https://east.example.test', config: '{}'}
- apiVersion: v1
  kind: Secret
  metadata:
    name: west
    namespace: argocd
    labels: {argocd.argoproj.io/secret-type: cluster, env: prod}
  stringData: {name: west, server: 'https://west.example.test', config: '{}'}
base:
  web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 0.1.0
  web/templates/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: "{{ .Values.size }}"}
change:
  apps/set.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: web, namespace: argocd}
    spec:
      goTemplate: true
      generators:
      - clusters: {selector: {matchLabels: {env: test}}, values: {size: small}}
      - clusters: {selector: {matchLabels: {env: prod}}, values: {size: large}}
      template:
        metadata: {name: "web-{{.name}}"}
        spec:
          project: default
          destination: {server: "{{.server}}", namespace: demo}
          source: {repoURL: "https://git.example.test/org/gitops.git", targetRevision: main, path: web, helm: {parameters: [{name: size, value: "{{.values.size}}"}]}}
expect:
  resources: ['web: added Application/web-east', 'web: added Application/web-west', 'web-east: added ConfigMap/web',
    'web-west: added ConfigMap/web']
