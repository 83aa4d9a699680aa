secrets:
- apiVersion: v1
  kind: Secret
  metadata:
    name: east
    namespace: argocd
    labels: {argocd.argoproj.io/secret-type: cluster, env: prod}
    annotations: {region: us}
  stringData: {name: East_1, server: 'https://east.example.test', project: payments}
- apiVersion: v1
  kind: Secret
  metadata:
    name: west
    namespace: argocd
    labels: {argocd.argoproj.io/secret-type: cluster, env: dev}
  stringData: {name: west, server: 'https://west.example.test'}
files:
  root.yaml: 'id: root'
  apps/.hidden/config.yaml: 'id: hidden'
  apps/My_App/config.yaml: 'id: mine'
  apps/config.yaml: 'id: top'
  apps/web/config.yaml: |
    id: web
    path: mine
    big: 1000000
    enabled: yes
    nothing: null
    nested: {list: [{x: a}], none: {}}
    ---
    id: ignored
  apps/web/prod/config.yaml: 'id: prod'
  data/empty.yaml: ''
  data/many.json: '[{"id": "a", "env": "dev"}, {"id": "b", "env": "prod"}]'
  data/scalar.yaml: just text
  data/parts.yaml: 'parts: [{part: x}, {part: z}]'
