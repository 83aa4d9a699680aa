//! What projects inherit, and which repositories are scoped to them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::client::Client;
use crate::argocd::string_map;
use crate::error::Result;
use crate::manifest::Resource;
use crate::parallel;

/// Adds the global projects that the list lacks, and returns a `globalProjects` setting.
///
/// The API hides that setting's selectors, but names each project's global ones. So each set of
/// labels gets a selector that matches it alone.
pub fn add_globals(client: &Client, projects: &mut Vec<Resource>) -> Result<String> {
    let mut by_labels = BTreeMap::<_, Vec<String>>::new();
    for project in projects.iter() {
        let labels = string_map(&project.value()["metadata"]["labels"]);
        let names = by_labels.entry(labels).or_default();
        // Two, since a project does not inherit from itself.
        names.extend((names.len() < 2).then(|| project.name().to_owned()));
    }
    let keys = BTreeSet::from_iter(by_labels.keys().flat_map(BTreeMap::keys));
    let asked = by_labels.iter();
    let asked = Vec::from_iter(
        asked.flat_map(|(labels, names)| names.iter().map(move |it| (labels, it.as_str()))),
    );
    let replies = parallel::map(&asked, parallel::WAITING, |(_, name)| {
        client.objects("AppProject", &["v1", "projects", name, "globalprojects"])
    });
    let mut entries = Vec::new();
    for ((labels, _), globals) in asked.iter().zip(replies) {
        let absent = keys.iter().filter(|key| !labels.contains_key(**key));
        let absent =
            Value::from_iter(absent.map(|key| json!({"key": key, "operator": "DoesNotExist"})));
        for global in globals? {
            let selector = json!({"matchLabels": labels, "matchExpressions": absent});
            let entry = json!({"projectName": global.name(), "labelSelector": selector});
            entries.extend((!entries.contains(&entry)).then_some(entry));
            if projects.iter().all(|it| it.name() != global.name()) {
                projects.push(global);
            }
        }
    }
    Ok(Value::Array(entries).to_string())
}

/// The list of all repositories would make the server test each connection.
pub fn repositories(client: &Client, project: &str) -> Result<Vec<String>> {
    let details: Value = client.get(&["v1", "projects", project, "detailed"], &[])?;
    let scoped = details["repositories"].as_array().into_iter().flatten();
    Ok(scoped
        .filter_map(|it| Some(it["repo"].as_str()?.to_owned()))
        .collect())
}
