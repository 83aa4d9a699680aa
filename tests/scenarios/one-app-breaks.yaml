about: One broken app is reported as an error and the others still diff.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: bad, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: bad}
base:
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: '1'}
  bad/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 0.1.0
  bad/templates/all.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: {{ .Values.size | quote }}}
  bad/values.yaml: |
    size: small
change:
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: '2'}
  bad/templates/all.yaml: |
    {{ if }}
expect:
  resources: ['web: modified ConfigMap/web']
  errors: [bad]
