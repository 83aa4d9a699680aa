//! Rules for single fields of Kubernetes' own types, which their schemas leave out.

use super::at::At;
use super::faults::Faults;
use super::metadata::Name;
use super::pods::port;
use super::shape::one_of;
use crate::manifest::names::{self, LONGEST_NAME};
use crate::sync::schema::Type;
use Rule::{AtLeast, Between, DataKey, LabelKey, Named, OneOf, Percent, Port, Required};

#[derive(Clone, Copy)]
enum Rule {
    Required,
    OneOf(&'static [&'static str]),
    Named(Name),
    LabelKey,
    DataKey,
    Port,
    /// A number, or a string such as `25%`.
    Percent,
    AtLeast(i64),
    Between(i64, i64),
}

const OBJECT_NAME: Rule = Named(Name::Subdomain(LONGEST_NAME));
const DNS_LABEL: Rule = Named(Name::DnsLabel);

fn rules(go_name: &str) -> &'static [(&'static str, Rule)] {
    match go_name {
        "CronJob"
        | "DaemonSet"
        | "Deployment"
        | "HorizontalPodAutoscaler"
        | "Ingress"
        | "Job"
        | "PersistentVolume"
        | "PersistentVolumeClaim"
        | "Pod"
        | "Service"
        | "StatefulSet" => &[("spec", Required)],
        "DeploymentSpec" | "ReplicaSetSpec" | "StatefulSetSpec" => &[("replicas", AtLeast(0))],
        "RollingUpdateDeployment" => &[("maxSurge", Percent), ("maxUnavailable", Percent)],
        "PodDisruptionBudgetSpec" => &[("minAvailable", Percent), ("maxUnavailable", Percent)],
        "PodSpec" => &[("serviceAccountName", OBJECT_NAME)],
        "PodOS" => &[("name", OneOf(&["linux", "windows"]))],
        "Container" => &[("name", DNS_LABEL), ("image", Required)],
        "ContainerPort" => &[("containerPort", Port), ("name", Named(Name::Port))],
        "GRPCAction" | "HTTPGetAction" | "TCPSocketAction" | "NetworkPolicyPort"
        | "EndpointPort" => &[("port", Port)],
        "ExecAction" => &[("command", Required)],
        "ConfigMapKeySelector" | "SecretKeySelector" => {
            &[("name", Required), ("name", OBJECT_NAME), ("key", DataKey)]
        }
        "ConfigMapEnvSource" | "SecretEnvSource" => &[("name", Required)],
        "Volume" => &[("name", DNS_LABEL)],
        // Written without its leading zero, 644 is out of range.
        "ConfigMapVolumeSource" | "ProjectedVolumeSource" | "SecretVolumeSource" => {
            &[("defaultMode", Between(0, 0o777))]
        }
        "KeyToPath" => &[("mode", Between(0, 0o777))],
        "LabelSelectorRequirement" | "NodeSelectorRequirement" | "Toleration" => {
            &[("key", LabelKey)]
        }
        "PodAffinityTerm" => &[("topologyKey", LabelKey)],
        "PreferredSchedulingTerm" | "WeightedPodAffinityTerm" => &[("weight", Between(1, 100))],
        "TopologySpreadConstraint" => &[("maxSkew", AtLeast(1))],
        "ServicePort" => &[("name", DNS_LABEL), ("port", Port)],
        "IngressServiceBackend" => &[("name", DNS_LABEL)],
        "PersistentVolumeSpec" => &[("accessModes", Required), ("capacity", Required)],
        "MetricSpec" => &[(
            "type",
            OneOf(&[
                "ContainerResource",
                "External",
                "Object",
                "Pods",
                "Resource",
            ]),
        )],
        "MetricTarget" => &[
            ("type", OneOf(&["AverageValue", "Utilization", "Value"])),
            ("averageUtilization", AtLeast(1)),
        ],
        "HPAScalingPolicy" => &[
            ("type", OneOf(&["Percent", "Pods"])),
            ("value", AtLeast(1)),
            ("periodSeconds", Between(1, 1800)),
        ],
        "RoleRef" => &[
            ("apiGroup", OneOf(&["rbac.authorization.k8s.io"])),
            ("kind", OneOf(&["ClusterRole", "Role"])),
        ],
        "RuleWithOperations" => &[
            ("apiGroups", Required),
            ("apiVersions", Required),
            ("operations", Required),
            ("resources", Required),
        ],
        "CustomResourceDefinitionSpec" => &[("scope", OneOf(&["Cluster", "Namespaced"]))],
        "CustomResourceDefinitionVersion" => &[("name", DNS_LABEL), ("schema", Required)],
        "CustomResourceConversion" => &[("strategy", OneOf(&["None", "Webhook"]))],
        _ => &[],
    }
}

pub fn check(go_name: &str, at: &At, ty: Type, faults: &mut Faults) {
    for (name, rule) in rules(go_name) {
        rule.check(&at.field(name), faults);
    }
    match go_name {
        "EnvVarSource" | "IngressBackend" | "LifecycleHandler" | "NetworkPolicyPeer"
            if at
                .fields()
                .all(|(name, it)| it.value.is_null() || ty.lacks(name)) =>
        {
            faults.incomplete(at, "has none of its fields");
        }
        // Flow control has another type of this name.
        "Subject" if ty.name().contains(".rbac.") => {
            one_of(
                &at.field("kind"),
                &["Group", "ServiceAccount", "User"],
                faults,
            );
        }
        _ => {}
    }
}

impl Rule {
    fn check(self, at: &At, faults: &mut Faults) {
        let (text, number) = (at.text(), at.value.as_i64());
        let is_percent = |text: &str| {
            text.strip_suffix('%')
                .is_some_and(|it| it.parse::<u32>().is_ok())
        };
        match self {
            Required => _ = faults.require(at),
            OneOf(choices) => one_of(at, choices, faults),
            Named(name) => name.check(at, faults),
            Port => port(at, faults),
            LabelKey if text.is_some_and(|it| !names::is_label_key(it)) => {
                faults.invalid(at, "is no valid label key");
            }
            DataKey if text.is_some_and(|it| !names::is_data_key(it)) => {
                faults.invalid(at, "may hold only letters, digits, -, _ and .");
            }
            Percent if text.is_some_and(|it| !is_percent(it)) => {
                faults.invalid(at, "is neither a number without quotes nor a percentage");
            }
            AtLeast(least) if number.is_some_and(|it| it < least) => {
                faults.invalid(at, format!("must be at least {least}"));
            }
            Between(least, most) if number.is_some_and(|it| !(least..=most).contains(&it)) => {
                faults.invalid(at, format!("must be between {least} and {most}"));
            }
            LabelKey | DataKey | Percent | AtLeast(_) | Between(..) => {}
        }
    }
}
