# A wide range of kinds, written with the spellings and omissions that real manifests have.
# $NS is the destination namespace, which also keeps cluster-scoped names apart.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {}, creationTimestamp: null}
spec:
  replicas: 2
  paused: false
  minReadySeconds: 0
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: {}, creationTimestamp: null}
    spec:
      hostNetwork: false
      serviceAccountName: web
      priorityClassName: ""
      nodeSelector: {}
      tolerations: []
      affinity: {}
      imagePullSecrets: null
      containers:
        - name: web
          image: web:1
          args: [serve, --port, "80"]
          env:
            - {name: EMPTY, value: ""}
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
          ports:
            - {name: dns-udp, containerPort: 53, protocol: UDP}
            - {name: dns-tcp, containerPort: 53}
          resources: {limits: {cpu: 0.5, memory: 1024Mi}, requests: {cpu: "0.10", memory: 0.5Gi}}
          livenessProbe: {httpGet: {port: 80}, initialDelaySeconds: 0}
          securityContext: {privileged: false, runAsUser: 0, capabilities: {add: []}}
          volumeMounts: [{name: config, mountPath: /config, readOnly: false, subPath: ""}]
        - {name: helper, image: helper, resources: null}
      volumes:
        - {name: config, configMap: {name: web}}
        - {name: scratch}
        - name: token
          projected:
            sources:
              - serviceAccountToken: {path: token}
              - downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}
        - {name: host, hostPath: {path: /var/log}}
status: {}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: db, image: "db:1"}]}
  volumeClaimTemplates:
    - metadata: {name: data, annotations: null}
      spec: {accessModes: [ReadWriteOnce], storageClassName: "", resources: {requests: {storage: 2048Mi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  updateStrategy: {type: RollingUpdate}
  template:
    metadata: {labels: {app: agent}}
    spec:
      tolerations: [{operator: Exists, effect: ""}]
      containers: [{name: agent, image: "agent:latest", readinessProbe: {grpc: {port: 9}}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: once, labels: {}}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: once, image: "once:1"}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        spec: {restartPolicy: Never, containers: [{name: nightly, image: "nightly:1"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: bare}
spec: {containers: [{name: bare, image: "bare:1", resources: {limits: {cpu: 1}}}]}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  clusterIP: ""
  publishNotReadyAddresses: false
  selector: {app: web}
  ports: [{name: http, port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: dns}
spec:
  type: NodePort
  ports:
    - {name: udp, port: 53, protocol: UDP, nodePort: null}
    - {name: metrics, port: 9153, targetPort: metrics}
---
apiVersion: v1
kind: Endpoints
metadata: {name: external}
subsets:
  - addresses: [{ip: 10.0.0.2}, {ip: 10.0.0.1}]
    ports: [{name: b, port: 2}, {name: a, port: 1}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web, annotations: {}}
data: {empty: "", text: "one\ntwo\n"}
binaryData: {}
---
apiVersion: v1
kind: Secret
metadata: {name: web}
data: {wrapped: "aGVsbG8g\nd29ybGQ=", empty: ""}
stringData: {plain: hunter2}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: web}
automountServiceAccountToken: false
imagePullSecrets: []
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: files}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1.5Gi}}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: $NS}
spec:
  capacity: {storage: 1000M}
  accessModes: [ReadOnlyMany]
  storageClassName: ""
  nfs: {server: nfs.example.test, path: /, readOnly: false}
---
apiVersion: v1
kind: Namespace
metadata: {name: $NS-other}
---
apiVersion: v1
kind: LimitRange
metadata: {name: limits, namespace: $NS-other}
spec: {limits: [{type: Container, max: {cpu: 2}, min: {memory: 0.5Mi}}]}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota, namespace: $NS-other}
spec: {hard: {pods: 1000, requests.cpu: 1.5}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec:
  tls: []
  rules:
    - host: ""
      http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {name: http}}}}]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web}
spec:
  podSelector: {}
  ingress: [{from: [{podSelector: {matchLabels: {}}}], ports: [{port: 80}]}]
  egress: [{}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {maxUnavailable: 0, selector: {matchLabels: {app: web}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 5
  metrics: [{type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 0.5Gi}}}]
  behavior: {scaleDown: {stabilizationWindowSeconds: 0}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: web}
rules: [{apiGroups: [""], resources: [pods], resourceNames: [], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: web}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: web}
subjects: [{kind: ServiceAccount, name: web, apiGroup: ""}, {kind: Group, name: nobody}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "$NS:empty"}
rules: []
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: $NS}
provisioner: example.test/disk
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: $NS.example.test}
spec: {attachRequired: false}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: $NS}
value: 0
globalDefault: false
description: ""
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: $NS}
webhooks:
  - name: never.example.test
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {namespace: $NS, name: web}}
    rules: [{apiGroups: [never.example.test], apiVersions: [v1], operations: [CREATE], resources: [nothings]}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: routes.$NS.example.test}
spec:
  group: $NS.example.test
  scope: Namespaced
  preserveUnknownFields: false
  names: {kind: Route, plural: routes}
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns: [{name: Mode, type: string, jsonPath: .spec.mode, priority: 0}]
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                mode: {type: string, default: fast, nullable: false}
                note: {type: string, default: ""}
                ratio: {type: number}
                debug: {type: boolean}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                hosts: {type: array, items: {type: string, description: ""}, x-kubernetes-list-type: set}
                backends:
                  type: array
                  items:
                    type: object
                    properties: {name: {type: string}, weight: {type: integer, default: 1}}
                listeners:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties: {name: {type: string}, port: {type: integer, default: 80}}
---
apiVersion: $NS.example.test/v1
kind: Route
metadata: {name: web, labels: {}}
spec:
  ratio: 1.0
  extra: {cpu: 0.5, list: [], nested: {a: 1}}
  hosts: [a, b]
  backends: [{name: a}]
  listeners: [{name: http}]
