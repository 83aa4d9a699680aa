//! The defaults of built-in types that are always the same.

use serde_json::{Value, json};

/// An object of the Go type's defaults, or null.
pub fn defaults(go_name: &str) -> Value {
    let defaults = pod_defaults(go_name).or_else(|| workload_defaults(go_name));
    defaults
        .or_else(|| other_defaults(go_name))
        .unwrap_or_default()
}

fn pod_defaults(go_name: &str) -> Option<Value> {
    Some(match go_name {
        "PodSpec" => json!({
            "dnsPolicy": "ClusterFirst",
            "restartPolicy": "Always",
            "schedulerName": "default-scheduler",
            "securityContext": {},
            "terminationGracePeriodSeconds": 30,
        }),
        "Container" | "EphemeralContainer" => json!({
            "terminationMessagePath": "/dev/termination-log",
            "terminationMessagePolicy": "File",
        }),
        "Probe" => json!({
            "timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3,
        }),
        "HTTPGetAction" => json!({"path": "/", "scheme": "HTTP"}),
        "ObjectFieldSelector" => json!({"apiVersion": "v1"}),
        "ResourceFieldSelector" => json!({"divisor": "0"}),
        "SecretVolumeSource"
        | "ConfigMapVolumeSource"
        | "DownwardAPIVolumeSource"
        | "ProjectedVolumeSource" => json!({"defaultMode": 0o644}),
        "ServiceAccountTokenProjection" => json!({"expirationSeconds": 3600}),
        "HostPathVolumeSource" => json!({"type": ""}),
        "Pod" => json!({"spec": {"enableServiceLinks": true}}),
        _ => return None,
    })
}

fn workload_defaults(go_name: &str) -> Option<Value> {
    Some(match go_name {
        "DeploymentSpec" => json!({
            "replicas": 1, "revisionHistoryLimit": 10, "progressDeadlineSeconds": 600, "strategy": {},
        }),
        "DaemonSetSpec" => json!({"revisionHistoryLimit": 10, "updateStrategy": {}}),
        // The server holds these by value, so they are stored even where the strategy is another.
        "RollingUpdateDaemonSet" => json!({"maxSurge": 0, "maxUnavailable": 0}),
        "StatefulSetSpec" => json!({
            "replicas": 1,
            "revisionHistoryLimit": 10,
            "podManagementPolicy": "OrderedReady",
            "updateStrategy": {},
            "persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Retain", "whenScaled": "Retain"},
        }),
        "RollingUpdateStatefulSetStrategy" => json!({"partition": 0}),
        "ReplicaSetSpec" | "ReplicationControllerSpec" => json!({"replicas": 1}),
        "CronJobSpec" => json!({
            "concurrencyPolicy": "Allow",
            "suspend": false,
            "successfulJobsHistoryLimit": 3,
            "failedJobsHistoryLimit": 1,
        }),
        "PodFailurePolicyOnPodConditionsPattern" => json!({"status": "True"}),
        "HorizontalPodAutoscalerSpec" => json!({"minReplicas": 1}),
        "HorizontalPodAutoscalerBehavior" => {
            let percent = json!({"type": "Percent", "value": 100, "periodSeconds": 15});
            let pods = json!({"type": "Pods", "value": 4, "periodSeconds": 15});
            json!({
                "scaleUp": {
                    "selectPolicy": "Max", "stabilizationWindowSeconds": 0, "policies": [pods, percent],
                },
                "scaleDown": {"selectPolicy": "Max", "policies": [percent]},
            })
        }
        _ => return None,
    })
}

fn other_defaults(go_name: &str) -> Option<Value> {
    Some(match go_name {
        "Secret" => json!({"type": "Opaque"}),
        "EndpointPort" | "NetworkPolicyPort" => json!({"protocol": "TCP"}),
        "IngressClassParametersReference" => json!({"scope": "Cluster"}),
        "PersistentVolumeSpec" => {
            json!({"persistentVolumeReclaimPolicy": "Retain", "volumeMode": "Filesystem"})
        }
        "PersistentVolumeClaim" => json!({
            "apiVersion": "v1", "kind": "PersistentVolumeClaim", "status": {"phase": "Pending"},
        }),
        "PersistentVolumeClaimSpec" => json!({"volumeMode": "Filesystem"}),
        "StorageClass" => json!({"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"}),
        "CSIDriverSpec" => json!({
            "attachRequired": true,
            "fsGroupPolicy": "ReadWriteOnceWithFSType",
            "podInfoOnMount": false,
            "requiresRepublish": false,
            "seLinuxMount": false,
            "storageCapacity": false,
            "volumeLifecycleModes": ["Persistent"],
        }),
        "PriorityClass" => json!({"preemptionPolicy": "PreemptLowerPriority"}),
        "ValidatingWebhook" => json!({"failurePolicy": "Fail", "timeoutSeconds": 10}),
        "MutatingWebhook" => {
            json!({"failurePolicy": "Fail", "timeoutSeconds": 10, "reinvocationPolicy": "Never"})
        }
        "ValidatingAdmissionPolicySpec" | "MutatingAdmissionPolicySpec" => {
            json!({"failurePolicy": "Fail"})
        }
        "RuleWithOperations" | "NamedRuleWithOperations" => json!({"scope": "*"}),
        "ServiceReference" => json!({"port": 443}),
        "CustomResourceDefinitionSpec" => json!({"conversion": {"strategy": "None"}}),
        "FlowSchemaSpec" => json!({"matchingPrecedence": 1000}),
        "LimitedPriorityLevelConfiguration" => {
            json!({"nominalConcurrencyShares": 30, "lendablePercent": 0})
        }
        "ExemptPriorityLevelConfiguration" => {
            json!({"nominalConcurrencyShares": 0, "lendablePercent": 0})
        }
        "QueuingConfiguration" => json!({"handSize": 8, "queues": 64, "queueLengthLimit": 50}),
        "ExactDeviceRequest" | "DeviceSubRequest" => json!({"allocationMode": "ExactCount"}),
        _ => return None,
    })
}
