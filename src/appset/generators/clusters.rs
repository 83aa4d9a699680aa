//! The cluster generator.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use super::values::{Values, add_values, insert_strings};
use crate::appset::params::{self, Params};
use crate::appset::scope::Scope;
use crate::appset::{names, selector};
use crate::argocd::{
    Clusters, IN_CLUSTER_NAME, IN_CLUSTER_SERVER, LabelSelector, RegisteredCluster,
};
use crate::error::Result;
use crate::template::{Element, List, Value};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    selector: LabelSelector,
    values: Values,
    flat_list: bool,
}

pub fn generate(scope: &Scope, spec: Spec) -> Result<Vec<Params>> {
    selector::check_for_labels(&spec.selector)?;
    let clusters = registered(scope)?;
    let matching: BTreeMap<&str, &RegisteredCluster> = clusters
        .iter()
        .filter(|cluster| cluster.secret_name.is_some())
        .filter(|cluster| {
            spec.selector
                .matches(|key| cluster.labels.get(key).map(String::as_str))
        })
        .map(|cluster| (cluster.name.as_str(), cluster))
        .collect();
    let mut sets: Vec<_> = matching
        .values()
        .map(|cluster| with_metadata(scope, cluster))
        .collect();
    // The local cluster has no Secret unless someone made one, and so no labels to select it by.
    if spec.selector.is_empty()
        && matching
            .values()
            .all(|cluster| cluster.server != IN_CLUSTER_SERVER)
    {
        sets.push(identity(IN_CLUSTER_NAME, IN_CLUSTER_SERVER, ""));
    }
    add_values(scope, &spec.values, &sets)?;
    if !spec.flat_list {
        return Ok(sets);
    }
    let all = List::nil_if_empty(Element::Map, sets.into_iter().map(Value::Map).collect());
    Ok(vec![Params::new(Element::Any, [("clusters", all.into())])])
}

/// Argo CD's clusters, with a warning where nothing tells which they are.
pub fn registered(scope: &Scope) -> Result<Arc<Clusters>> {
    let clusters = scope.world.clusters()?;
    if !scope.world.has_every_cluster()
        && clusters.iter().all(|cluster| cluster.secret_name.is_none())
    {
        scope.warnings.may_lack_apps(
            "its cluster generator is a guess: with no cluster to ask and no cluster Secrets in \
             files, only in-cluster is assumed; name copies of the Secrets with --apps",
        );
    }
    Ok(clusters)
}

fn identity(name: &str, server: &str, project: &str) -> Params {
    params::of_strings([
        ("name", name),
        ("nameNormalized", &names::normalize(name)),
        ("server", server),
        ("project", project),
    ])
}

fn with_metadata(scope: &Scope, cluster: &RegisteredCluster) -> Params {
    let params = identity(&cluster.name, &cluster.server, &cluster.project);
    if scope.is_go() {
        let metadata = Params::default();
        insert_strings(scope, &metadata, "labels", &cluster.labels);
        insert_strings(scope, &metadata, "annotations", &cluster.annotations);
        params.insert("metadata", metadata.into());
    } else {
        insert_strings(scope, &params, "metadata.labels", &cluster.labels);
        insert_strings(scope, &params, "metadata.annotations", &cluster.annotations);
    }
    params
}
