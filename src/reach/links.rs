//! The table of the ways in which one resource names or selects another.

use serde_json::Value;

use super::objects::{self, at, text, words_at};
use crate::manifest::Resource;

/// One row of the table. Its paths are those of [`objects::at`].
#[derive(PartialEq)]
pub struct Link {
    pub holder: Holder,
    /// Leads from the holder to the reference.
    path: &'static str,
    to: To,
}

/// Where a link's path starts.
#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    Container,
    Volume,
    PodSpec,
    /// Resources of this group and these kinds.
    Kinds(&'static str, &'static [&'static str]),
}

#[derive(PartialEq)]
enum To {
    /// The kind, unless the reference gives its own; then the paths to the name, and to keys or ports.
    Object(&'static str, &'static str, &'static str),
    /// The path to the labels that pods must have, and to the names of their ports.
    Pods(&'static str, &'static str),
}

use Holder::{Container, Kinds, PodSpec, Volume};
use To::{Object, Pods};

const SERVICE: Holder = Kinds("", &["Service"]);
const INGRESS: Holder = Kinds("networking.k8s.io", &["Ingress"]);
const ROUTE: Holder = Kinds(
    "gateway.networking.k8s.io",
    &["HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"],
);
const BINDING: Holder = Kinds(
    "rbac.authorization.k8s.io",
    &["RoleBinding", "ClusterRoleBinding"],
);
const BUDGET: Holder = Kinds("policy", &["PodDisruptionBudget"]);
const HPA: Holder = Kinds("autoscaling", &["HorizontalPodAutoscaler"]);
const VPA: Holder = Kinds("autoscaling.k8s.io", &["VerticalPodAutoscaler"]);
const KEDA: Holder = Kinds("keda.sh", &["ScaledObject"]);
const ROLLOUT: Holder = Kinds("argoproj.io", &["Rollout"]);

#[rustfmt::skip]
static LINKS: &[Link] = &[
    link(Container, "envFrom.configMapRef",          Object("ConfigMap", "name", "")),
    link(Container, "envFrom.secretRef",             Object("Secret", "name", "")),
    link(Container, "env.valueFrom.configMapKeyRef", Object("ConfigMap", "name", "key")),
    link(Container, "env.valueFrom.secretKeyRef",    Object("Secret", "name", "key")),
    link(Volume,    "configMap",                     Object("ConfigMap", "name", "items.key")),
    link(Volume,    "secret",                        Object("Secret", "secretName", "items.key")),
    link(Volume,    "projected.sources.configMap",   Object("ConfigMap", "name", "items.key")),
    link(Volume,    "projected.sources.secret",      Object("Secret", "name", "items.key")),
    link(Volume,    "persistentVolumeClaim",         Object("PersistentVolumeClaim", "claimName", "")),
    link(PodSpec,   "imagePullSecrets",              Object("Secret", "name", "")),
    link(PodSpec,   "",                              Object("ServiceAccount", "serviceAccountName|serviceAccount", "")),
    link(SERVICE,   "spec",                          Pods("selector", "")),
    link(SERVICE,   "spec",                          Pods("selector", "ports.targetPort")),
    link(INGRESS,   "spec.defaultBackend.service",   Object("Service", "name", "port.number|name")),
    link(INGRESS,   "spec.rules.http.paths.backend.service", Object("Service", "name", "port.number|name")),
    link(ROUTE,     "spec.rules.backendRefs",        Object("Service", "name", "port")),
    link(ROUTE,     "spec.rules.filters.requestMirror.backendRef", Object("Service", "name", "port")),
    link(HPA,       "spec.scaleTargetRef",           Object("Deployment", "name", "")),
    link(VPA,       "spec.targetRef",                Object("Deployment", "name", "")),
    link(KEDA,      "spec.scaleTargetRef",           Object("Deployment", "name", "")),
    link(BUDGET,    "spec.selector",                 Pods("matchLabels", "")),
    link(BINDING,   "roleRef",                       Object("Role", "name", "")),
    link(BINDING,   "subjects",                      Object("ServiceAccount", "name", "")),
    link(ROLLOUT,   "spec.workloadRef",              Object("Deployment", "name", "")),
    link(ROLLOUT,   "spec.strategy.blueGreen",       Object("Service", "activeService", "")),
    link(ROLLOUT,   "spec.strategy.blueGreen",       Object("Service", "previewService", "")),
    link(ROLLOUT,   "spec.strategy.canary",          Object("Service", "stableService", "")),
    link(ROLLOUT,   "spec.strategy.canary",          Object("Service", "canaryService", "")),
];

/// Controllers add these to pods, so no template has them.
const RUNTIME_LABELS: [&str; 7] = [
    "statefulset.kubernetes.io/pod-name",
    "apps.kubernetes.io/pod-index",
    "controller-revision-hash",
    "pod-template-hash",
    "rollouts-pod-template-hash",
    "job-name",
    "batch.kubernetes.io/job-name",
];

const fn link(holder: Holder, path: &'static str, to: To) -> Link {
    Link { holder, path, to }
}

/// One link, as a resource has it.
pub struct Reference<'a> {
    pub link: &'static Link,
    /// The container, volume, pod spec or resource.
    pub holder: &'a Value,
    /// The reference as it is written.
    pub written: &'a Value,
    pub target: Target<'a>,
}

#[derive(Clone, PartialEq)]
pub struct Target<'a> {
    pub namespace: &'a str,
    pub object: Wanted<'a>,
    /// A key or a port.
    pub part: Option<String>,
}

#[derive(Clone, PartialEq)]
pub enum Wanted<'a> {
    Named {
        kind: &'a str,
        name: &'a str,
    },
    Pods {
        labels: Vec<(&'a str, &'a str)>,
        /// The whole selector, if it has `matchExpressions`.
        expressions: Option<&'a Value>,
    },
}

impl Reference<'_> {
    pub fn is_optional(&self) -> bool {
        self.written["optional"] == true
    }

    /// Whether one of `others` requires the same.
    pub fn is_among(&self, others: &[Reference]) -> bool {
        (others.iter()).any(|it| it.target == self.target && !it.is_optional())
    }

    pub fn is_from_pod(&self) -> bool {
        !matches!(self.link.holder, Kinds(..))
    }
}

/// Whether a resource of this kind can be at either end of a link.
pub fn takes_part(group: &str, kind: &str) -> bool {
    objects::is_nameable(group, kind)
        || objects::makes_secrets(kind)
        || LINKS.iter().any(|link| link.holder.is_kind(group, kind))
}

/// All references of a resource, one for each key or port.
pub fn of(resource: &Resource) -> Vec<Reference<'_>> {
    let (group, kind) = (resource.group(), resource.kind());
    let pod = objects::pod_template(resource).map(|it| &it["spec"]);
    let in_pod = |path| pod.map(|pod| at(pod, path)).unwrap_or_default();
    let (containers, mut volumes) = (in_pod("containers|initContainers"), in_pod("volumes"));
    // A StatefulSet's own claim replaces the volume of its name.
    let claimed = at(resource.value(), "spec.volumeClaimTemplates.metadata.name");
    volumes.retain(|volume| !claimed.contains(&&volume["name"]));
    let whole = [resource.value()];

    let mut references = Vec::new();
    for link in LINKS {
        let holders: &[&Value] = match link.holder {
            Container => &containers,
            Volume => &volumes,
            PodSpec => pod.as_slice(),
            kinds if kinds.is_kind(group, kind) => &whole,
            Kinds(..) => &[],
        };
        for &holder in holders {
            for written in at(holder, link.path) {
                let targets = link.to.targets(written, resource.namespace());
                references.extend(targets.into_iter().map(|target| Reference {
                    link,
                    holder,
                    written,
                    target,
                }));
            }
        }
    }
    references
}

impl Holder {
    fn is_kind(self, group: &str, kind: &str) -> bool {
        matches!(self, Kinds(own, kinds) if own == group && kinds.contains(&kind))
    }
}

impl To {
    fn targets<'a>(&self, written: &'a Value, namespace: &'a str) -> Vec<Target<'a>> {
        let (wanted, part_path) = match *self {
            Object(kind, name, parts) => (named(written, kind, name), parts),
            Pods(labels, ports) => (selected(written, labels), ports),
        };
        let Some(object) = wanted else {
            return Vec::new();
        };
        let namespace = match (&object, text(&written["namespace"])) {
            (Wanted::Named { kind, .. }, _) if *kind == "ClusterRole" => "",
            (_, "") => namespace,
            (_, other) => other,
        };
        let mut parts = match part_path {
            "" => vec![None],
            path => Vec::from_iter(words_at(written, path).into_iter().map(Some)),
        };
        match self {
            Object(..) if parts.is_empty() => parts.push(None),
            Object(..) => {}
            // A pod may listen on a number that it does not declare.
            Pods(..) => parts.retain(|it| it.as_ref().is_none_or(|it| it.parse::<u32>().is_err())),
        }
        let target = |part| Target {
            namespace,
            object: object.clone(),
            part,
        };
        parts.into_iter().map(target).collect()
    }
}

fn named<'a>(written: &'a Value, kind: &'static str, path: &str) -> Option<Wanted<'a>> {
    let mut names = at(written, path).into_iter().map(text);
    let name = names.find(|it| !it.is_empty())?;
    let kind = written["kind"].as_str().unwrap_or(kind);
    let in_version = || Some(written["apiVersion"].as_str()?.split_once('/')?.0);
    let is_known = match written["group"].as_str().or_else(in_version) {
        Some(group) => objects::is_nameable(group, kind),
        None => !matches!(kind, "User" | "Group"),
    };
    // Kubernetes makes that account in every namespace.
    (is_known && (kind, name) != ("ServiceAccount", "default"))
        .then_some(Wanted::Named { kind, name })
}

fn selected<'a>(written: &'a Value, path: &str) -> Option<Wanted<'a>> {
    let labels = written[path].as_object().into_iter().flatten();
    let mut labels = Vec::from_iter(labels.map(|(key, value)| (key.as_str(), text(value))));
    labels.retain(|(key, _)| !RUNTIME_LABELS.contains(key));
    labels.sort_unstable();
    let expressions = Some(written).filter(|it| !it["matchExpressions"][0].is_null());
    let selects = !labels.is_empty() || expressions.is_some();
    (selects && written["type"] != "ExternalName").then_some(Wanted::Pods {
        labels,
        expressions,
    })
}
