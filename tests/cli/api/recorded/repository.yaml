# The files of the repository that the recorded Argo CD had synced.
apps/web.yaml: |
  apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: shop
    source: {repoURL: "git://127.0.0.1/gitops.git", targetRevision: main, path: web}
    destination: {name: edge, namespace: shop}
    syncPolicy: {automated: {}}
apps/billing.yaml: |
  apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: billing, namespace: argocd}
  spec:
    project: default
    source: {repoURL: "git://127.0.0.1/gitops.git", targetRevision: main, path: billing}
    destination: {server: "https://kubernetes.default.svc", namespace: billing}
    syncPolicy: {automated: {}, syncOptions: [ServerSideApply=true]}
apps/agents.yaml: |
  apiVersion: argoproj.io/v1alpha1
  kind: ApplicationSet
  metadata: {name: agents, namespace: argocd}
  spec:
    generators:
      - clusters: {selector: {matchLabels: {env: prod}}}
    template:
      metadata: {name: "agent-{{name}}"}
      spec:
        project: default
        source: {repoURL: "git://127.0.0.1/gitops.git", targetRevision: main, path: agent}
        destination: {server: "{{server}}", namespace: agent}
        syncPolicy: {automated: {}}
agent/config.yaml: |
  {apiVersion: v1, kind: ConfigMap, metadata: {name: agent}, data: {level: info}}
billing/crd.yaml: |
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: tariffs.example.test}
  spec:
    group: example.test
    scope: Cluster
    names: {kind: Tariff, plural: tariffs}
    versions:
      - name: v1
        served: true
        storage: true
        schema:
          openAPIV3Schema:
            type: object
            properties:
              spec: {type: object, properties: {cents: {type: integer}}}
billing/tariff.yaml: |
  {apiVersion: example.test/v1, kind: Tariff, metadata: {name: basic}, spec: {cents: 100}}
web/Chart.yaml: |
  {apiVersion: v2, name: web, version: 1.0.0}
web/values.yaml: |
  image: web:1
  password: first-password
web/templates/web.yaml: |
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 1
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec:
        containers: [{name: web, image: "{{ .Values.image }}"}]
  ---
  apiVersion: v1
  kind: Secret
  metadata: {name: web}
  stringData: {password: "{{ .Values.password }}", user: shopkeeper}
web/templates/config.yaml: |
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: web}
  data:
    colour: blue
    built: "{{ .Values.image }} for {{ .Capabilities.KubeVersion.Version }}"
