//! Evaluates several environments together, so that one's files are not taken for another's.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::control_plane::ListedApp;
use crate::error::{Error, Result};
use crate::git::paths::is_within;
use crate::parallel;
use crate::preview::catalog::{Definition, Manager};
use crate::preview::evaluate::{Engine, Settled, settle};
use crate::preview::select::Goal;
use crate::report::{AppId, Caveats, Hides, Revision, Warning, WarningCode, Warnings};
use crate::side::Pair;

/// Each has workers of its own, so more would only take memory.
const AT_ONCE: usize = 4;

/// The environments of a run, in the order of the config file.
pub struct Environments {
    pub engines: Vec<(String, Result<Engine>)>,
    /// The `apps` of all that the file has, also those that are not previewed.
    pub app_paths: Vec<PathBuf>,
    /// Those of the first environment.
    pub sides: Pair<Revision>,
}

impl Environments {
    /// The first fills the cache, or the others would all search and download the same at once.
    pub fn first_then_others<T: Sync, R: Send>(
        each: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        let (first, others) = each.split_at(each.len().min(1));
        let mut results = Vec::from_iter(first.iter().map(&work));
        results.extend(parallel::map(others, AT_ONCE, work));
        results
    }

    /// What `work` makes of each, which it is given by its position. One that fails costs no other.
    pub(super) fn map<T: Send>(
        &mut self,
        goal: Goal,
        work: impl Fn(usize, &Engine, &Settled) -> Result<T> + Sync,
    ) -> Result<Vec<(String, Result<T>)>> {
        let evaluate = |(_, engine): &(String, Result<Engine>)| {
            engine.as_ref().ok().map(|engine| settle(engine, goal))
        };
        let mut all = Self::first_then_others(&self.engines, evaluate);

        let rendered = Vec::from_iter(all.iter().map(|it| files(it, rendered_app_files)));
        let read_by = Vec::from_iter(all.iter().map(|it| files(it, read_files)));
        for (index, (_, engine)) in self.engines.iter_mut().enumerate() {
            let Ok(engine) = engine else { continue };
            let roots = Vec::from_iter(paths_in_repo(engine, &self.app_paths));
            let is_others = |path: &str| {
                let mut others = rendered.iter().enumerate().filter(|(it, _)| *it != index);
                roots.iter().any(|root| is_within(path, root))
                    || others.any(|(_, files)| files.contains(path))
            };
            let own = Vec::from_iter(paths_in_repo(engine, &engine.options.app_paths));
            // Nor are their settings and cluster Secrets applied here by hand.
            let had_setup = engine.setup.files.forget(|path| {
                let is_own =
                    read_by[index].contains(path) || own.iter().any(|it| is_within(path, it));
                !is_own && (is_others(path) || read_by.iter().any(|it| it.contains(path)))
            });
            let had_apps = forget_files(engine, |path| {
                !rendered[index].contains(path) && is_others(path)
            });
            if had_setup || had_apps {
                all[index] = Some(settle(engine, goal));
            }
        }
        let read = BTreeSet::from_iter(all.iter().flat_map(|it| files(it, read_files)));
        for settled in all.iter_mut().flatten() {
            settled.read_elsewhere = Some(read.clone());
        }
        self.check_filters(&all)?;

        let members = Vec::from_iter(self.engines.iter().zip(&all).enumerate());
        let results = parallel::map(&members, AT_ONCE, |(index, ((name, engine), settled))| {
            let result = match (engine, settled) {
                (Ok(engine), Some(settled)) => work(*index, engine, settled),
                (Err(error), _) => Err(error.clone()),
                (Ok(_), None) => unreachable!("every engine was evaluated"),
            };
            (name.clone(), result)
        });
        Ok(results)
    }

    /// An app that is named need only be in one of them, which may be one that was not reached.
    fn check_filters(&self, all: &[Option<Settled>]) -> Result<()> {
        if all.iter().any(Option::is_none) {
            return Ok(());
        }
        let plans = all
            .iter()
            .flatten()
            .flat_map(|it| &it.outcomes)
            .map(|it| &it.plan);
        let mut engines = self.engines.iter().flat_map(|(_, engine)| engine);
        engines.try_for_each(|it| it.options.filter.check(plans.clone()))
    }
}

fn files(settled: &Option<Settled>, of: fn(&Settled) -> Vec<&str>) -> BTreeSet<String> {
    settled.iter().flat_map(of).map(str::to_owned).collect()
}

fn rendered_app_files(settled: &Settled) -> Vec<&str> {
    let files = settled.outcomes.iter().flat_map(|it| &it.yields.files);
    files.map(String::as_str).collect()
}

fn read_files(settled: &Settled) -> Vec<&str> {
    let files = settled.outcomes.iter().flat_map(|it| it.known_files());
    files.collect()
}

fn paths_in_repo<'a>(
    engine: &'a Engine,
    paths: &'a [PathBuf],
) -> impl Iterator<Item = String> + 'a {
    paths
        .iter()
        .filter_map(|it| engine.change().path_in_repo(it))
}

/// Alone, an environment takes a changed file of apps that it does not render to be applied by
/// hand. This undoes that for the files of the others, and says whether there were any apps.
fn forget_files(engine: &mut Engine, is_others: impl Fn(&str) -> bool) -> bool {
    if engine.searched_repo() {
        return false;
    }
    let own = Vec::from_iter(paths_in_repo(engine, &engine.options.app_paths));
    let is_foreign = |path: &str| !own.iter().any(|it| is_within(path, it)) && is_others(path);
    let catalog = &mut engine.catalog;
    let listed = &catalog.listed;
    // Two environments can be two views of one cluster.
    let is_running = |id: &AppId, definition: &Definition| {
        let like = |it: &ListedApp| it.owner.is_none() && definition.reads_like(&it.object);
        listed.get(id).is_some_and(like)
    };
    let mut has_forgotten = false;
    catalog.in_files.retain(|id, definitions| {
        let known = definitions.len();
        definitions.retain(|it| {
            !matches!(&it.manager, Manager::File(path) if is_foreign(path)) || is_running(id, it)
        });
        has_forgotten |= definitions.len() < known;
        !definitions.is_empty()
    });
    catalog
        .warnings
        .retain(|it| !it.path.as_deref().is_some_and(is_foreign));
    has_forgotten
}

/// The caveats of all as one. An environment that failed is a gap.
pub(super) fn caveats<T>(results: &[(String, Result<T>)], of: impl Fn(&T) -> &Caveats) -> Caveats {
    let failure = |error: &Error| {
        let message = format!("could not be previewed: {}", error.message);
        let gap = Warning::new(WarningCode::EnvironmentFailed, message).hiding(Hides::Differences);
        let mut warnings = Warnings::default();
        warnings.extend([Warning {
            hint: error.hint.clone(),
            ..gap
        }]);
        warnings.into_caveats(Hides::Differences)
    };
    let each = results.iter().map(|(name, result)| {
        (
            name.as_str(),
            result.as_ref().map_or_else(failure, |it| of(it).clone()),
        )
    });
    Caveats::of_environments(each)
}
