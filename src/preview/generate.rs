//! The Applications that a set yields on the target side, before any of them exists.

use std::cell::LazyCell;
use std::fs;
use std::path::Path;

use super::app_files::{in_namespace, path_in_repo};
use super::application_set::{generation_findings, invalid_apps};
use super::definition::node_id;
use super::engine::{Engine, Goal};
use super::filter::Filter;
use super::manifests::AppManifests;
use super::registry::{self, Overlay, Registry};
use super::set_world::SetWorld;
use super::shown::without_repeats;
use crate::appset::{self, ApplicationSet, Expansion};
use crate::diff;
use crate::error::{Context, Error, Result};
use crate::manifest::{Resource, decode_text, parse_resources};
use crate::report::{AppId, AppKind};
use crate::side::Side;
use crate::spelling::nearest;

type Expanded = Vec<(AppId, Result<Expansion>)>;

impl Engine {
    /// Expands the sets in the file at `path`, or else the known sets that go by `name`.
    ///
    /// Returns the valid apps of each, an entry for every failure, and the warnings.
    pub fn generate(
        &self,
        name: &str,
        path: &Path,
        show_secrets: bool,
    ) -> Result<(Vec<AppManifests>, Vec<String>)> {
        let mut warnings = self.repo.warnings.clone();
        let expanded = match self.read_on_target(path).context(name)? {
            Some(content) => self.expand_file(&content).context(name)?,
            None => self.expand_known(name)?,
        };
        let masking = diff::Options {
            show_secrets,
            ..diff::Options::default()
        };
        let masking = masking.with_settings(&self.settings);
        let mut entries = Vec::new();
        for (id, expansion) in expanded {
            let mut add = |objects| {
                entries.push(AppManifests {
                    id: id.clone(),
                    objects,
                })
            };
            match expansion {
                Err(error) => add(Err(error)),
                Ok(expansion) => {
                    add(Ok(expansion
                        .apps
                        .iter()
                        .map(|app| diff::masked(app.value(), &masking))
                        .collect()));
                    invalid_apps(&expansion)
                        .into_iter()
                        .for_each(|error| add(Err(error)));
                    let findings = generation_findings(&expansion)
                        .into_iter()
                        .map(|it| it.message);
                    warnings.extend(
                        findings
                            .chain(expansion.warnings)
                            .map(|it| format!("{id}: {it}")),
                    );
                }
            }
        }
        warnings.extend(
            self.repo
                .snapshot(Side::Target)
                .warnings()
                .iter()
                .map(ToString::to_string),
        );
        Ok((entries, without_repeats(warnings)))
    }

    /// A file in the repository is read as the target has it, and any other as it is.
    fn read_on_target(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        let tree = self.repo.snapshot(Side::Target);
        if let Some(inside) = path_in_repo(&self.repo, path)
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
    fn expand_file(&self, content: &[u8]) -> Result<Expanded> {
        let objects = parse_resources(&decode_text(content)?)?;
        let objects: Vec<_> = objects
            .iter()
            .map(|it| in_namespace(it, &self.settings.namespace))
            .collect();
        let is_registered =
            |it: &&Resource| registry::is_project(it) || registry::is_cluster_secret(it);
        let registered = objects.iter().filter(is_registered);
        let overlay: Overlay = registered.map(|it| (it.id(), Some(it.clone()))).collect();
        let unrendered = self.unrendered_registry(Side::Target).with(&overlay);
        // Apps can add projects and clusters too, but finding those takes rendering.
        let rendered = LazyCell::new(|| self.settle(Goal::Select).registries.target.with(&overlay));
        let mut expanded = Vec::new();
        for object in &objects {
            let Some(id) = node_id(object).filter(|id| id.kind == AppKind::ApplicationSet) else {
                continue;
            };
            let world = SetWorld::new(self, &unrendered, Side::Target);
            let mut expansion = expand(object, &world);
            if world.relied_on_registry() {
                expansion = self.expand_on_target(object, &rendered);
            }
            expanded.push((id, expansion));
        }
        if expanded.is_empty() {
            return Err(
                Error::new("it holds no ApplicationSet with a name").with_hint(
                    "for a set that a chart or a kustomization renders, give the set's name",
                ),
            );
        }
        Ok(expanded)
    }

    fn expand_known(&self, name: &str) -> Result<Expanded> {
        let settled = self.settle(Goal::Select);
        let plans = settled.outcomes.iter().map(|outcome| &outcome.plan);
        let sets = plans.filter(|plan| plan.id.kind == AppKind::ApplicationSet);
        let filter = Filter::new(&[name.to_owned()], None, &[]);
        let mut expanded = Vec::new();
        for plan in sets.clone().filter(|plan| filter.names(&plan.id)) {
            let expansion = match (&plan.definition.problem, &plan.definition.manifests.target) {
                (Some(problem), _) => Err(problem.clone()),
                (None, Some(set)) => self.expand_on_target(set, &settled.registries.target),
                (None, None) => Err(Error::new("the change removes it")),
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

    fn expand_on_target(&self, set: &Resource, registry: &Registry) -> Result<Expansion> {
        expand(set, &SetWorld::new(self, registry, Side::Target))
    }
}

fn expand(set: &Resource, world: &SetWorld<'_>) -> Result<Expansion> {
    appset::expand(&ApplicationSet::parse(set)?, world)
}
