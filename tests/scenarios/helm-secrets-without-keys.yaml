about: A value file is read through helm-secrets, and there is no key. The rest of the chart still diffs.
cluster:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: web, namespace: argocd}
  spec:
    project: default
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    source:
      repoURL: https://git.example.test/org/gitops.git
      targetRevision: HEAD
      path: web
      helm:
        valueFiles: ['secrets://secrets.yaml']
base:
  web/Chart.yaml: |
    apiVersion: v2
    name: web
    version: 0.1.0
  web/values.yaml: |
    size: small
    db: {}
  web/templates/all.yaml: |
    apiVersion: v1
    kind: Secret
    metadata: {name: db}
    stringData: {password: {{ required "set a password" .Values.db.password | quote }}}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {size: {{ .Values.size | quote }}, port: {{ .Values.db.port | int | quote }}}
  web/secrets.yaml: |
    db:
        password: ENC[AES256_GCM,data:cTpReiS9vzT2hw==,iv:izZNvleAn5fQdOejbq/gbcnUaBasDl7k8XERvi0SplM=,tag:075sMlkLk5w/O4CsmuFcJA==,type:str]
        port: ENC[AES256_GCM,data:nILcZg==,iv:zWw1A24zcCokiSHVu2FGlNFVpAXAXqH9D+4d4qBxk90=,tag:gZKf47RSFLROYza7yaxy+w==,type:int]
    sops:
        age:
            - enc: |
                -----BEGIN AGE ENCRYPTED FILE-----
                YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBDMXczaTN6ZEI4LzZFUFVn
                Z1p1bDgwNFljVDlIZndvY3VMRU9KcUI2QUFzClBNTE5ZQ2Q5STluZGphYXdpQm1K
                ZTZRMkNSaS9LSkdyemtaNkpONzJZemsKLS0tIFF2RzJCT2Vtakg5MW9iRlZoSmk0
                ZnVkNm0ydnFjcThha2FtOFRSdkwxTlEKSKHS3wP16DwVLJ7LUjhQGpRafyEhv1rV
                eV2R3giv9T/Z/yaM7zr0Er2ScCy7U7uyIY4V5+po4A6qIdK+c9Jizw==
                -----END AGE ENCRYPTED FILE-----
              recipient: age1s906sea9hqa8wx5atdw7ruglgq2vsc9tpgryqha47mev00k0nuns2hnugw
        lastmodified: "2026-12-26T10:49:30Z"
        mac: ENC[AES256_GCM,data:TVIA7E2ABngRwUxP+g2pjruODVdxYfn+USLWmgza7IWr/VoHGFUgs8ptFIPWoQQBTnEt7o4y9OmgjQ1GkHcQeBSlIjkKhEtD7WD7bAirXkKImBy5R4LizHRU3ZCT6kOLP3C9XGj6tqrM2WwcqI5cM/3zf8qaQ4YAOufbWWwLvmA=,iv:um1vw5It7rS/Qz/pkX8ltXbMgh+kmfi9OChIVofnd7Y=,tag:woznsb7XYCf7ZjqMSBUB8w==,type:str]
        unencrypted_suffix: _unencrypted
        version: 3.13.1
change:
  web/values.yaml: |
    size: large
    db: {}
expect:
  resources: ['web: modified ConfigMap/web']
  pointers: [/data/size]
  never: [CANARY, 'ENC[']
