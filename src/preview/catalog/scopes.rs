//! Which custom kinds are cluster-scoped, where no cluster can say: the CRDs in the repository do.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use serde_json::Value;

use super::change::Change;
use super::scan::{is_manifest_name, text_of};
use crate::cache::{Cache, Key};
use crate::git::Snapshot;
use crate::manifest::yaml;
use crate::parallel;
use crate::side::Pair;

/// By group and kind.
pub type Kinds = BTreeSet<(String, String)>;

pub struct Scopes {
    sides: Pair<Snapshot>,
    changed: Vec<String>,
    cache: Cache,
    cluster_scoped: OnceLock<Kinds>,
}

impl Scopes {
    /// Searches nothing until it is asked.
    pub fn new(change: &Change, cache: &Cache) -> Self {
        Self {
            sides: Pair::from_fn(|side| change.snapshot(side).clone()),
            changed: change.files.clone(),
            cache: cache.clone(),
            cluster_scoped: OnceLock::new(),
        }
    }

    pub fn is_cluster_scoped(&self, group: &str, kind: &str) -> bool {
        let known = self
            .cluster_scoped
            .get_or_init(|| &self.on_base() | &search(&self.sides.target, &self.changed));
        known.contains(&(group.to_owned(), kind.to_owned()))
    }

    fn on_base(&self) -> Kinds {
        let key = Key::builder("cluster-scoped")
            .add(self.sides.base.id())
            .finish();
        let known = self
            .cache
            .get(&key)
            .and_then(|it| serde_json::from_slice(&it).ok());
        known.unwrap_or_else(|| {
            let files = self.sides.base.walk("").unwrap_or_default().into_iter();
            let kinds = search(
                &self.sides.base,
                &Vec::from_iter(files.map(|(path, _)| path)),
            );
            self.cache
                .put(&key, &serde_json::to_vec(&kinds).unwrap_or_default());
            kinds
        })
    }
}

fn search(snapshot: &Snapshot, paths: &[String]) -> Kinds {
    let kinds_in = |path: &String| {
        let text = Some(path)
            .filter(|it| is_manifest_name(it))
            .and_then(|it| text_of(snapshot, it))
            .unwrap_or_default();
        let documents = text
            .split("\n---")
            .filter(|it| it.contains("CustomResourceDefinition") && it.contains("Cluster"));
        Vec::from_iter(documents.filter_map(|document| {
            // A chart's template is YAML again without its actions.
            let plain =
                || Vec::from_iter(document.lines().filter(|line| !line.contains("{{"))).join("\n");
            cluster_scoped_kind(
                &yaml::parse_first(document)
                    .or_else(|_| yaml::parse_first(&plain()))
                    .ok()?,
            )
        }))
    };
    parallel::map(paths, parallel::cpus(), kinds_in)
        .into_iter()
        .flatten()
        .collect()
}

pub fn cluster_scoped_kind(crd: &Value) -> Option<(String, String)> {
    let spec = Some(&crd["spec"])
        .filter(|spec| crd["kind"] == "CustomResourceDefinition" && spec["scope"] == "Cluster")?;
    Some((
        spec["group"].as_str()?.to_owned(),
        spec["names"]["kind"].as_str()?.to_owned(),
    ))
}
