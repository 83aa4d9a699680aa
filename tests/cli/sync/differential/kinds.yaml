# What the random manifests are made of. Every expansion is a valid object, but for
# a few misspelt fields and mistyped values.
#
#   {$one: [a, b]}    one of these
#   {$maybe: [a, b]}  one of these, or no field at all
#   {$some: [a, b]}   a list of some of these, in any order; `$least` is its shortest length
#
# An item that is a `$one` can take several forms under one key. $NS is the namespace.

- apiVersion: apps/v1
  kind: Deployment
  metadata: &metadata
    labels: &map {$maybe: [null, {}, {a: {$maybe: [x, y]}, b: {$maybe: [x, ""]}, c: {$maybe: [z]}}]}
    annotations: {$maybe: [{a: {$maybe: [x, y]}, b: {$maybe: [x]}}]}
  spec:
    replicas: {$maybe: [0, 1, 3, null]}
    paused: {$maybe: [true, false]}
    minReadySeconds: {$maybe: [0, 5]}
    revisionHistoryLimit: {$maybe: [3, 10]}
    strategy:
      $maybe:
        - {}
        - {type: Recreate}
        - {type: Recreate, rollingUpdate: null}
        - {type: RollingUpdate}
        - {rollingUpdate: {maxSurge: {$maybe: [1, 50%]}, maxUnavailable: {$maybe: [1]}}}
    selector: &selector {matchLabels: {$one: [{app: a}, {app: a}, {app: a}, {app: a}, {app: a, tier: b}]}}
    template: &template
      metadata:
        labels: {app: a, tier: b, track: {$maybe: [stable]}}
        annotations: *map
      spec:
        serviceAccountName: {$maybe: [robot, other]}
        hostPID: {$maybe: [true, false]}
        dnsPolicy: {$maybe: [Default, ClusterFirst]}
        nodeSelector: *map
        securityContext: {$maybe: [{}, null, {runAsUser: {$maybe: [0, 1000]}, fsGroup: {$maybe: [1]}}]}
        tolerations: {$maybe: [{$some: [{operator: Exists}, {key: a, value: b}, {key: c, effect: NoSchedule}]}]}
        imagePullSecrets: {$maybe: [{$some: [{name: a}, {name: b}, {name: c}]}]}
        initContainers: {$maybe: [{$some: [{name: first, image: first}, {name: second, image: "second:1"}]}]}
        volumes:
          $maybe:
            - $some:
                - {$one: [{name: a, emptyDir: {}}, {name: a}, {name: a, secret: {secretName: a}}]}
                - {$one: [{name: b, configMap: {name: b, defaultMode: {$maybe: [256]}}}, {name: b, hostPath: {path: /b}}]}
        containers:
          $least: 1
          $some:
            - name: web
              image: {$one: ["web:1", "web:2", "web:latest"]}
              imagePullPolicy: {$maybe: [Never]}
              args: {$maybe: [null, {$some: [serve, --fast, "1"]}]}
              env:
                $maybe:
                  - $some:
                      - {name: A, value: {$maybe: [a, b, ""]}}
                      - {$one: [{name: B, value: b}, {name: B, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]}
                      - {name: C, value: c}
                  - $some: [{name: A, value: {$one: [a, b]}}, {name: C, value: c}, {name: A, value: z}, {name: D}]
              ports:
                $maybe:
                  - $some:
                      - {containerPort: 53, protocol: {$maybe: [TCP]}, name: {$maybe: [tcp]}}
                      - {containerPort: 53, protocol: UDP, name: {$maybe: [udp]}}
                      - {containerPort: {$one: [80, 81]}, name: http}
              resources:
                $maybe:
                  - null
                  - limits: {$maybe: [{}, {cpu: {$maybe: [2, 1000m]}, memory: {$maybe: [2048Mi]}}]}
                    requests: {$maybe: [{cpu: {$one: [0.25, 100m]}}]}
              livenessProbe:
                $maybe:
                  - {httpGet: {port: 80, path: {$maybe: [/up]}}, periodSeconds: {$maybe: [0, 3]}}
                  - {tcpSocket: {port: 80}, initialDelaySeconds: {$maybe: [0, 3]}}
            - {name: sidecar, image: {$one: ["sidecar:1", "sidecar:2"]}, tty: {$maybe: [true, false]}}
            - {name: proxy, image: proxy}

- apiVersion: apps/v1
  kind: StatefulSet
  metadata: *metadata
  spec:
    replicas: {$maybe: [1, 2]}
    serviceName: {$one: [a, a, a, a, b]}
    podManagementPolicy: {$maybe: [OrderedReady, OrderedReady, Parallel]}
    updateStrategy: {$maybe: [{type: OnDelete}, {type: RollingUpdate}, {type: RollingUpdate, rollingUpdate: {partition: 1}}]}
    persistentVolumeClaimRetentionPolicy: {$maybe: [{whenDeleted: Delete}]}
    selector: {matchLabels: {app: a}}
    template: &small-template
      metadata: {labels: {app: a}, annotations: *map}
      spec: {containers: [{name: a, image: {$one: ["a:1", "a:2"]}}]}
    volumeClaimTemplates:
      - metadata: {name: data}
        spec:
          accessModes: [ReadWriteOnce]
          volumeMode: {$maybe: [Filesystem]}
          resources: {requests: {storage: {$one: [2Gi, 2048Mi, 2Gi, 3Gi]}}}

- apiVersion: apps/v1
  kind: DaemonSet
  metadata: *metadata
  spec:
    updateStrategy: {$maybe: [{type: OnDelete}, {rollingUpdate: {maxUnavailable: 2}}]}
    selector: *selector
    template: *template

- apiVersion: batch/v1
  kind: Job
  metadata: *metadata
  spec: &job
    backoffLimit: {$maybe: [0, 2]}
    parallelism: {$maybe: [1, 2]}
    completions: {$maybe: [1, 1, 2]}
    ttlSecondsAfterFinished: {$maybe: [0, 60]}
    template:
      spec: {restartPolicy: Never, containers: [{name: a, image: {$one: ["a:1", "a:1", "a:1", "a:2"]}}]}

- apiVersion: batch/v1
  kind: CronJob
  metadata: *metadata
  spec:
    schedule: {$one: ["0 1 * * *", "@daily"]}
    suspend: {$maybe: [true, false]}
    concurrencyPolicy: {$maybe: [Forbid]}
    jobTemplate: {spec: *job}

- apiVersion: v1
  kind: Service
  metadata: *metadata
  spec:
    type: {$maybe: [ClusterIP, NodePort, LoadBalancer]}
    selector: *map
    sessionAffinity: {$maybe: [None, ClientIP]}
    publishNotReadyAddresses: {$maybe: [true, false]}
    ports: &ports
      $least: 1
      $some:
        - {name: tcp, port: 53, protocol: {$maybe: [TCP]}}
        - {name: udp, port: 53, protocol: UDP, targetPort: {$maybe: [5353]}}
        - {name: http, port: {$one: [80, 81]}, targetPort: {$maybe: [http, 8080]}}
        - {name: {$one: [https, tls]}, port: 443}

- apiVersion: v1
  kind: Service
  metadata: *metadata
  spec:
    clusterIP: {$maybe: [None, None, ""]}
    ports: {$one: [[{port: 80}], [{port: 81}], *ports]}

- apiVersion: v1
  kind: ConfigMap
  metadata:
    labels: *map
    finalizers: {$maybe: [{$some: [a.test/a, a.test/b, a.test/c]}]}
  immutable: {$maybe: [false, false, true]}
  data: {$maybe: [null, {a: {$maybe: [x, y, null]}, b: {$maybe: [x, ""]}}]}
  binaryData: {$maybe: [{c: YQ==}, {c: YQ==}, {c: YQ==}, {c: true}]}
  misspelt: {$one: [$absent, $absent, $absent, $absent, $absent, x]}

- apiVersion: v1
  kind: Secret
  metadata: *metadata
  type: {$maybe: [Opaque, Opaque, Opaque, a.test/a]}
  data: {$maybe: [{a: {$maybe: [YQ==, Yg==]}, b: {$maybe: [YQ==, ""]}}]}
  stringData: {$maybe: [{b: {$maybe: [x, y]}, c: {$maybe: [x]}}]}

- apiVersion: v1
  kind: ServiceAccount
  metadata: *metadata
  automountServiceAccountToken: {$maybe: [true, false]}
  imagePullSecrets: {$maybe: [{$some: [{name: a}, {name: b}]}]}
  secrets: {$maybe: [{$some: [{name: a}, {name: b}, {name: c}, {name: d}]}]}

- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: *metadata
  spec:
    accessModes: {$one: [[ReadWriteOnce], [ReadWriteOnce], [ReadWriteOnce], [ReadWriteMany]]}
    storageClassName: {$one: [a, a, a, b]}
    volumeMode: {$maybe: [Filesystem]}
    volumeName: {$maybe: [a]}
    resources: {requests: {storage: {$one: [1Gi, 1024Mi]}}}

- apiVersion: v1
  kind: Namespace
  metadata: *metadata
  spec: {$maybe: [{}, {finalizers: [kubernetes]}]}

- apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: *metadata
  spec:
    ingressClassName: {$maybe: [a, b]}
    tls: {$maybe: [{$some: [{secretName: a}, {secretName: b, hosts: [b.test]}]}]}
    rules:
      $least: 1
      $some:
        - {host: a.test}
        - host: {$maybe: [b.test]}
          http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: a, port: {$one: [{number: 80}, {name: http}]}}}}]}

- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata: *metadata
  spec:
    podSelector: {matchLabels: *map}
    policyTypes: {$maybe: [[Ingress], [Ingress, Egress]]}
    ingress: {$maybe: [{$some: [{}, {ports: [{port: 80, protocol: {$maybe: [UDP]}}]}]}]}
    egress: {$maybe: [{$some: [{}, {to: [{podSelector: {}}]}]}]}

- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: *metadata
  spec:
    $one:
      - {minAvailable: {$one: [1, 50%]}, selector: {matchLabels: *map}}
      - {maxUnavailable: 1, selector: {matchLabels: *map}}

- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: *metadata
  spec:
    scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}
    minReplicas: {$maybe: [1, 2]}
    maxReplicas: {$one: [3, 4]}
    metrics: {$maybe: [[{type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: {$one: [1024Mi, 2Gi]}}}}]]}
    behavior: {$maybe: [{scaleDown: {stabilizationWindowSeconds: {$one: [0, 60]}}}, {scaleUp: {selectPolicy: Min}}]}

- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: *metadata
  rules:
    $maybe:
      - $some:
          - {apiGroups: [""], resources: [pods], verbs: {$least: 1, $some: [get, list]}}
          - {apiGroups: [apps], resources: [deployments], verbs: [get]}

- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: *metadata
  roleRef: {apiGroup: {$maybe: [rbac.authorization.k8s.io]}, kind: Role, name: {$one: [a, a, b]}}
  subjects: {$maybe: [{$some: [{kind: User, name: nobody}, {kind: ServiceAccount, name: a, namespace: $NS}]}]}

- apiVersion: differential.test/v1
  kind: Route
  metadata: *metadata
  spec:
    zone: {$one: [a, a, a, a, b]}
    mode: {$maybe: [slow, fast]}
    ratio: {$maybe: [2.0, 0.5]}
    hosts: {$maybe: [{$some: [a, b, c]}]}
    backends: {$maybe: [{$some: [{name: a, weight: {$maybe: [1, 2]}}, {name: b}]}]}
    listeners: {$maybe: [{$some: [{name: http, port: {$maybe: [80, 81]}}, {name: https, port: 443}, {name: dns}]}]}
    values:
      $maybe:
        - kept: true
          a: {$maybe: [1, x, null, [], [{b: 1, c: null}]]}
          b: {$maybe: [{}, {c: {$maybe: [1, null]}, d: {$maybe: [2, null]}}]}
    misspelt: {$one: [$absent, $absent, $absent, $absent, $absent, x]}
