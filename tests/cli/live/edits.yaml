# For objects of kinds.yaml: fields, and the values that a random edit may give them. Null removes.
Deployment/web:
  /metadata/labels: [null, {team: a}, {team: b, tier: web}]
  /spec/replicas: [null, 0, 1, 5]
  /spec/paused: [null, true, false]
  /spec/revisionHistoryLimit: [null, 3, 10]
  /spec/strategy: [{rollingUpdate: {maxSurge: 1}}, {rollingUpdate: {maxUnavailable: 50%}}, null]
  /spec/template/metadata/annotations: [null, {checksum: a}, {checksum: b, note: ""}]
  /spec/template/spec/serviceAccountName: [web, other]
  /spec/template/spec/dnsPolicy: [null, Default, ClusterFirst]
  /spec/template/spec/nodeSelector: [null, {disk: ssd}, {zone: a}]
  /spec/template/spec/tolerations: [null, [{operator: Exists}], [{key: a, value: b}, {operator: Exists}]]
  /spec/template/spec/initContainers:
    - null
    - [{name: first, image: first}]
    - [{name: second, image: "second:1", command: [run]}, {name: first, image: "first:1"}]
  /spec/template/spec/containers/0/image: ["web:2", "web:latest"]
  /spec/template/spec/containers/0/args: [null, [serve], [--port, "81", serve]]
  /spec/template/spec/containers/0/env:
    - null
    - [{name: A, value: a}, {name: EMPTY, value: full}]
    - [{name: EMPTY}, {name: B, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}, {name: A, value: b}]
  /spec/template/spec/containers/0/resources: [null, {limits: {cpu: 2}}, {requests: {cpu: 0.25, memory: 1.5Gi}}]
  /spec/template/spec/containers/0/livenessProbe: [null, {httpGet: {port: 81, path: /up}, periodSeconds: 3}]
  /spec/template/spec/containers/0/securityContext: [null, {runAsUser: 1000}, {privileged: false}]
  /spec/template/spec/containers/1/ports: [null, [{containerPort: 1}], [{containerPort: 2, name: two}, {containerPort: 1}]]
  /spec/template/spec/volumes/0: [{name: config, secret: {secretName: web}}, {name: config, configMap: {name: web, defaultMode: 256}}]
StatefulSet/db:
  /spec/replicas: [null, 3]
  /spec/updateStrategy: [null, {type: RollingUpdate, rollingUpdate: {partition: 2}}]
  /spec/persistentVolumeClaimRetentionPolicy: [null, {whenDeleted: Delete}]
  /spec/template/spec/containers/0/image: ["db:2", "db:3"]
DaemonSet/agent:
  /spec/minReadySeconds: [null, 0, 10]
  /spec/template/spec/hostPID: [null, true, false]
  /spec/template/spec/containers/0/imagePullPolicy: [null, Never]
Job/once:
  /spec/backoffLimit: [null, 2]
  /spec/ttlSecondsAfterFinished: [null, 0, 60]
CronJob/nightly:
  /spec/suspend: [null, true, false]
  /spec/concurrencyPolicy: [null, Forbid]
  /spec/jobTemplate/spec/backoffLimit: [null, 0]
Service/web:
  /spec/selector: [{app: web, track: stable}, {app: other}]
  /spec/sessionAffinity: [null, ClientIP]
  /spec/ports:
    - [{name: http, port: 80, targetPort: 8080}]
    - [{name: https, port: 443}, {name: http, port: 80}]
    - [{name: http, port: 81}]
Service/dns:
  /spec/externalTrafficPolicy: [null, Local]
  /spec/ports/1/port: [9153, 9154]
ConfigMap/web:
  /data: [null, {text: "one\n"}, {empty: full, added: "1"}]
Secret/web:
  /data/wrapped: [null, b3RoZXI=]
  /stringData/plain: [hunter2, hunter3]
ServiceAccount/web:
  /automountServiceAccountToken: [null, true]
  /imagePullSecrets: [null, [{name: a}], [{name: b}, {name: a}]]
LimitRange/limits:
  /spec/limits/0/max: [{cpu: 4}, {cpu: 0.5, memory: 1Gi}]
ResourceQuota/quota:
  /spec/hard: [{pods: 10}, {pods: 2000, limits.memory: 0.5Ti}]
Ingress/web:
  /spec/ingressClassName: [null, nginx]
  /spec/rules/0/host: [null, web.example.test]
NetworkPolicy/web:
  /spec/ingress/0/ports: [null, [{port: 81}, {port: 53, protocol: UDP}]]
  /spec/podSelector: [{}, {matchLabels: {app: web}}]
PodDisruptionBudget/web:
  /spec/maxUnavailable: [1, 50%]
  /spec/selector: [{matchLabels: {tier: web}}, {matchLabels: {app: web, tier: web}}]
HorizontalPodAutoscaler/web:
  /spec/minReplicas: [null, 2]
  /spec/metrics: [null, [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}]]
  /spec/behavior: [null, {scaleUp: {selectPolicy: Min}}]
Role/web:
  /rules: [[], [{apiGroups: [apps], resources: [deployments], verbs: [get, list]}]]
RoleBinding/web:
  /subjects: [null, [{kind: User, name: nobody}]]
Route/web:
  /spec/mode: [null, slow, fast]
  /spec/ratio: [null, 2.0, 0.5]
  /spec/extra: [null, {nested: {b: 2}}, {cpu: 500m, list: [{a: 1}]}]
  /spec/hosts: [null, [b, a], [c, b]]
  /spec/backends: [null, [{name: b}, {name: a, weight: 2}], [{name: a}, {name: c}]]
  /spec/listeners: [null, [{name: https, port: 443}, {name: http}], [{name: https}]]
