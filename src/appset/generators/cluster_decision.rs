//! The cluster decision resource generator: clusters named in the status of some other resource.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::clusters;
use super::values::{Values, insert_strings};
use crate::appset::params::{self, Params};
use crate::appset::scope::Scope;
use crate::appset::selector;
use crate::argocd::{LabelSelector, decode};
use crate::error::{Error, Result};
use crate::manifest::Resource;
use crate::template::Value;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    config_map_ref: String,
    name: String,
    label_selector: LabelSelector,
    values: Values,
}

pub fn generate(scope: &Scope, written: &Json) -> Result<Vec<Params>> {
    let spec: Spec = decode(written, "")?;
    if !spec.name.is_empty() && written["labelSelector"]["matchLabels"] == json!({}) {
        return Err(Error::new(
            "Argo CD refuses a name beside empty matchLabels, and in a matrix's second generator",
        )
        .with_hint("make it the first generator, or choose the resource by its labels"));
    }
    if spec.name.is_empty() == spec.label_selector.is_empty() {
        return Err(Error::new("it needs either a name or a labelSelector")
            .with_hint("give exactly one of the two"));
    }
    selector::check_for_labels(&spec.label_selector)?;
    let config = scope
        .world
        .remote()
        .config_map(&scope.world.settings().namespace, &spec.config_map_ref)?;
    let setting = |key: &str| {
        config
            .get(key)
            .map(String::as_str)
            .filter(|value| !value.is_empty())
    };
    let resources = deciding_resources(scope, &spec, setting("apiVersion"), setting("kind"))?;
    let Some(match_key) = setting("matchKey") else {
        scope.warnings.warn(format!(
            "the ConfigMap {} has no matchKey, so no cluster is chosen",
            spec.config_map_ref
        ));
        return Ok(Vec::new());
    };
    let clusters = clusters::registered(scope)?;
    let mut sets = Vec::new();
    for resource in &resources {
        for decision in decisions(resource, setting("statusListKey").unwrap_or("clusters"))? {
            let wanted = decision.get(match_key).map(as_text);
            let Some(cluster) = clusters
                .iter()
                .find(|cluster| Some(&cluster.name) == wanted.as_ref())
            else {
                continue;
            };
            let params =
                params::of_strings([("name", cluster.name.as_str()), ("server", &cluster.server)]);
            for (key, value) in decision.as_object().into_iter().flatten() {
                params.insert(key.as_str(), as_text(value).into());
            }
            // Unlike those of other generators, these are not templates.
            insert_strings(scope, &params, "values", &spec.values);
            sets.push(params);
        }
    }
    Ok(sets)
}

/// Filling in a matrix's second child gives each decision generator in it empty `matchLabels`.
pub fn add_empty_selectors(entry: &mut Json) {
    for (key, spec) in entry.as_object_mut().into_iter().flatten() {
        let Some(spec) = spec.as_object_mut() else {
            continue;
        };
        if key == "clusterDecisionResource" {
            spec.entry("labelSelector")
                .or_insert(json!({"matchLabels": {}}));
        } else if let Some(Json::Array(children)) = spec.get_mut("generators") {
            children.iter_mut().for_each(add_empty_selectors);
        }
    }
}

fn deciding_resources(
    scope: &Scope,
    spec: &Spec,
    api_version: Option<&str>,
    plural: Option<&str>,
) -> Result<Vec<Resource>> {
    let Some((api_version, plural)) = api_version.filter(|it| it.contains('/')).zip(plural) else {
        let name = &spec.config_map_ref;
        return Err(Error::new(format!(
            "the ConfigMap {name} needs a kind, and an apiVersion with a group"
        ))
        .with_hint("`kind` is the plural name, as in `placementdecisions`"));
    };
    let namespace = &scope.world.settings().namespace;
    let mut resources = scope.world.remote().list(namespace, api_version, plural)?;
    resources.retain(|resource| match spec.name.as_str() {
        "" => spec.label_selector.matches(|key| resource.label(key)),
        name => resource.name() == name,
    });
    if resources.is_empty() {
        return Err(
            Error::new(format!("none of the {plural} in {namespace} matches"))
                .with_hint("check the generator's name or labelSelector"),
        );
    }
    Ok(resources)
}

/// A resource that has no status yet has decided nothing.
fn decisions<'a>(resource: &'a Resource, list_key: &str) -> Result<&'a [Json]> {
    let status = &resource.value()["status"];
    if status.as_object().is_none_or(|fields| fields.is_empty()) {
        return Ok(&[]);
    }
    let list = status[list_key]
        .as_array()
        .filter(|items| items.iter().all(Json::is_object));
    list.map(Vec::as_slice).ok_or_else(|| {
        Error::new(format!(
            "status.{list_key} of {} is not a list of objects",
            resource.name()
        ))
        .with_hint("check statusListKey in the ConfigMap")
    })
}

/// Kubernetes objects keep their integers, which therefore never print with an exponent.
fn as_text(value: &Json) -> String {
    match value.as_i64() {
        Some(integer) => integer.to_string(),
        None => Value::from_json(value).to_string(),
    }
}
