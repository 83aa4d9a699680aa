//! The checks that the controller makes on each generated Application.

use serde_json::Value;

use super::scope::Scope;
use crate::argocd::{Destination, IN_CLUSTER_NAME, IN_CLUSTER_SERVER};
use crate::error::{Error, Result};
use crate::manifest::{Resource, names};
use crate::wording::some_of;

#[derive(Clone, Debug, PartialEq)]
pub struct InvalidApp {
    pub name: String,
    /// Names the app.
    pub error: Error,
}

/// Splits apps that are in name order into the valid ones and the rest.
pub fn partition(scope: &Scope, apps: &[Resource]) -> (Vec<Resource>, Vec<InvalidApp>) {
    let (mut valid, mut invalid) = (Vec::new(), Vec::new());
    for namesakes in apps.chunk_by(|a, b| a.name() == b.name()) {
        let app = &namesakes[0];
        match check(scope, app, namesakes.len()) {
            Ok(()) => valid.push(app.clone()),
            Err(error) => invalid.push(InvalidApp {
                name: app.name().to_owned(),
                error: error.context(format!(
                    "the generated Application {:?} is invalid",
                    app.name()
                )),
            }),
        }
    }
    let refused: Vec<_> = valid.iter().filter_map(refused_metadata).collect();
    if !refused.is_empty() {
        scope
            .warnings
            .warn(format!("the API server will refuse {}", some_of(&refused)));
    }
    (valid, invalid)
}

fn check(scope: &Scope, app: &Resource, copies: usize) -> Result<()> {
    if app.name().is_empty() {
        return Err(Error::new("it has no name").with_hint("set template.metadata.name"));
    }
    if copies > 1 {
        return Err(
            Error::new(format!("duplicate name: the set yields it {copies} times"))
                .with_hint("put a parameter that tells them apart into template.metadata.name"),
        );
    }
    let spec = &app.value()["spec"];
    check_project(scope, spec["project"].as_str().unwrap_or_default())?;
    check_destination(scope, &spec["destination"])
}

pub fn check_project(scope: &Scope, project: &str) -> Result<()> {
    if project.is_empty() {
        return Err(
            Error::new("the template names no project").with_hint("set template.spec.project")
        );
    }
    if scope.world.lacks_project(project) {
        return Err(
            Error::new(format!("the project {project:?} does not exist"))
                .with_hint("correct template.spec.project, or create the AppProject"),
        );
    }
    Ok(())
}

fn check_destination(scope: &Scope, destination: &Value) -> Result<()> {
    let field = |key: &str| destination[key].as_str().unwrap_or_default().to_owned();
    let destination = Destination {
        server: field("server"),
        name: field("name"),
        namespace: String::new(),
    };
    if let Some(problem) = destination.problem() {
        return Err(Error::new(problem).with_hint("give exactly one of the two"));
    }
    let world = scope.world;
    // Reading the clusters takes a right that many users lack, and most apps stay at home.
    let is_home = destination.server == IN_CLUSTER_SERVER && world.settings().in_cluster_enabled();
    if is_home || !world.has_every_cluster() {
        return Ok(());
    }
    match world.clusters() {
        Ok(clusters) => return clusters.find(&destination).map(drop),
        Err(_) if destination.name == IN_CLUSTER_NAME => {}
        Err(error) => scope.warnings.warn(format!(
            "its destinations are assumed to be registered: {error}"
        )),
    }
    Ok(())
}

/// The controller does not check names and labels, but it cannot write an app with bad ones.
fn refused_metadata(app: &Resource) -> Option<String> {
    if !names::is_object_name(app.name()) {
        return Some(format!("the name {:?}", app.name()));
    }
    let (key, _) = app.labels()?.iter().find(|(key, value)| {
        !names::is_label_key(key) || !value.as_str().is_some_and(names::is_label_value)
    })?;
    Some(format!("the label {key:?} of {}", app.name()))
}
