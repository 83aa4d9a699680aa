about: A Secret written inside a string in flow style or hand-wrapped JSON, over several lines, is masked like any other.
base:
  apps/web.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: web, namespace: argocd}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: default}
      source:
        repoURL: https://git.example.test/org/gitops.git
        targetRevision: HEAD
        path: web
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: '1'}
change:
  web/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data:
      a: |
        {kind: Secret, apiVersion: v1,
         stringData: {p: CANARY-one}}
      b: |
        { "kind": "Secret",
          "stringData": {"p": "CANARY-two"} }
      c: |
        password: &password CANARY-three
        extraObjects:
        - kind: Secret
          stringData:
            p: *password
args: [--no-cluster]
expect:
  resources: ['web: modified ConfigMap/web']
  never: [CANARY]
