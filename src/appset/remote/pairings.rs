//! What the cluster's own ApplicationSets already do, which a branch may therefore do too.

use serde_json::Value;
use url::Url;

use super::host::{Connection, Host};
use crate::argocd::{self, decode, repo_url};
use crate::manifest::Resource;

pub struct Pairings {
    pub providers: Vec<Pairing>,
    sets: Vec<Resource>,
}

/// A token, and the API that a set sends it to.
pub struct Pairing {
    pub namespace: String,
    pub host: Host,
    pub base: Url,
    pub connection: Connection,
}

impl Pairings {
    pub fn new<'a>(objects: impl Iterator<Item = &'a Resource>) -> Self {
        let sets = objects.filter(|object| object.is(argocd::GROUP, "ApplicationSet"));
        let sets = Vec::from_iter(sets.cloned());
        let mut providers = Vec::new();
        for set in &sets {
            let specs = specs_in(&set.value()["spec"]);
            providers.extend(specs.into_iter().filter_map(|generator| {
                let host = Host::named_in(generator).ok()?;
                let connection: Connection = decode(&generator[host.key()], "").ok()?;
                Some(Pairing {
                    namespace: set.namespace().to_owned(),
                    base: host.base_url(&connection.api).ok()?,
                    host,
                    connection,
                })
            }));
        }
        Self { providers, sets }
    }

    /// Whether a set names the repository, or has the same generators as `set`, which fill it in.
    pub fn reads(&self, set: &Resource, url: &str) -> bool {
        let wanted = Some(repo_url::normalize(url));
        let names_it = |spec: &Value| spec["repoURL"].as_str().map(repo_url::normalize) == wanted;
        self.sets.iter().any(|known| {
            let spec = &known.value()["spec"];
            spec["generators"] == set.value()["spec"]["generators"]
                || specs_in(spec).into_iter().any(names_it)
        })
    }
}

/// The spec of every generator below `parent`, at any depth.
fn specs_in(parent: &Value) -> Vec<&Value> {
    let entries = parent["generators"].as_array().into_iter().flatten();
    let specs = entries
        .filter_map(Value::as_object)
        .flat_map(|it| it.values());
    specs
        .flat_map(|spec| specs_in(spec).into_iter().chain([spec]))
        .collect()
}
