//! A child Application is a resource like any other: its spec is what its parent's sync leaves.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::between::Rendered;
use super::ignoring::{Existing, Ignoring};
use super::model::{options_for, sync};
use super::schema::Type;
use super::stored::Stored;
use crate::argocd::{Application, GROUP, sync_options};
use crate::manifest::{Resource, ResourceId};
use crate::side::Pair;

/// A parent on one side. `ignoring` is `None` if its rules cannot be read.
#[derive(Clone, Copy)]
pub struct Parent<'a> {
    pub rendered: Rendered<'a>,
    pub ignoring: Option<Ignoring<'a>>,
}

/// Finds children in the cluster.
pub struct LiveChildren<'a> {
    pub spec: &'a dyn Fn(&Resource) -> Option<&'a Value>,
    /// With its managed fields, which cost more to read.
    pub whole: &'a dyn Fn(&Resource) -> Option<Resource>,
}

/// Each side's resources, in which the Applications and ApplicationSets have the specs that the
/// cluster holds once the base, and then the target, has been synced.
pub fn children(parent: Pair<Option<Parent>>, live: &LiveChildren) -> Pair<Vec<Resource>> {
    let resources = parent.map(|it| it.map_or(&[][..], |it| it.rendered.resources));
    let mut manifests = resources.map(nodes);
    let unsettled = unsettled(&manifests, live);
    manifests.base.retain(|(id, _)| unsettled.contains(id));
    manifests.target.retain(|(id, _)| unsettled.contains(id));
    let read = |(id, it): &Node| Some((id.clone(), Stored::read((live.whole)(it)?.value(), ty())));
    let mut cluster: HashMap<_, _> = manifests.iter().flatten().filter_map(read).collect();

    // What the rules ignore has started no sync so far, so it is as the cluster has it.
    let base = sync_all(parent.base, &manifests.base, &mut cluster, |_, _| true);
    let base = replaced(resources.base, base);
    if resources.base == resources.target {
        return Pair::both(base);
    }
    let earlier: HashMap<_, _> = manifests.base.iter().map(|(id, it)| (id, *it)).collect();
    let keeps_ignored = |app: &Application, (id, manifest): &Node| {
        let is_skipped = sync_options::app_has(app, "ApplyOutOfSyncOnly=true")
            && earlier.get(id) == Some(manifest);
        is_skipped || sync_options::app_has(app, "RespectIgnoreDifferences=true")
    };
    let target = sync_all(
        parent.target,
        &manifests.target,
        &mut cluster,
        keeps_ignored,
    );
    Pair {
        base,
        target: replaced(resources.target, target),
    }
}

/// The children that need the model. Most have one spec everywhere, which any sync leaves alone.
fn unsettled(manifests: &Pair<Vec<Node>>, live: &LiveChildren) -> HashSet<ResourceId> {
    let mut specs = HashMap::new();
    let mut unsettled = HashSet::new();
    for (id, manifest) in manifests.iter().flatten() {
        let spec = &manifest.value()["spec"];
        let known = specs
            .entry(id)
            .or_insert_with(|| (live.spec)(manifest).unwrap_or(spec));
        if *known != spec || has_null(spec) {
            unsettled.insert(id.clone());
        }
    }
    unsettled
}

fn has_null(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.values().any(has_null),
        Value::Array(items) => items.iter().any(has_null),
        _ => value.is_null(),
    }
}

fn replaced(resources: &[Resource], held: Vec<Resource>) -> Vec<Resource> {
    let mut held: HashMap<_, _> = held.into_iter().map(|it| (it.id(), it)).collect();
    let replace = |it: &Resource| held.remove(&it.id()).unwrap_or_else(|| it.clone());
    resources.iter().map(replace).collect()
}

type Node<'a> = (ResourceId, &'a Resource);

/// The cluster's CRD may be newer than any schema of ours, so nothing is pruned.
fn ty() -> Type<'static> {
    Type::schemaless_kind()
}

fn nodes(resources: &[Resource]) -> Vec<Node<'_>> {
    let is_node = |it: &&Resource| it.is(GROUP, "Application") || it.is(GROUP, "ApplicationSet");
    resources
        .iter()
        .filter(is_node)
        .map(|it| (it.id(), it))
        .collect()
}

fn sync_all(
    parent: Option<Parent>,
    nodes: &[Node],
    cluster: &mut HashMap<ResourceId, Stored>,
    keeps_ignored: impl Fn(&Application, &Node) -> bool,
) -> Vec<Resource> {
    let Some(Parent { rendered, ignoring }) = parent else {
        return Vec::new();
    };
    let kept = nodes
        .iter()
        .filter(|node| keeps_ignored(rendered.app, node));
    let kept = Vec::from_iter(kept.filter_map(|(id, manifest)| {
        Some(Existing {
            id,
            live: cluster.get(id)?,
            manifest: manifest.value(),
            ty: ty(),
        })
    }));
    // The parent's comparison warns of a rule that cannot be applied.
    let respected = ignoring.and_then(|it| it.with_live_values(&kept).ok());
    let respected = kept.iter().zip(respected.into_iter().flatten());
    let respected: HashMap<_, _> = respected
        .filter_map(|(kept, it)| Some((kept.id.clone(), it?.manifest)))
        .collect();

    let held = |(id, resource): &Node| {
        let (live, manifest) = (
            cluster.get(id),
            respected.get(id).unwrap_or(resource.value()),
        );
        let options = options_for(rendered.app, live, manifest, ty());
        let stored = sync(live, manifest, options, ty()).stored;
        let mut child = (*resource).clone();
        if stored.object["spec"] != child.value()["spec"] {
            child.value_mut()["spec"] = stored.object["spec"].clone();
        }
        cluster.insert(id.clone(), stored);
        child
    };
    nodes.iter().map(held).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::argocd::overrides::Overrides;
    use crate::diff::argocd_ignore::Rules;
    use crate::jq::InProcess;
    use crate::manifest::yaml;

    /// The child's spec on each side, given those of git's two sides and of the cluster.
    fn specs(option: &str, [base, target, live]: [&str; 3]) -> [Value; 2] {
        let application = |spec: Value| {
            let metadata = json!({"name": "web"});
            Resource::new(
                json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": metadata, "spec": spec}),
            )
        };
        let child = |spec: &str| application(yaml::parse_first(spec).unwrap());
        let ignored = json!([{"group": "*", "kind": "*", "jsonPointers": ["/spec/ignored"]}]);
        let app = application(
            json!({"syncPolicy": {"syncOptions": [option]}, "ignoreDifferences": ignored}),
        );
        let (app, overrides) = (Application::parse(&app).unwrap(), Overrides::default());
        let rules = &Rules::new(&app.spec.ignore_differences, &overrides);
        let resources = Pair { base, target }.map(|spec| [child(spec)]);
        let parent = Pair::from_fn(|side| {
            let rendered = Rendered {
                app: &app,
                resources: &resources[side],
            };
            let ignoring = Some(Ignoring {
                rules,
                jq: &InProcess,
            });
            Some(Parent { rendered, ignoring })
        });
        let live = (!live.is_empty()).then(|| child(live));
        let live = LiveChildren {
            spec: &|_| live.as_ref().map(|it| &it.value()["spec"]),
            whole: &|_| live.clone(),
        };
        let held = children(parent, &live);
        [held.base, held.target].map(|side| side[0].value()["spec"].clone())
    }

    #[test]
    fn what_others_set_survives_unless_the_child_is_replaced() {
        let sides = ["{a: 1, b: 1}", "{a: 2}", "{a: 1, b: 1, tag: 7}"];
        for option in ["", "ServerSideApply=true"] {
            assert_eq!(
                specs(option, sides),
                [json!({"a": 1, "b": 1, "tag": 7}), json!({"a": 2, "tag": 7})]
            );
        }
        assert_eq!(specs("Replace=true", sides)[1], json!({"a": 2}));
    }

    #[test]
    fn an_ignored_field_stays_until_a_sync_that_does_not_respect_it() {
        let ignored = |option, target| {
            let specs = specs(
                option,
                ["{a: 1, ignored: git}", target, "{a: 1, ignored: live}"],
            );
            specs.map(|spec| spec["ignored"].clone())
        };
        assert_eq!(ignored("", "{a: 1, ignored: git}"), ["live", "live"]);
        assert_eq!(ignored("", "{a: 2, ignored: git}"), ["live", "git"]);
        assert_eq!(
            ignored("RespectIgnoreDifferences=true", "{a: 2, ignored: new}"),
            ["live", "live"]
        );
    }

    #[test]
    fn only_a_server_side_apply_stores_a_null() {
        let sides = ["{a: 1}", "{a: 1, b: null}", ""];
        assert_eq!(specs("", sides)[1], json!({"a": 1}));
        assert_eq!(
            specs("ServerSideApply=true", sides)[1],
            json!({"a": 1, "b": null})
        );
    }
}
