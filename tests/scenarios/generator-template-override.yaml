about: A generator's template overrides spec.template, even when written without the fields that the CRD demands.
base:
  default/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {v: default}
  dev-override/cm.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: dev}
    data: {v: override}
change:
  set.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: fleet, namespace: argocd}
    spec:
      generators:
      - list:
          elements:
          - {env: dev}
          template:
            spec:
              source: {path: '{{env}}-override'}
      template:
        metadata: {name: '{{env}}-web'}
        spec:
          project: default
          source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: default}
          destination: {server: 'https://kubernetes.default.svc', namespace: default}
expect:
  resources: ['fleet: added Application/dev-web', 'dev-web: added ConfigMap/dev']
