about: No built-in filter hides a real change.
report: https://github.com/dag-andersen/argocd-diff-preview/issues/430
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
  web/hook.yaml: |
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata: {name: gate}
    webhooks:
    - name: gate.example.test
      admissionReviewVersions: [v1]
      sideEffects: None
      clientConfig:
        url: https://gate.example.test
        caBundle: b2xk
change:
  web/hook.yaml: |
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata: {name: gate}
    webhooks:
    - name: gate.example.test
      admissionReviewVersions: [v1]
      sideEffects: None
      clientConfig:
        url: https://gate.example.test
        caBundle: bmV3
expect:
  resources: ['web: modified ValidatingWebhookConfiguration/gate']
