about: Two apps use ksops, and there is no key and no ksops program. One gets an image bump and a new password; the other is not mentioned.
base:
  apps/web.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: web, namespace: argocd}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: default}
      source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: web}
  web/kustomization.yaml: |
    resources: [deploy.yaml]
    generators: [secrets.yaml]
  web/deploy.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 1
      selector:
        matchLabels: {app: web}
      template:
        metadata:
          labels: {app: web}
        spec:
          containers:
          - {name: web, image: 'web:1'}
  web/secrets.yaml: |
    apiVersion: viaduct.ai/v1
    kind: ksops
    metadata:
      name: secrets
      annotations:
        config.kubernetes.io/function: |
          exec:
            path: ksops
    files: [./db.sops.yaml]
  web/db.sops.yaml: |
    apiVersion: v1
    kind: Secret
    metadata:
        name: db
    stringData:
        user: ENC[AES256_GCM,data:fKkn,iv:aCCDKDKaSFoTQGncxT96otnPCgb2Uvlj1KZyw4UvpMM=,tag:tSYsN3zBql3BnQSlUHCNKg==,type:str]
        password: ENC[AES256_GCM,data:zxKtsVWrw5ZJ5Q==,iv:3DA3Ct1C301Z/aIeOcrP1mCdE2PKVmWfe+YMYUqxCno=,tag:myQ0VqEdNZuLbW6pZWhLIA==,type:str]
    sops:
        age:
            - enc: |
                -----BEGIN AGE ENCRYPTED FILE-----
                YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBLOUtDT2UrSko4ZHM5bjIy
                bnBHWHJCR3VXaVJtTWVJcG5Qcnp4blluN0VjCnVzQWNXbmtzQjdEV2Q2NDVYZ3ZZ
                K0JPczV2RVlua29ma0tBUFRRTHYvVG8KLS0tIEJReVl5MU1sRlhrNitybkdYS1pG
                N1pwOEJYOGpDc1g4aytkWVhHN1ErQ0kK/myx//ddDiqroJjKZ/wRNuD2rzZU2Fyr
                r9B77Yyjh2B+A+E2o7rqKGkxFmr5vx9o45PYu+HxMd9Hrl0lS4Y+4w==
                -----END AGE ENCRYPTED FILE-----
              recipient: age1s906sea9hqa8wx5atdw7ruglgq2vsc9tpgryqha47mev00k0nuns2hnugw
        encrypted_regex: ^(data|stringData)$
        lastmodified: "2026-12-26T10:49:30Z"
        mac: ENC[AES256_GCM,data:i0EpFT6oMm5LTYPTFqHWrLGn9G1Ms0R/mjq3jnLFnp+t0O+evpNbdROCu9LgMGaGi4UTg/BWZzvd3ohVwzx0Ee2jpXJXMA6YVli1cxCGkVnJlblYY103b2DcrjmEXmUPCYAENsD91oIwXMmRKpKbcsXcuAK+KoBGYOsVBywsSME=,iv:z7N4i25OOe+9jORTcWHdXCukz5FR0E01ntdqnU3Q6yo=,tag:LfFABGee2U5ZPRcfufBI7A==,type:str]
        version: 3.13.1
  apps/api.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: api, namespace: argocd}
    spec:
      project: default
      destination: {server: 'https://kubernetes.default.svc', namespace: default}
      source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: api}
  api/kustomization.yaml: |
    resources: [deploy.yaml]
    generators: [secrets.yaml]
  api/deploy.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: api}
    spec:
      replicas: 1
      selector:
        matchLabels: {app: api}
      template:
        metadata:
          labels: {app: api}
        spec:
          containers:
          - {name: api, image: 'web:1'}
  api/secrets.yaml: |
    apiVersion: viaduct.ai/v1
    kind: ksops
    metadata:
      name: secrets
      annotations:
        config.kubernetes.io/function: |
          exec:
            path: ksops
    files: [./db.sops.yaml]
  api/db.sops.yaml: |
    apiVersion: v1
    kind: Secret
    metadata:
        name: db
    stringData:
        user: ENC[AES256_GCM,data:fKkn,iv:aCCDKDKaSFoTQGncxT96otnPCgb2Uvlj1KZyw4UvpMM=,tag:tSYsN3zBql3BnQSlUHCNKg==,type:str]
        password: ENC[AES256_GCM,data:zxKtsVWrw5ZJ5Q==,iv:3DA3Ct1C301Z/aIeOcrP1mCdE2PKVmWfe+YMYUqxCno=,tag:myQ0VqEdNZuLbW6pZWhLIA==,type:str]
    sops:
        age:
            - enc: |
                -----BEGIN AGE ENCRYPTED FILE-----
                YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBLOUtDT2UrSko4ZHM5bjIy
                bnBHWHJCR3VXaVJtTWVJcG5Qcnp4blluN0VjCnVzQWNXbmtzQjdEV2Q2NDVYZ3ZZ
                K0JPczV2RVlua29ma0tBUFRRTHYvVG8KLS0tIEJReVl5MU1sRlhrNitybkdYS1pG
                N1pwOEJYOGpDc1g4aytkWVhHN1ErQ0kK/myx//ddDiqroJjKZ/wRNuD2rzZU2Fyr
                r9B77Yyjh2B+A+E2o7rqKGkxFmr5vx9o45PYu+HxMd9Hrl0lS4Y+4w==
                -----END AGE ENCRYPTED FILE-----
              recipient: age1s906sea9hqa8wx5atdw7ruglgq2vsc9tpgryqha47mev00k0nuns2hnugw
        encrypted_regex: ^(data|stringData)$
        lastmodified: "2026-12-26T10:49:30Z"
        mac: ENC[AES256_GCM,data:i0EpFT6oMm5LTYPTFqHWrLGn9G1Ms0R/mjq3jnLFnp+t0O+evpNbdROCu9LgMGaGi4UTg/BWZzvd3ohVwzx0Ee2jpXJXMA6YVli1cxCGkVnJlblYY103b2DcrjmEXmUPCYAENsD91oIwXMmRKpKbcsXcuAK+KoBGYOsVBywsSME=,iv:z7N4i25OOe+9jORTcWHdXCukz5FR0E01ntdqnU3Q6yo=,tag:LfFABGee2U5ZPRcfufBI7A==,type:str]
        version: 3.13.1
change:
  web/deploy.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 1
      selector:
        matchLabels: {app: web}
      template:
        metadata:
          labels: {app: web}
        spec:
          containers:
          - {name: web, image: 'web:2'}
  web/db.sops.yaml: |
    apiVersion: v1
    kind: Secret
    metadata:
        name: db
    stringData:
        user: ENC[AES256_GCM,data:fKkn,iv:aCCDKDKaSFoTQGncxT96otnPCgb2Uvlj1KZyw4UvpMM=,tag:tSYsN3zBql3BnQSlUHCNKg==,type:str]
        password: ENC[AES256_GCM,data:voVILbMYLM7pEg==,iv:9fCGy3YtF2kpkfYgSv0prrN4zk/15UNdRc30PUfPWvQ=,tag:BPaLEI+1M1VXTYaGS5oyCg==,type:str]
    sops:
        age:
            - enc: |
                -----BEGIN AGE ENCRYPTED FILE-----
                YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBLOUtDT2UrSko4ZHM5bjIy
                bnBHWHJCR3VXaVJtTWVJcG5Qcnp4blluN0VjCnVzQWNXbmtzQjdEV2Q2NDVYZ3ZZ
                K0JPczV2RVlua29ma0tBUFRRTHYvVG8KLS0tIEJReVl5MU1sRlhrNitybkdYS1pG
                N1pwOEJYOGpDc1g4aytkWVhHN1ErQ0kK/myx//ddDiqroJjKZ/wRNuD2rzZU2Fyr
                r9B77Yyjh2B+A+E2o7rqKGkxFmr5vx9o45PYu+HxMd9Hrl0lS4Y+4w==
                -----END AGE ENCRYPTED FILE-----
              recipient: age1s906sea9hqa8wx5atdw7ruglgq2vsc9tpgryqha47mev00k0nuns2hnugw
        encrypted_regex: ^(data|stringData)$
        lastmodified: "2026-12-26T10:49:30Z"
        mac: ENC[AES256_GCM,data:bBYBb9RhWJ9NJHaYmK6uvJvgOP/1hn2C5SpAiFriDy7MTmDl+bKQ9fEmXqs8v1O4Kb+0hNxU9aO+euhEst8I813jlBZAjiTdFfbYYVNs+crxu8uzkVLt0Uy1qYUfllbhN8enI3iME9Gfmg+bZTB8Zm41ndP6l8tduLiRWnl4BvA=,iv:IGn5KO8iYZAqtdW2r4oImKa1YytviLbN1Bcf09M6GXY=,tag:6OzlT62az7Z+TlS/F2P6Gw==,type:str]
        version: 3.13.1
args: [--no-cluster]
expect:
  resources: ['web: modified Deployment/web', 'web: modified Secret/db']
  pointers: [/spec/template/spec/containers/0/image, /data/password]
  most_warnings: 1
  never: [CANARY, 'ENC[']
