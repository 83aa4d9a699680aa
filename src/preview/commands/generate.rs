//! The Applications that a set yields on the target side, before any of them exists.

use std::cell::LazyCell;
use std::fs;
use std::path::Path;

use super::render::{AppManifests, Manifests, masking};
use crate::appset::{self, ApplicationSet, Expansion};
use crate::control_plane::objects::in_namespace;
use crate::control_plane::{Overlay, Setup};
use crate::error::{Context, Error, Result};
use crate::manifest::{Resource, decode_text, parse_resources};
use crate::mask::Masked;
use crate::preview::catalog::{Change, Manifest};
use crate::preview::evaluate::application_set::{generation_findings, invalid_apps};
use crate::preview::evaluate::{Engine, SetWorld, settle};
use crate::preview::graph::Filter;
use crate::preview::report::starting_warnings;
use crate::preview::select::Goal;
use crate::report::{AppId, AppKind, Hides, Warning, WarningCode};
use crate::side::{Pair, Side};
use crate::spelling::nearest;

type Expanded = Vec<(AppId, Result<Expansion>)>;

/// Expands the sets in the file at `path`, or else the known sets that go by `name`.
pub fn generate(
    engine: &Engine,
    name: &str,
    path: &Path,
    show_secrets: bool,
) -> Result<Masked<Manifests>> {
    let expanded = match read_on_target(engine.change(), path).context(name)? {
        Some(content) => expand_file(engine, &content).context(name)?,
        None => expand_known(engine, name)?,
    };
    let (masking, mut warnings) = (
        masking(show_secrets).with_settings(engine.settings()),
        starting_warnings(engine),
    );
    // The sets were found, so no app that is out of sight matters.
    warnings.downgrade(|it| it.hides == Hides::Apps);
    let mut apps = Vec::new();
    for (id, expansion) in expanded {
        apps.push(match expansion {
            Err(error) => AppManifests::new(&id, &[], vec![error], &masking),
            Ok(expansion) => {
                let findings = generation_findings(&expansion).into_iter();
                warnings.add_about(
                    &id,
                    findings.map(|it| Warning::new(WarningCode::Generator, it.message)),
                );
                warnings.add_about(&id, expansion.warnings.iter().cloned());
                AppManifests::new(&id, &expansion.apps, invalid_apps(&expansion), &masking)
            }
        });
    }
    warnings.extend(engine.change().snapshot(Side::Target).warnings());
    warnings.extend(engine.tools.fetcher.warnings());
    let caveats = warnings.into_caveats(Hides::Apps);
    Ok(masking.masker().finish(Manifests { apps, caveats }))
}

/// A file in the repository is read as the target has it, and any other as it is.
fn read_on_target(change: &Change, path: &Path) -> Result<Option<Vec<u8>>> {
    let tree = change.snapshot(Side::Target);
    if let Some(inside) = change.path_in_repo(path)
        && tree
            .resolve(&inside)?
            .entry
            .is_some_and(|entry| entry.is_file())
    {
        return tree.read(&inside).map(Some);
    }
    // A folder often has the name of the set that deploys it.
    let is_file = path.exists() && !path.is_dir();
    Ok(is_file.then(|| fs::read(path)).transpose()?)
}

/// Projects and cluster Secrets in the same file count, as they would once it is applied.
fn expand_file(engine: &Engine, content: &[u8]) -> Result<Expanded> {
    let objects = parse_resources(&decode_text(content)?)?;
    let objects = Vec::from_iter(
        objects
            .iter()
            .map(|it| in_namespace(it, &engine.settings().namespace)),
    );
    let with_file = |setups: &Pair<Setup>| Pair {
        base: setups.base.clone(),
        target: setups.target.with(&Overlay::of(&objects)),
    };
    let unrendered = with_file(&engine.setup.sides);
    // Apps can add projects and clusters too, but finding those takes rendering.
    let rendered = LazyCell::new(|| with_file(&settle(engine, Goal::Select).setups));
    let mut expanded = Vec::new();
    for object in &objects {
        let Some(id) = AppId::of(object).filter(|id| id.kind == AppKind::ApplicationSet) else {
            continue;
        };
        let world = SetWorld::new(engine, &unrendered, Side::Target);
        let mut expansion = expand(object, &world);
        if world.relied_on_setup() {
            expansion = expand(object, &SetWorld::new(engine, &rendered, Side::Target));
        }
        expanded.push((id, expansion));
    }
    if expanded.is_empty() {
        return Err(Error::new("it holds no ApplicationSet with a name")
            .with_hint("for a set that a chart or a kustomization renders, give the set's name"));
    }
    Ok(expanded)
}

fn expand_known(engine: &Engine, name: &str) -> Result<Expanded> {
    let settled = settle(engine, Goal::Select);
    let plans = settled.outcomes.iter().map(|outcome| &outcome.plan);
    let sets = plans.filter(|plan| plan.id.kind == AppKind::ApplicationSet);
    let filter = Filter::new(&[name.to_owned()], None, &[]);
    let mut expanded = Vec::new();
    for plan in sets.clone().filter(|plan| filter.names(&plan.id)) {
        let expansion = match &plan.definition.manifests.target {
            Manifest::Defined(set) | Manifest::Adopted(set) => {
                expand(set, &SetWorld::new(engine, &settled.setups, Side::Target))
            }
            Manifest::Broken(error) => Err(error.clone()),
            Manifest::Absent | Manifest::Unknown => Err(Error::new("the change removes it")),
        };
        expanded.push((plan.id.clone(), expansion));
    }
    if expanded.is_empty() {
        let hint = match nearest(name, sets.map(|plan| plan.id.name.as_str())) {
            Some(known) => format!("did you mean `{known}`?"),
            None => "check the path; `affected --all` lists the known sets".to_owned(),
        };
        return Err(Error::new(format!(
            "`{name}` is neither a file nor a known ApplicationSet"
        ))
        .with_hint(hint));
    }
    Ok(expanded)
}

fn expand(set: &Resource, world: &SetWorld<'_>) -> Result<Expansion> {
    appset::expand(&ApplicationSet::parse(set)?, world)
}
