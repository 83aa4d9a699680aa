mod refusals;
mod removals;

use serde_json::{Value, json};

use super::*;
use crate::argocd::{Capabilities, Clusters, Project, Settings};
use crate::diff;
use crate::manifest::{Resource, parse_resources, yaml};
use crate::report::AppId;
use crate::report::AppKind;

const PRUNES: &str = "spec: {syncPolicy: {automated: {prune: true}}}";
const CASCADES: &str =
    "metadata: {finalizers: [resources-finalizer.argocd.argoproj.io/background]}";
const CLAIM: &str =
    "---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: web}}\n";
const MAP: &str =
    "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: conf, namespace: web}}\n";
const WIDGET: &str = "---\n{apiVersion: a.io/v1, kind: Widget, metadata: {name: w, namespace: web}, spec: {size: 1}}\n";
const WIDGET_CRD: &str = "---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.a.io}
spec: {group: a.io, names: {kind: Widget}, versions: [{name: v1, served: true}]}
";
const DEPLOYMENT: &str = "---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: a}}
  template: {spec: {containers: [{name: web, image: 'web:1'}]}}
";

fn application(name: &str, patch: &str) -> Resource {
    let mut object = json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": {"name": name, "namespace": "argocd"},
        "spec": {
            "project": "team",
            "source": {"repoURL": "https://git.test/org/repo.git", "path": "."},
            "destination": {"name": "in-cluster", "namespace": "web"},
        },
    });
    if !patch.is_empty() {
        json_patch::merge(&mut object, &yaml::parse_first(patch).unwrap());
    }
    Resource::new(object)
}

fn manifest(object: &Resource) -> String {
    format!("---\n{}", yaml::to_string(object.value()))
}

fn annotated(manifest: &str, annotation: &str) -> String {
    manifest.replace(
        "metadata: {",
        &format!("metadata: {{annotations: {{{annotation}}}, "),
    )
}

fn with_options(manifest: &str, options: &str) -> String {
    annotated(
        manifest,
        &format!("argocd.argoproj.io/sync-options: '{options}'"),
    )
}

struct Node {
    id: AppId,
    parent: Option<AppId>,
    sides: [Option<(Resource, Vec<Resource>)>; 2],
}

#[derive(Default)]
struct Change {
    nodes: Vec<Node>,
    listed: Vec<(Resource, Vec<ResourceId>)>,
    project: Option<Value>,
    scoped_repositories: Vec<String>,
    hides_repositories: bool,
    served: Capabilities,
}

impl Change {
    /// An app that exists on both sides with one spec.
    fn edit(self, name: &str, patch: &str, old: &str, new: &str) -> Self {
        let object = application(name, patch);
        self.node(Some((&object, old)), Some((&object, new)))
    }

    /// The node's parent is the earlier one that renders it.
    fn node(mut self, base: Option<(&Resource, &str)>, target: Option<(&Resource, &str)>) -> Self {
        let (object, _) = base.or(target).unwrap();
        let kind = if object.kind() == "Application" {
            AppKind::Application
        } else {
            AppKind::ApplicationSet
        };
        let renders_it = |node: &&Node| {
            node.sides
                .iter()
                .flatten()
                .any(|(_, resources)| resources.contains(object))
        };
        self.nodes.push(Node {
            id: AppId {
                kind,
                namespace: "argocd".into(),
                name: object.name().into(),
            },
            parent: self
                .nodes
                .iter()
                .find(renders_it)
                .map(|node| node.id.clone()),
            sides: [base, target].map(|side| {
                side.map(|(object, text)| (object.clone(), parse_resources(text).unwrap()))
            }),
        });
        self
    }

    /// Each finding as `app code: message`.
    fn findings(&self) -> Vec<String> {
        let settings = Settings {
            namespace: "argocd".into(),
            ..Settings::default()
        };
        let clusters = Clusters::new([], &settings);
        let project = match &self.project {
            Some(spec) => Project::new(&Resource::new(
                json!({"metadata": {"name": "team"}, "spec": spec}),
            )),
            None => Project::unknown("team"),
        };
        let comparisons = Vec::from_iter(self.nodes.iter().map(|node| {
            let [old, new] = node
                .sides
                .each_ref()
                .map(|side| side.as_ref().map_or(&[][..], |side| &side.1));
            diff::compare(old, new, &diff::Options::default())
        }));
        let subjects = Vec::from_iter(self.nodes.iter().zip(&comparisons).map(
            |(node, comparison)| {
                let [base, target] = node.sides.each_ref().map(|side| {
                    side.as_ref().map(|(object, resources)| State {
                        object,
                        resources: Some(resources),
                        served: Some(&self.served),
                        release: self.served.release(),
                        guesses_apis: false,
                        project: Some(&project),
                        clusters: &clusters,
                    })
                });
                Subject {
                    id: &node.id,
                    parent: node.parent.as_ref(),
                    base,
                    target,
                    comparison,
                    marked_definitions: Vec::new(),
                }
            },
        ));
        let surroundings = Surroundings {
            settings: &settings,
            jq: &crate::jq::InProcess,
            listed: self
                .listed
                .iter()
                .map(|(object, resources)| Listed { object, resources })
                .collect(),
            project_repositories: &|_| {
                (!self.hides_repositories).then(|| self.scoped_repositories.clone())
            },
        };
        let per_app = self.nodes.iter().zip(assess(&subjects, &surroundings));
        let lines = per_app.flat_map(|(node, assessment)| {
            assessment.findings.into_iter().map(|finding| {
                format!(
                    "{} {}: {}",
                    node.id.name,
                    finding.code.as_str(),
                    finding.message
                )
            })
        });
        lines.collect()
    }

    fn codes(&self) -> Vec<String> {
        let findings = self.findings();
        findings
            .iter()
            .map(|line| line.split(':').next().unwrap().to_owned())
            .collect()
    }

    #[track_caller]
    fn assert_says(&self, part: &str) {
        let findings = self.findings();
        assert!(
            findings.iter().any(|line| line.contains(part)),
            "no {part:?} in {findings:#?}"
        );
    }
}

fn edit(patch: &str, old: &str, new: &str) -> Change {
    Change::default().edit("web", patch, old, new)
}

/// A root with `root_patch` stops rendering `child`, which held `resources`.
fn remove(root_patch: &str, child: &Resource, resources: &str) -> Change {
    let root = Change::default().edit("root", root_patch, &(manifest(child) + MAP), MAP);
    root.node(Some((child, resources)), None)
}
