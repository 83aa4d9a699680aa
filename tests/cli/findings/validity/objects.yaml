# Sound objects. The test breaks each of their fields in several ways. `$NAME` is made unique.
- apiVersion: apps/v1
  kind: Deployment
  metadata: {labels: {example.test/tier: web}, annotations: {Example.test/note: any text}}
  spec:
    replicas: 2
    selector:
      matchLabels: {app: web}
      matchExpressions: [{key: app, operator: In, values: [web]}]
    strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 1}}
    template:
      metadata: {labels: {app: web}, annotations: {a: b}}
      spec:
        restartPolicy: Always
        containers: [{name: web, image: 'web:1'}]
- apiVersion: v1
  kind: Pod
  spec:
    serviceAccountName: web
    dnsPolicy: ClusterFirst
    nodeSelector: {disk: ssd}
    hostAliases: [{ip: 10.0.0.1, hostnames: [a]}]
    imagePullSecrets: [{name: a}]
    readinessGates: [{conditionType: a}]
    os: {name: linux}
    tolerations: [{key: a, operator: Equal, value: b, effect: NoSchedule}]
    topologySpreadConstraints:
    - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {a: b}}}
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]
        preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 1, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {a: b}}}}
    securityContext:
      fsGroupChangePolicy: Always
      seccompProfile: {type: RuntimeDefault}
      sysctls: [{name: kernel.msgmax, value: '1'}]
    containers: [{name: web, image: 'web:1'}]
- apiVersion: v1
  kind: Pod
  spec:
    initContainers: [{name: init, image: 'web:1'}]
    containers:
    - name: web
      image: 'web:1'
      imagePullPolicy: Always
      args: [a]
      ports: [{name: http, containerPort: 80, protocol: TCP}]
      env:
      - {name: A, value: a}
      - {name: B, valueFrom: {secretKeyRef: {name: a, key: a}}}
      - {name: C, valueFrom: {configMapKeyRef: {name: a, key: a, optional: true}}}
      - {name: D, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
      - {name: E, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
      envFrom: [{configMapRef: {name: a}}, {secretRef: {name: a}}]
      resources: {requests: {cpu: 100m, memory: 1Gi}, limits: {cpu: 0.1, memory: 1024Mi}}
      livenessProbe: {httpGet: {port: http, scheme: HTTP, httpHeaders: [{name: a, value: b}]}}
      readinessProbe: {tcpSocket: {port: 80}, periodSeconds: 5}
      startupProbe: {grpc: {port: 80}}
      lifecycle: {preStop: {sleep: {seconds: 1}}, postStart: {exec: {command: [a]}}}
      securityContext: {runAsUser: 1, capabilities: {drop: [ALL]}}
- apiVersion: v1
  kind: Pod
  spec:
    serviceAccountName: web
    containers:
    - {name: web, image: a, volumeMounts: [{name: a, mountPath: /a}, {name: b, mountPath: /b, mountPropagation: None}]}
    volumes:
    - {name: a, configMap: {name: a, defaultMode: 420, items: [{key: a, path: a}]}}
    - {name: b, secret: {secretName: a}}
    - {name: c, emptyDir: {sizeLimit: 1Gi}}
    - {name: d, persistentVolumeClaim: {claimName: a}}
    - {name: e, hostPath: {path: /a, type: Directory}}
    - {name: f, nfs: {server: a, path: /a}}
    - {name: g, csi: {driver: a.test}}
    - {name: h, iscsi: {targetPortal: a, iqn: 'iqn.2001-04.test.example:a', lun: 1}}
    - name: i
      projected:
        sources:
        - {serviceAccountToken: {path: a}}
        - {downwardAPI: {items: [{path: b, fieldRef: {fieldPath: metadata.name}}]}}
    - name: j
      ephemeral:
        volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
- apiVersion: apps/v1
  kind: StatefulSet
  spec:
    serviceName: web
    podManagementPolicy: Parallel
    updateStrategy: {type: OnDelete}
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: web, image: a, volumeMounts: [{name: data, mountPath: /a}]}]}
    volumeClaimTemplates:
    - metadata: {name: data, labels: {a: b}}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
- apiVersion: apps/v1
  kind: DaemonSet
  spec:
    updateStrategy: {type: OnDelete, rollingUpdate: {maxUnavailable: 1}}
    selector: {matchLabels: {app: web}}
    template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: a}]}}
- apiVersion: batch/v1
  kind: Job
  spec:
    completionMode: NonIndexed
    podFailurePolicy:
      rules:
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: 'True'}]}
      - {action: FailJob, onExitCodes: {operator: In, values: [1]}}
    template: {spec: {restartPolicy: Never, containers: [{name: web, image: a}]}}
- apiVersion: batch/v1
  kind: CronJob
  spec:
    schedule: '*/15 0-23/2 1,31 JAN-DEC 0-6'
    concurrencyPolicy: Forbid
    jobTemplate:
      metadata: {labels: {a: b}}
      spec:
        template: {metadata: {labels: {a: b}}, spec: {restartPolicy: OnFailure, containers: [{name: web, image: a}]}}
- apiVersion: v1
  kind: Service
  spec:
    type: ClusterIP
    sessionAffinity: None
    ipFamilyPolicy: SingleStack
    selector: {app: web}
    ports: [{name: http, port: 80, targetPort: http, protocol: TCP}, {name: dns, port: 53, targetPort: 53}]
- {apiVersion: v1, kind: Service, spec: {type: ExternalName, externalName: a.test}}
- {apiVersion: v1, kind: Service, spec: {clusterIP: None}}
- {apiVersion: v1, kind: ConfigMap, immutable: true, data: {a.yaml: b}, binaryData: {b: eA==}}
- {apiVersion: v1, kind: Secret, type: kubernetes.io/tls, data: {tls.crt: "eA==\n"}, stringData: {tls.key: a}}
- {apiVersion: v1, kind: ServiceAccount, automountServiceAccountToken: false, secrets: [{name: a}]}
- {apiVersion: v1, kind: Namespace, metadata: {labels: {a: b}}}
- apiVersion: v1
  kind: PersistentVolumeClaim
  spec: {accessModes: [ReadWriteOnce], volumeMode: Block, resources: {requests: {storage: 1Gi}}}
- apiVersion: v1
  kind: PersistentVolume
  spec:
    accessModes: [ReadWriteOnce]
    capacity: {storage: 1Gi}
    persistentVolumeReclaimPolicy: Retain
    csi: {driver: a.test, volumeHandle: a}
- {apiVersion: v1, kind: LimitRange, spec: {limits: [{type: Container, max: {cpu: 1}}]}}
- {apiVersion: v1, kind: ResourceQuota, spec: {hard: {pods: 1}, scopes: [BestEffort]}}
- {apiVersion: v1, kind: Endpoints, subsets: [{addresses: [{ip: 10.0.0.1}], ports: [{port: 80}]}]}
- apiVersion: networking.k8s.io/v1
  kind: Ingress
  spec:
    tls: [{hosts: [a.test], secretName: a}]
    rules:
    - host: '*.a.test'
      http:
        paths:
        - {path: /, pathType: Prefix, backend: {service: {name: a, port: {number: 80}}}}
        - {path: /a, pathType: ImplementationSpecific, backend: {service: {name: a, port: {name: http}}}}
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  spec:
    podSelector: {matchLabels: {a: b}}
    policyTypes: [Ingress]
    ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}], ports: [{port: 80, protocol: TCP}]}]
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  spec: {minAvailable: 1, selector: {matchLabels: {a: b}}, unhealthyPodEvictionPolicy: AlwaysAllow}
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  spec:
    scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}
    minReplicas: 2
    maxReplicas: 3
    metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}
    - type: External
      external: {metric: {name: a, selector: {matchLabels: {a: b}}}, target: {type: Value, value: 1k}}
    behavior: {scaleDown: {policies: [{type: Pods, value: 1, periodSeconds: 60}]}}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  rules: [{apiGroups: [''], resources: [pods], verbs: [get]}, {nonResourceURLs: [/a], verbs: [get]}]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
  subjects: [{kind: ServiceAccount, name: a, namespace: a}]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  roleRef: {kind: ClusterRole, name: view}
  subjects: [{kind: ServiceAccount, name: a}, {kind: Group, name: a}]
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: a.test/a, reclaimPolicy: Retain, parameters: {a: b}}
- {apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: {tokenRequests: [{audience: a}]}}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 1, preemptionPolicy: Never}
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingWebhookConfiguration
  webhooks:
  - name: a.b.test
    sideEffects: None
    failurePolicy: Ignore
    admissionReviewVersions: [v1]
    clientConfig: {service: {name: a, namespace: a}, caBundle: eA==}
    objectSelector: {matchLabels: {a: b}}
    rules: [{apiGroups: [a], apiVersions: [v1], resources: [a], operations: [CREATE]}]
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: $NAME.unused.test}
  spec:
    group: unused.test
    scope: Cluster
    names: {kind: Unused, plural: $NAME}
    conversion: {strategy: None}
    versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns: [{name: A, type: string, jsonPath: .a}]
      schema: {openAPIV3Schema: {type: object}}
- apiVersion: validity.test/v1
  kind: Gauge
  metadata: {labels: {a: b}, finalizers: [a.test/a]}
  spec:
    size: 3
    ratio: 0.5
    class: fast
    mode: a
    zone: eu-1
    port: 80
    note: a
    tags: [a, b]
    rules: [{name: a, weight: 1}, {name: b}]
    extra: {any: {thing: 1}, typed: 1}
    blobs: [{any: 1}]
    limits: {a: 1}
    empty: {}
    template: {apiVersion: v1, kind: A, metadata: {name: a}}
  status: {phase: a}
