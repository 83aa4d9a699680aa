# Each edit is a JSON merge patch, tried from the object to its result and back again.
# The API server says which of these updates it refuses. $NAME is unique to each try.

- object:
    apiVersion: apps/v1
    kind: Deployment
    spec: &workload
      selector: {matchLabels: {app: a}}
      template:
        metadata: {labels: {app: a, tier: b}}
        spec: {containers: [{name: a, image: "a:1"}]}
  edits: &workload-edits
    - spec: {selector: {matchLabels: {tier: b}}}
    - spec: {selector: {matchExpressions: []}}
    - spec: {template: {metadata: {labels: {tier: c}}}}
- {object: {apiVersion: apps/v1, kind: DaemonSet, spec: *workload}, edits: *workload-edits}
- {object: {apiVersion: apps/v1, kind: ReplicaSet, spec: *workload}, edits: *workload-edits}
- {object: {apiVersion: apps/v1, kind: StatefulSet, spec: *workload}, edits: *workload-edits}

- object:
    apiVersion: apps/v1
    kind: StatefulSet
    spec:
      selector: {matchLabels: {app: a}}
      template:
        metadata: {labels: {app: a}}
        spec: {containers: [{name: a, image: "a:1"}]}
      volumeClaimTemplates:
        - metadata: {name: data}
          spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
  edits:
    - spec: {serviceName: a}
    - spec: {podManagementPolicy: Parallel}
    - spec: {podManagementPolicy: OrderedReady}
    - spec: {replicas: 3, revisionHistoryLimit: 1, ordinals: {start: 1}}
    - spec: {volumeClaimTemplates: null}
    - spec: {volumeClaimTemplates: [{metadata: {name: data, labels: {a: b}}, spec: *claim}]}
    - spec:
        volumeClaimTemplates:
          - metadata: {name: data}
            spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 3Gi}}}
    - spec:
        volumeClaimTemplates:
          - apiVersion: v1
            kind: PersistentVolumeClaim
            metadata: {name: data, labels: {}}
            spec: {accessModes: [ReadWriteOnce], volumeMode: Filesystem, resources: {requests: {storage: 2048Mi}}}

- object:
    apiVersion: batch/v1
    kind: Job
    spec: &job
      template: &job-template
        spec: {restartPolicy: Never, containers: [{name: a, image: "a:1"}]}
  edits:
    - &new-image {spec: {template: {spec: {containers: [{name: a, image: "a:2"}]}}}}
    - &scheduling {spec: {template: {metadata: {labels: {a: b}}, spec: {nodeSelector: {a: b}}}}}
    - spec: {template: {spec: {dnsPolicy: ClusterFirst, containers: [{name: a, image: "a:1", imagePullPolicy: IfNotPresent}]}}}
    - spec: {template: {spec: {volumes: [{name: a, emptyDir: {}}]}}}
    - spec: {completions: 2}
    - spec: {completions: 1}
    - spec: {completions: 1, completionMode: Indexed}
    - spec: {podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}}
    - spec: {managedBy: example.test/queue}
    - spec: {backoffLimit: 1, activeDeadlineSeconds: 9, ttlSecondsAfterFinished: 9}
- object: {apiVersion: batch/v1, kind: Job, spec: {suspend: true, template: *job-template}}
  edits: [*new-image, *scheduling]
- object:
    apiVersion: batch/v1
    kind: Job
    spec: {completionMode: Indexed, completions: 2, parallelism: 2, template: *job-template}
  edits:
    - spec: {completions: 3, parallelism: 3}
    - spec: {completions: 3}
    - spec: {parallelism: 1}
    - spec: {backoffLimitPerIndex: 1}
    - spec: {successPolicy: {rules: [{succeededCount: 1}]}}
- object:
    apiVersion: batch/v1
    kind: Job
    spec:
      manualSelector: true
      selector: {matchLabels: {app: a}}
      template:
        metadata: {labels: {app: a, tier: b}}
        spec: {restartPolicy: Never, containers: [{name: a, image: "a:1"}]}
  edits:
    - spec: {selector: {matchLabels: {tier: b}}}
- object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "@daily", jobTemplate: {spec: *job}}}
  edits:
    - spec: {jobTemplate: *new-image}

- object: {apiVersion: v1, kind: Pod, spec: {containers: [{name: a, image: "a:1"}]}}
  edits:
    - spec: {containers: [{name: a, image: "a:2"}]}
    - spec: {containers: [{name: a, image: "a:1", env: [{name: A, value: b}]}]}

- object: {apiVersion: v1, kind: Service, spec: {ports: [{port: 80}], selector: {app: a}}}
  edits:
    - spec: {clusterIP: None}
    - spec: {type: LoadBalancer, loadBalancerClass: example.test/a}
    - spec: {ports: [{port: 81}], selector: {app: b}}
- object: {apiVersion: v1, kind: Service, spec: {type: LoadBalancer, ports: [{port: 80}]}}
  edits:
    - spec: {loadBalancerClass: example.test/a}

- object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: *claim}
  edits:
    - spec: {accessModes: [ReadWriteMany]}
    - spec: {storageClassName: fast}
    - spec: {storageClassName: ""}
    - spec: {volumeMode: Block}
    - spec: {volumeMode: Filesystem}
    - spec: {selector: {matchLabels: {a: b}}}
    - spec: {volumeName: a}
    - spec: {dataSource: {kind: PersistentVolumeClaim, name: a}}
- object:
    apiVersion: v1
    kind: PersistentVolumeClaim
    spec: {storageClassName: expandable, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
  edits:
    - spec: {resources: {requests: {storage: 3G}}}
    - spec: {resources: {requests: {storage: 2048Mi}}}
    - spec: {storageClassName: fast}

- object:
    apiVersion: v1
    kind: PersistentVolume
    spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], nfs: {server: nfs.test, path: /a}}
  edits:
    - spec: {nfs: {path: /b}}
    - spec: {volumeMode: Block}
    - spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}
    - spec: {capacity: {storage: 2Gi}, accessModes: [ReadWriteMany], storageClassName: fast, mountOptions: [ro]}

- object: {apiVersion: v1, kind: ConfigMap, immutable: true, data: {a: b}}
  edits:
    - data: {a: c}
    - data: {empty: ""}
    - binaryData: {b: YQ==}
    - immutable: false
    - {immutable: null, data: {a: c}}
    - metadata: {labels: {a: b}}
- object: {apiVersion: v1, kind: Secret, immutable: true, data: {a: YQ==}}
  edits:
    - data: {a: Yg==}
    - {data: null, stringData: {a: a}}
- object: {apiVersion: v1, kind: Secret, data: {a: YQ==}}
  edits:
    - data: {a: Yg==}
    - type: example.test/a
    - type: Opaque

- object:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    # Any other binding is recreated by `auth reconcile`, before the apply.
    metadata: &protected {annotations: {rbac.authorization.kubernetes.io/autoupdate: "false"}}
    roleRef: &role {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: absent}
  edits: &binding-edits
    - roleRef: {name: other}
    - subjects: [{kind: User, name: nobody}]
- {object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: *protected, roleRef: *role}, edits: *binding-edits}

- object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.test/a}
  edits:
    - provisioner: example.test/b
    - parameters: {a: b}
    - reclaimPolicy: Retain
    - volumeBindingMode: WaitForFirstConsumer
    - {reclaimPolicy: Delete, volumeBindingMode: Immediate, allowVolumeExpansion: true}
- object: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: {podInfoOnMount: false}}
  edits:
    - spec: {attachRequired: false}
    - spec: {volumeLifecycleModes: [Ephemeral]}
    - spec: {attachRequired: true, volumeLifecycleModes: [Persistent], podInfoOnMount: true}
- object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 1}
  edits:
    - value: 2
    - preemptionPolicy: Never
    - {preemptionPolicy: PreemptLowerPriority, description: a}
- object: {apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: example.test/a}}
  edits:
    - spec: {controller: example.test/b}
    - spec: {parameters: {kind: A, name: a}}
- object: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, handler: a}
  edits:
    - handler: b
    - scheduling: {nodeSelector: {a: b}}
- object: {apiVersion: v1, kind: ResourceQuota, spec: {hard: {pods: 999}, scopes: [Terminating, BestEffort]}}
  edits:
    - spec: {scopes: [Terminating]}
    - spec: {scopes: [BestEffort, Terminating], hard: {pods: 998}}
- object: {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {selector: {matchLabels: {app: a}}}}
  edits:
    - spec: {selector: {matchLabels: {app: b}}}

- object:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: things.$NAME.test}
    spec:
      group: $NAME.test
      scope: Namespaced
      names: {kind: Thing, plural: things}
      versions: [&v1 {name: v1, served: true, storage: true, schema: &schema {openAPIV3Schema: {type: object}}}]
  edits:
    - spec: {scope: Cluster}
    - spec: {names: {kind: Other}}
    - spec: {versions: [{name: v2, served: true, storage: true, schema: *schema}]}
    - spec: {versions: [*v1, {name: v2, served: true, storage: false, schema: *schema}]}

- object: {apiVersion: immutable.test/v1, kind: Disk, spec: {zone: a, size: a}}
  edits:
    - spec: {zone: b}
    - spec: {zone: null}
    - spec: {size: b}
    - spec: {class: ssd}
    - spec: {class: hdd}
