//! One run of a set's generators and template.

use std::collections::BTreeSet;

use serde_json::Value;

use super::budget::{self, Budget};
use super::generators::Generator;
use super::render::Renderer;
use super::scope::{Scope, World};
use super::set::ApplicationSet;
use super::template;
use super::validate::{self, InvalidApp};
use super::warnings::Warnings;
use crate::error::{Context, Error, Result};
use crate::manifest::Resource;
use crate::report::Warning;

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
        warnings: Warnings::default(),
    };
    let mut apps = Vec::new();
    for (index, entry) in set.spec.generators.iter().enumerate() {
        add_apps(&scope, &format!("generators[{index}]"), entry, &mut apps)?;
    }
    apps.sort_by(|a, b| a.name().cmp(b.name()));
    let (apps, invalid) = validate::partition(&scope, &apps);
    Ok(Expansion {
        apps,
        invalid,
        warnings: scope.warnings.all(),
        varying_function: scope.renderer.varying_function(),
    })
}

fn add_apps(scope: &Scope, place: &str, entry: &Value, apps: &mut Vec<Resource>) -> Result<()> {
    let generators = Generator::all_in(entry);
    if generators.is_empty() {
        scope
            .warnings
            .warn(format!("{place} is of no known type, so it yields nothing"));
    }
    for generator in generators {
        let place = format!("{place}.{}", generator.key);
        let spec = &entry[generator.key];
        let missing = template::missing_fields(&spec["template"]);
        if !missing.is_empty() {
            scope.warnings.warn(format!(
                "the API server will refuse it: {place}.template lacks {} (empty values will do)",
                missing.join(", ")
            ));
        }
        let sets = generator
            .run(scope, spec, &entry["selector"])
            .context(&place)?;
        budget::check_count(apps.len() + sets.len())?;
        apps.extend(template::instantiate(scope, &spec["template"], &sets).context(&place)?);
    }
    Ok(())
}
