//! Sets expanded in a small fixed world, which `cases/world.yaml` describes.

mod cases;
mod controller;
mod limits;
mod reads;
mod validation;

use std::sync::Arc;

use serde_json::{Value, json};

use super::{ApplicationSet, Expansion, Remote, World, expand};
use crate::argocd::{Clusters, Settings, string_map};
use crate::error::Result;
use crate::fetch::{FetchOptions, Fetcher};
use crate::git::Snapshot;
use crate::manifest::{Resource, yaml};

struct TestWorld {
    settings: Settings,
    /// `None` where nothing tells which clusters there are.
    secrets: Option<Vec<Resource>>,
    files: Snapshot,
    remote: Remote,
}

impl TestWorld {
    fn new() -> Self {
        let world = parse(include_str!("cases/world.yaml"));
        let secrets = world["secrets"].as_array().unwrap().iter().cloned();
        let fetcher = Arc::new(Fetcher::new(FetchOptions::anonymous()));
        Self {
            settings: Settings::default(),
            secrets: Some(secrets.map(Resource::new).collect()),
            files: Snapshot::from_files(string_map(&world["files"])).unwrap(),
            remote: Remote::new(None, fetcher, std::iter::empty()),
        }
    }

    fn with_param(mut self, key: &str, value: &str) -> Self {
        self.settings
            .params
            .insert(key.to_owned(), value.to_owned());
        self
    }

    fn expand(&self, spec: &str) -> Result<Expansion> {
        expand(&set(&parse(spec)), self)
    }
}

impl World for TestWorld {
    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn clusters(&self) -> Result<Arc<Clusters>> {
        Ok(Arc::new(Clusters::new(
            self.secrets.iter().flatten(),
            &self.settings,
        )))
    }

    fn has_every_cluster(&self) -> bool {
        self.secrets.is_some()
    }

    fn lacks_project(&self, name: &str) -> bool {
        name != "default"
    }

    fn checkout(&self, _: &crate::argocd::Source, _: &str, _: bool) -> Result<Snapshot> {
        Ok(self.files.clone())
    }

    fn remote(&self) -> &Remote {
        &self.remote
    }
}

fn parse(text: &str) -> Value {
    yaml::parse_first(text).unwrap()
}

/// A set whose spec is `fields` over that of a plain one. `name` is the template's name.
fn set(fields: &Value) -> ApplicationSet {
    let mut spec = json!({
        "generators": [{"list": {"elements": [{"env": "dev"}]}}],
        "template": {
            "metadata": {"name": fields["name"].as_str().unwrap_or("app")},
            "spec": {"project": "default", "destination": {"server": "https://kubernetes.default.svc"}},
        },
    });
    overlay(&mut spec, fields);
    let object = json!({"metadata": {"name": "set", "namespace": "argocd"}, "spec": spec});
    ApplicationSet::parse(&Resource::new(object)).unwrap()
}

fn overlay(value: &mut Value, top: &Value) {
    match top.as_object().filter(|_| value.is_object()) {
        Some(fields) => fields
            .iter()
            .for_each(|(key, field)| overlay(&mut value[key], field)),
        None => *value = top.clone(),
    }
}

fn names(apps: &[Resource]) -> Vec<&str> {
    apps.iter().map(Resource::name).collect()
}

#[track_caller]
fn failure(result: Result<Expansion>) -> String {
    result.err().expect("it should fail").message
}
