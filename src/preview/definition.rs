//! Who says what an Application or ApplicationSet is, and which of them each side listens to.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::argocd;
use crate::error::Error;
use crate::manifest::Resource;
use crate::report::{AppId, AppKind};
use crate::side::Pair;

#[derive(Clone, Debug, PartialEq)]
pub enum Definer {
    Cluster,
    /// A file that is taken as applied by hand.
    File(String),
    Parent(AppId),
}

/// One definer's manifest of a node on each side; `None` where it has none.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub definer: Definer,
    pub manifests: Pair<Option<Resource>>,
    /// The definer failed on the base side, so the missing manifest there does not mean "new".
    pub base_unknown: bool,
    /// The definer is new to the node, so its base manifest is the cluster's.
    pub is_adopted: bool,
    /// The definer deploys it to another cluster, where a name may mean another app.
    pub is_abroad: bool,
    /// The cluster's copy beside a file that may replace it. Only what it reads can select it.
    pub is_fallback: bool,
    /// Why the target's copy cannot be read.
    pub problem: Option<Error>,
}

impl Definition {
    pub fn new(definer: Definer, manifests: Pair<Option<Resource>>) -> Self {
        Self {
            definer,
            manifests,
            base_unknown: false,
            is_adopted: false,
            is_abroad: false,
            is_fallback: false,
            problem: None,
        }
    }

    /// The nodes among one definer's resources, each paired with itself on the other side.
    pub fn all_in(definer: &Definer, resources: Pair<&[Resource]>) -> BTreeMap<AppId, Self> {
        let nodes = |resources: &[Resource]| -> Vec<(AppId, Resource)> {
            let with_id = |resource: &Resource| Some((node_id(resource)?, resource.clone()));
            resources.iter().filter_map(with_id).collect()
        };
        let mut manifests = BTreeMap::<AppId, Pair<Option<Resource>>>::new();
        for (id, manifest) in nodes(resources.base) {
            manifests.entry(id).or_default().base = Some(manifest);
        }
        for (id, manifest) in nodes(resources.target) {
            manifests.entry(id).or_default().target = Some(manifest);
        }
        let define = |(id, manifests)| (id, Self::new(definer.clone(), manifests));
        manifests.into_iter().map(define).collect()
    }

    pub fn file(&self) -> Option<&str> {
        match &self.definer {
            Definer::File(path) => Some(path),
            Definer::Cluster | Definer::Parent(_) => None,
        }
    }

    pub fn specs(&self) -> Pair<Option<&Value>> {
        Pair::from_fn(|side| {
            self.manifests[side]
                .as_ref()
                .map(|manifest| &manifest.value()["spec"])
        })
    }

    /// Whether the change edits the node. A parent's own diff shows a child's metadata.
    pub fn is_edited(&self) -> bool {
        match self.definer {
            Definer::File(_) => {
                self.problem.is_some() || self.manifests.base != self.manifests.target
            }
            Definer::Cluster | Definer::Parent(_) => self.specs().base != self.specs().target,
        }
    }

    /// Whether both deploy the same folders to the same place, whatever their other options.
    pub fn resembles(&self, other: &Self) -> bool {
        let outline = |spec: &Value| {
            let paths = sources(spec)
                .iter()
                .map(|source| source["path"].as_str().unwrap_or_default());
            let paths: Vec<_> = paths
                .map(|path| path.trim_matches(['.', '/']).to_owned())
                .collect();
            (paths, spec["destination"]["namespace"].clone())
        };
        let outlines = |definition: &Self| -> Vec<_> {
            definition
                .specs()
                .iter()
                .flatten()
                .map(|spec| outline(spec))
                .collect()
        };
        let theirs = outlines(other);
        outlines(self)
            .iter()
            .any(|outline| theirs.contains(outline))
    }

    /// Whether a side names the same folders and value files as `manifest` does.
    pub fn reads_like(&self, manifest: &Resource) -> bool {
        fn named_files(spec: &Value) -> Vec<[&Value; 2]> {
            let sources = sources(spec).iter();
            sources
                .map(|source| [&source["path"], &source["helm"]["valueFiles"]])
                .collect()
        }
        let theirs = named_files(&manifest.value()["spec"]);
        let specs = self.specs();
        specs
            .iter()
            .flatten()
            .any(|spec| named_files(spec) == theirs)
    }
}

fn sources(spec: &Value) -> &[Value] {
    spec["sources"]
        .as_array()
        .map_or(std::slice::from_ref(&spec["source"]), Vec::as_slice)
}

/// The identity of a resource that yields resources itself.
pub fn node_id(resource: &Resource) -> Option<AppId> {
    let kind = node_kind(resource.group(), resource.kind())?;
    (!resource.name().is_empty()).then(|| AppId {
        kind,
        namespace: resource.namespace().to_owned(),
        name: resource.name().to_owned(),
    })
}

pub fn node_kind(group: &str, kind: &str) -> Option<AppKind> {
    match (group, kind) {
        (argocd::GROUP, "Application") => Some(AppKind::Application),
        (argocd::GROUP, "ApplicationSet") => Some(AppKind::ApplicationSet),
        _ => None,
    }
}

/// Reduces the definitions of one node to those that need a preview each, keeping their order.
///
/// One that a definer drops and another gains is a move. Several stay when they really differ,
/// as in a repository for many clusters, since choosing one could hide a change to the others.
pub fn distinct(definitions: Vec<Definition>) -> Vec<Definition> {
    let (mut kept, mut dropped, mut gained) = (Vec::new(), Vec::new(), Vec::new());
    for definition in definitions {
        let group: &mut Vec<Definition> = match &definition.manifests {
            Pair { base: None, .. } => &mut gained,
            Pair { target: None, .. } => &mut dropped,
            _ => &mut kept,
        };
        let repeats = |known: &Definition| {
            known.specs() == definition.specs() && (known.is_edited() || !definition.is_edited())
        };
        if !group.iter().any(repeats) {
            group.push(definition);
        }
    }
    dropped.retain(|one| {
        !kept
            .iter()
            .any(|other| other.specs().base == one.specs().base)
    });
    gained.retain(|one| {
        !kept
            .iter()
            .any(|other| other.specs().target == one.specs().target)
    });
    let mut dropped = dropped.into_iter();
    for mut definition in gained {
        definition.manifests.base = dropped.next().and_then(|moved| moved.manifests.base);
        kept.push(definition);
    }
    kept.extend(dropped);
    kept
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn defined(file: &str, base: Option<&str>, target: Option<&str>) -> Definition {
        let manifest = |path: &str| Resource::new(json!({"spec": {"source": {"path": path}}}));
        let manifests = Pair {
            base: base.map(manifest),
            target: target.map(manifest),
        };
        Definition::new(Definer::File(file.to_owned()), manifests)
    }

    #[test]
    fn a_node_that_changes_its_definer_has_moved() {
        let moved = distinct(vec![
            defined("old", Some("a"), None),
            defined("new", None, Some("b")),
        ]);
        assert_eq!(moved, [defined("new", Some("a"), Some("b"))]);
    }

    #[test]
    fn a_node_that_another_definer_still_has_is_not_removed() {
        let kept = defined("two", Some("a"), Some("a"));
        assert_eq!(
            distinct(vec![defined("one", Some("a"), None), kept.clone()]),
            [kept]
        );
    }

    #[test]
    fn only_definitions_that_differ_are_each_kept() {
        let prod = defined("prod", Some("a"), Some("a"));
        let copy = defined("copy", Some("a"), Some("a"));
        let staging = defined("staging", Some("b"), Some("b"));
        assert_eq!(
            distinct(vec![prod.clone(), copy, staging.clone()]),
            [prod, staging]
        );
    }
}
