about: A client-side sync merges ports by number, so a second protocol put before the first replaces it.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
- apiVersion: v1
  kind: Service
  metadata:
    name: dns
    namespace: default
    annotations: {argocd.argoproj.io/tracking-id: 'web:/Service:default/dns', kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"v1","kind":"Service","metadata":{"name":"dns","namespace":"default","annotations":{"argocd.argoproj.io/tracking-id":"web:/Service:default/dns"}},"spec":{"selector":{"app":"dns"},"ports":[{"name":"udp","port":53,"protocol":"UDP","targetPort":53}]}}'}
  spec:
    selector: {app: dns}
    ports:
    - {name: udp, port: 53, protocol: UDP, targetPort: 53}
base:
  web/all.yaml: |
    apiVersion: v1
    kind: Service
    metadata: {name: dns}
    spec:
      selector: {app: dns}
      ports:
      - {name: udp, port: 53, protocol: UDP, targetPort: 53}
change:
  web/all.yaml: |
    apiVersion: v1
    kind: Service
    metadata: {name: dns}
    spec:
      selector: {app: dns}
      ports:
      - {name: tcp, port: 53, protocol: TCP, targetPort: 53}
      - {name: udp, port: 53, protocol: UDP, targetPort: 53}
args: [--live]
expect:
  resources: ['web: modified Service/dns']
  values:
  - resource: Service/dns
    pointer: /spec/ports
    old:
    - {name: udp, port: 53, protocol: UDP, targetPort: 53}
    new:
    - {name: tcp, port: 53, protocol: TCP, targetPort: 53}
