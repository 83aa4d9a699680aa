//! One run of a set's generators and template.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::budget::{self, Budget};
use super::generators::{self, Kind, Level};
use super::render::Renderer;
use super::validate::{self, InvalidApp};
use super::{ApplicationSet, Remote, template};
use crate::argocd::{Clusters, Settings};
use crate::error::{Context, Error, Result};
use crate::git::Snapshot;
use crate::manifest::Resource;
use crate::once::lock;
use crate::report::{Hides, Warning, WarningCode};

/// What a set sees on one side of the comparison.
pub trait World: Sync {
    fn settings(&self) -> &Settings;

    fn clusters(&self) -> Result<Arc<Clusters>>;

    /// Whether a cluster that [`Self::clusters`] lacks is unknown to Argo CD too.
    fn has_every_cluster(&self) -> bool;

    /// True only when it is certain.
    fn lacks_project(&self, name: &str) -> bool;

    /// A git repository's files, fetched with the credentials that `project` may use.
    fn checkout(&self, repo_url: &str, revision: &str, project: &str) -> Result<Snapshot>;

    fn remote(&self) -> &Remote;
}

#[derive(Clone)]
pub struct Expansion {
    /// In name order.
    pub apps: Vec<Resource>,
    /// The controller neither writes nor deletes these.
    pub invalid: Vec<InvalidApp>,
    pub warnings: BTreeSet<Warning>,
    /// A template function in use whose result is random or depends on the clock.
    pub varying_function: Option<&'static str>,
}

/// What all parts of one expansion share.
pub struct Scope<'a> {
    pub set: &'a ApplicationSet,
    pub world: &'a dyn World,
    pub renderer: Renderer<'a>,
    pub budget: &'a Budget,
    warnings: Mutex<BTreeSet<Warning>>,
}

impl Scope<'_> {
    pub fn warn(&self, warning: impl Into<String>) {
        lock(&self.warnings).insert(Warning::new(WarningCode::Generator, warning));
    }

    /// Says why Argo CD's set may yield apps that this expansion lacks.
    pub fn may_lack_apps(&self, cause: impl Into<String>) {
        lock(&self.warnings)
            .insert(Warning::new(WarningCode::Generator, cause).hiding(Hides::Apps));
    }

    pub fn is_go(&self) -> bool {
        self.set.spec.go_template
    }
}

/// As in the controller, a failure in any generator or template fails the whole set.
pub fn expand(set: &ApplicationSet, world: &dyn World) -> Result<Expansion> {
    if !set.object.value()["spec"]["generators"].is_array() || !set.spec.template.is_object() {
        return Err(
            Error::new("an ApplicationSet needs spec.generators and spec.template")
                .with_hint("check the spelling and the indentation of both"),
        );
    }
    let budget = Budget::new();
    let scope = Scope {
        set,
        world,
        renderer: Renderer::new(&set.spec, &budget)?,
        budget: &budget,
        warnings: Mutex::default(),
    };
    let mut apps = Vec::new();
    for (index, entry) in set.spec.generators.iter().enumerate() {
        add_apps(&scope, &format!("generators[{index}]"), entry, &mut apps)?;
    }
    apps.sort_by(|a, b| a.name().cmp(b.name()));
    let (apps, invalid) = validate::partition(&scope, &apps);
    let warnings = lock(&scope.warnings).clone();
    Ok(Expansion {
        apps,
        invalid,
        warnings,
        varying_function: scope.renderer.varying_function(),
    })
}

fn add_apps(scope: &Scope, place: &str, entry: &Value, apps: &mut Vec<Resource>) -> Result<()> {
    let kinds = Kind::all_in(entry);
    if kinds.is_empty() {
        scope.warn(format!("{place} is of no known type, so it yields nothing"));
    }
    for kind in kinds {
        let place = format!("{place}.{}", kind.key());
        let spec = &entry[kind.key()];
        let missing = template::missing_fields(&spec["template"]);
        if !missing.is_empty() {
            scope.warn(format!(
                "the API server will refuse it: {place}.template lacks {} (empty values will do)",
                missing.join(", ")
            ));
        }
        let sets =
            generators::run(scope, kind, spec, &entry["selector"], Level::Top).context(&place)?;
        budget::check_count(apps.len() + sets.len())?;
        apps.extend(template::instantiate(scope, &spec["template"], &sets).context(&place)?);
    }
    Ok(())
}
