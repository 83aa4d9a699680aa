//! `unread-file`: a changed file that looks meant for an app which does not read it.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::argocd::Application;
use crate::argocd::glob::Glob;
use crate::explain::is_near_miss;
use crate::git::paths;
use crate::manifest::well_known::KUSTOMIZATIONS;
use crate::manifest::yaml;
use crate::preview::catalog::{Change, Manager, sources};
use crate::preview::evaluate::{Outcome, Pass, Settled, replay};
use crate::preview::report::edited;
use crate::preview::select::{Reason, files};
use crate::report::{AppKind, Finding, FindingCode};
use crate::side::Side;
use crate::wording::some_of;

/// What is in these folders, or has one of these words in its name, is not meant to be deployed.
const ASIDES: [&str; 22] = [
    "archive", "archived", "bak", "ci", "disabled", "doc", "docs", "example", "examples",
    "fixtures", "hack", "manual", "old", "sample", "samples", "scripts", "template", "testdata",
    "tests", "tmpl", "tools", "unused",
];
/// A change of more files than this is a reorganisation, and only its first are looked at.
const MOST_FILES: usize = 500;

/// A changed file that exists on the target side.
struct File<'a> {
    label: &'a str,
    checkout: &'a Change,
    path: &'a str,
    is_new: bool,
}

/// The app that a file seems meant for, and what keeps it from being read.
type Slip<'a> = (&'a Outcome, String);

struct Finder<'a, 'p> {
    pass: Pass<'p>,
    settled: &'a Settled,
    /// The Applications that exist on the target side and that the filters let in.
    apps: Vec<&'a Outcome>,
}

pub fn findings<'a>(pass: Pass<'_>, settled: &'a Settled) -> Vec<(&'a Outcome, Finding)> {
    let change = pass.engine.change();
    let mut apps = Vec::from_iter(settled.outcomes.iter().filter(|it| {
        let definition = &it.plan.definition;
        it.id().kind == AppKind::Application
            && definition.manifests.target.object().is_some()
            && !definition.is_bootstrap()
    }));
    apps.sort_by_key(|it| (!it.plan.is_wanted, !it.is_selected()));
    let finder = Finder {
        pass,
        settled,
        apps,
    };
    let labels = change.all_files();
    let read = finder.read_files();
    let candidates = labels
        .iter()
        .filter(|it| files::could_be_manifest(it) || is_kustomization(it));
    let candidates = candidates
        .filter(|it| !read.contains(it.as_str()) || change.is_below_any(it, &["Chart.yaml"]));
    let candidates = candidates
        .take(MOST_FILES)
        .filter_map(|label| File::of(change, label));
    let (manifests, others): (Vec<_>, Vec<_>) = candidates.partition(File::holds_manifests);
    let manifests = Vec::from_iter(manifests.into_iter().filter(|it| !read.contains(it.label)));
    let mut slips = finder.unlisted(&manifests);
    for file in &manifests {
        if !slips.iter().any(|it| it.0 == file.label) {
            let slip = finder
                .out_of_directory(file)
                .or_else(|| finder.without_parent(file));
            slips.extend(slip.map(|it| (file.label, it)));
        }
    }
    slips.extend(finder.misnamed_values(&others));
    // A file that only another environment reads is where it belongs.
    if let Some(elsewhere) = &settled.read_elsewhere {
        let reasons = settled.outcomes.iter().flat_map(|it| &it.reasons);
        let here = BTreeSet::from_iter(reasons.map(Reason::summary));
        slips.retain(|(label, _)| here.contains(label) || !elsewhere.contains(*label));
    }
    together(slips)
}

/// One finding for all the files that have the same thing wrong.
fn together<'a>(mut slips: Vec<(&str, Slip<'a>)>) -> Vec<(&'a Outcome, Finding)> {
    slips.retain(|(_, (app, _))| app.plan.is_wanted);
    slips.sort_by(|one, other| (&one.1.1, one.0).cmp(&(&other.1.1, other.0)));
    let groups = slips.chunk_by(|one, other| one.1.1 == other.1.1);
    let finding = |group: &[(&str, Slip<'a>)]| {
        let (files, (app, why)) = (Vec::from_iter(group.iter().map(|it| it.0)), &group[0].1);
        let message = format!("nothing reads {}: {why}", some_of(&files));
        (*app, Finding::new(FindingCode::UnreadFile, message))
    };
    groups.map(finding).collect()
}

fn name_of(path: &str) -> &str {
    paths::components(path).next_back().unwrap_or_default()
}

fn is_kustomization(path: &str) -> bool {
    KUSTOMIZATIONS.contains(&name_of(path))
}

/// The folders that hold a path, the nearest first.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(paths::parent(path)), |it| {
        (!it.is_empty()).then(|| paths::parent(it))
    })
}

impl<'a> File<'a> {
    fn of(change: &'a Change, label: &'a str) -> Option<Self> {
        let (checkout, path) = change.locate(label);
        checkout
            .snapshot(Side::Target)
            .entry(path)
            .ok()?
            .filter(|it| it.is_file())?;
        (!path.split('/').any(|it| it == "templates")).then(|| Self {
            label,
            checkout,
            path,
            is_new: checkout.snapshot(Side::Base).entry(path) == Ok(None),
        })
    }

    fn text_of(&self, path: &str) -> Option<String> {
        edited::text(self.checkout.snapshot(Side::Target), path)
    }

    fn documents(&self) -> Vec<Value> {
        let text = self.text_of(self.path).unwrap_or_default();
        yaml::parse_documents(&text).unwrap_or_default()
    }

    /// The settings of many tools have a kind, but no name.
    fn holds_manifests(&self) -> bool {
        let is_object = |it: &Value| {
            let metadata = &it["metadata"];
            it["apiVersion"].is_string()
                && it["kind"].is_string()
                && (metadata["name"].is_string() || metadata["generateName"].is_string())
        };
        let may = |text: String| text.contains("apiVersion");
        is_kustomization(self.path)
            || (self.text_of(self.path).is_some_and(may) && self.documents().iter().any(is_object))
    }

    /// Whether its path below `folder` says that it is not for deploying.
    fn is_aside(&self, folder: &str) -> bool {
        let below = self.path[folder.len()..].to_lowercase();
        below.contains("/.")
            || below.contains("/_")
            || below
                .split(['/', '.', '-', '_'])
                .any(|it| ASIDES.contains(&it))
    }

    /// The kustomizations in the folders above it, the nearest first, less itself.
    fn kustomizations(&self) -> impl Iterator<Item = String> {
        let files = self.checkout.snapshot(Side::Target);
        let named = folders_above(self.path)
            .flat_map(|folder| KUSTOMIZATIONS.map(|name| paths::join(folder, name)));
        named.filter(|it| it != self.path && matches!(files.entry(it), Ok(Some(_))))
    }

    /// The kustomization that would be expected to list it.
    fn lister(&self) -> Option<String> {
        let nearest = self.kustomizations().next()?;
        let folder = paths::parent(&nearest);
        let listed = if is_kustomization(self.path) {
            paths::parent(self.path)
        } else {
            self.path
        };
        // A line that is commented out shows that someone has decided.
        let is_named = |file: String| {
            let relative = listed[paths::parent(&file).len()..].trim_start_matches('/');
            let text = self.text_of(&file).unwrap_or_default();
            let mut words = text.split([' ', '\n', '\r', '"', '\'', ',', '[', ']', '=', '#']);
            words.any(|it| it.trim_start_matches(['.', '/', '-']).trim_end_matches('/') == relative)
        };
        if self.is_aside(folder) || self.kustomizations().any(is_named) {
            return None;
        }
        // A folder below it counts only if that is where it keeps such things.
        let holder = paths::parent(listed);
        let document = yaml::parse_first(&self.text_of(&nearest)?).ok()?;
        let entries = ["resources", "bases", "components"]
            .iter()
            .flat_map(|key| document[key].as_array())
            .flatten();
        let mut entries =
            entries.filter_map(|it| paths::normalize(&paths::join(folder, it.as_str()?)));
        let is_alike = |it: String| {
            paths::parent(&it) == holder
                && files::could_be_manifest(&it) != is_kustomization(self.path)
        };
        match is_kustomization(self.path) {
            true => self.is_new && entries.any(is_alike),
            false => holder == folder || entries.any(is_alike),
        }
        .then_some(nearest)
    }
}

impl<'a> Finder<'a, '_> {
    /// An app that a file defines is selected by it, which is not reading it.
    fn read_files(&self) -> BTreeSet<&'a str> {
        let mut read = BTreeSet::new();
        for outcome in &self.settled.outcomes {
            let own = match &outcome.plan.definition.manager {
                Manager::File(path) => Some(path.as_str()),
                _ => None,
            };
            let reasons = outcome
                .reasons
                .iter()
                .filter(|it| matches!(it, Reason::Files(_)));
            read.extend(reasons.map(Reason::summary).filter(|it| Some(*it) != own));
            read.extend(
                outcome
                    .pinned_files
                    .iter()
                    .chain(&outcome.yields.files)
                    .map(String::as_str),
            );
        }
        read
    }

    /// The sources of each app that follow the file's checkout.
    fn sources(
        &self,
        checkout: &Change,
        of: fn(&Outcome) -> bool,
    ) -> impl Iterator<Item = (&'a Outcome, &'a Value)> {
        let all = self.apps.iter().filter(move |it| of(it)).flat_map(|app| {
            let object = app.plan.definition.manifests.target.object();
            object.into_iter().flat_map(sources).map(|it| (*app, it))
        });
        all.filter(|(_, source)| {
            let url = source["repoURL"].as_str().unwrap_or_default();
            let revision = source["targetRevision"].as_str().unwrap_or_default();
            checkout.is_named_by(url) && self.pass.engine.repo.of(url).tracks(revision)
        })
    }

    fn unlisted<'f>(&self, files: &[File<'f>]) -> Vec<(&'f str, Slip<'a>)> {
        let mut open = Vec::from_iter(files.iter().filter_map(|it| Some((it, it.lister()?))));
        let mut slips = Vec::new();
        for app in &self.apps {
            for checkout in self.pass.engine.change().all() {
                let is_here = |file: &File<'_>| std::ptr::eq(file.checkout, checkout);
                let listers = BTreeSet::from_iter(
                    open.iter()
                        .filter(|it| is_here(it.0))
                        .map(|it| it.1.clone()),
                );
                let object = app
                    .plan
                    .definition
                    .manifests
                    .target
                    .object()
                    .filter(|_| !listers.is_empty());
                let Some(parsed) = object.and_then(|it| Application::parse(it).ok()) else {
                    continue;
                };
                let inputs = replay::inputs(self.pass, &parsed, checkout);
                if inputs.whole_tree().is_some() || inputs.blocked().is_some() {
                    continue;
                }
                for reason in inputs.reached_by(&Vec::from_iter(listers)) {
                    let found = open
                        .extract_if(.., |it| is_here(it.0) && reason.chain.last() == Some(&it.1));
                    slips.extend(found.map(|(file, lister)| {
                        let what = if is_kustomization(file.path) {
                            "its folder"
                        } else {
                            "it"
                        };
                        (
                            file.label,
                            (
                                *app,
                                format!("{} does not list {what}", checkout.label(&lister)),
                            ),
                        )
                    }));
                }
            }
        }
        slips
    }

    /// A new manifest below the folder of an app that does not look that far.
    fn out_of_directory(&self, file: &File<'_>) -> Option<Slip<'a>> {
        if !file.is_new || is_kustomization(file.path) || file.kustomizations().next().is_some() {
            return None;
        }
        let folder_of = |source: &Value| paths::normalize(source["path"].as_str()?);
        let holders = self
            .sources(file.checkout, |_| true)
            .filter_map(|(app, source)| Some((app, source, folder_of(source)?)));
        let holders = holders.filter(|it| paths::is_within(file.path, &it.2));
        let (app, source, folder) = holders.min_by_key(|it| std::cmp::Reverse(it.2.len()))?;
        let options = &source["directory"];
        let is_chart = file.checkout.is_below_any(file.path, &["Chart.yaml"]);
        if file.is_aside(&folder) || is_chart || !source["plugin"].is_null() || folder.is_empty() {
            return None;
        }
        let is_excluded = Glob::gobwas(options["exclude"].as_str().unwrap_or_default())
            .matches(&file.path[folder.len() + 1..]);
        let why = match options["include"].as_str().filter(|it| !it.is_empty()) {
            _ if is_excluded => return None,
            _ if options["recurse"] != true && paths::parent(file.path) != folder => {
                format!(
                    "the app reads {} without directory.recurse",
                    file.checkout.label(&folder)
                )
            }
            Some(pattern) => format!("the app includes only {pattern}"),
            None => return None,
        };
        Some((app, why))
    }

    /// A new Application in a repository whose others all have a parent.
    fn without_parent(&self, file: &File<'_>) -> Option<Slip<'a>> {
        let (outcomes, catalog) = (&self.settled.outcomes, &self.pass.engine.catalog);
        let is_from = |it: &Outcome, test: &dyn Fn(&str) -> bool| matches!(&it.plan.definition.manager, Manager::File(path) if test(path));
        let app = outcomes
            .iter()
            .find(|it| is_from(it, &|path| path == file.label))?;
        let is_parent = |it: &Outcome| {
            !it.yields.offspring.children.is_empty() || catalog.listed_parents.contains(it.id())
        };
        let is_root = app.id().kind == AppKind::Application && is_parent(app);
        if !file.is_new || !app.plan.definition.is_added() || is_root || file.is_aside("") {
            return None;
        }
        // Its neighbours show that this is where files are applied by hand.
        let folder = paths::parent(file.path);
        let neighbours = file
            .checkout
            .snapshot(Side::Base)
            .list(folder)
            .unwrap_or_default();
        let holds_app = |name: &str| {
            file.text_of(&paths::join(folder, name))
                .is_some_and(|it| it.contains("kind: Application"))
        };
        if neighbours
            .iter()
            .any(|it| files::could_be_manifest(&it.0) && holds_app(&it.0))
        {
            return None;
        }
        let mut parents = self
            .sources(file.checkout, |_| true)
            .filter(|it| is_parent(it.0));
        let (parent, source) = parents.find(|it| it.1["path"].is_string())?;
        let why = format!(
            "no parent picks it up, as {} does those in {}",
            parent.id().name,
            source["path"].as_str()?
        );
        Some((app, why))
    }

    fn misnamed_values<'f>(&self, files: &[File<'f>]) -> Vec<(&'f str, Slip<'a>)> {
        let mut slips = Vec::new();
        for checkout in self.pass.engine.change().all() {
            let own = files
                .iter()
                .filter(|it| std::ptr::eq(it.checkout, checkout));
            let own =
                Vec::from_iter(own.filter(|it| {
                    !["Chart.yaml", "values.schema.json"].contains(&name_of(it.path))
                }));
            let is_named = |file: &File<'_>, named: &[(&Outcome, String)]| {
                let fits = |it: &str| {
                    it.contains(['*', '?', '[', '{']) && Glob::doublestar(it).matches(file.path)
                };
                named.iter().any(|it| it.1 == file.path || fits(&it.1))
            };
            // Most are the value files of the few apps that they reach.
            let of_reached = self.value_files(checkout, Outcome::is_selected);
            let own = Vec::from_iter(own.into_iter().filter(|it| !is_named(it, &of_reached)));
            if own.is_empty() {
                continue;
            }
            let named = self.value_files(checkout, |_| true);
            for file in own.into_iter().filter(|it| !is_named(it, &named)) {
                let exists = |path: &str| checkout.snapshot(Side::Target).entry(path) != Ok(None);
                // Another folder may well be another cluster's, which is out of sight.
                let is_meant = |meant: &str| match exists(meant) {
                    true => file.is_new && paths::parent(meant) == paths::parent(file.path),
                    false => true,
                };
                let near = named
                    .iter()
                    .find(|it| is_near_miss(file.path, &it.1) && is_meant(&it.1));
                let near = near.filter(|_| file.documents().first().is_some_and(Value::is_object));
                slips.extend(near.map(|(app, meant)| {
                    (
                        file.label,
                        (
                            *app,
                            format!("the app's value file is {}", checkout.label(meant)),
                        ),
                    )
                }));
            }
        }
        slips
    }

    /// The paths in a checkout where apps look for values, whether or not there are any.
    fn value_files(
        &self,
        checkout: &Change,
        of: fn(&Outcome) -> bool,
    ) -> Vec<(&'a Outcome, String)> {
        let mut named = Vec::new();
        let mut add = |app, folder: &str, entry: &str| {
            let entry = entry.rsplit("://").next().unwrap_or(entry);
            let folder = if entry.starts_with('/') { "" } else { folder };
            named.extend(paths::normalize(&paths::join(folder, entry)).map(|it| (app, it)));
        };
        let entries = |source: &'a Value| {
            source["helm"]["valueFiles"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
        };
        for (app, source) in self.sources(checkout, of) {
            if let Some(folder) = source["path"].as_str() {
                entries(source)
                    .filter(|it| !it.starts_with('$'))
                    .for_each(|it| add(app, folder, it));
                let chart = checkout
                    .snapshot(Side::Target)
                    .entry(&paths::join(folder, "Chart.yaml"));
                if matches!(chart, Ok(Some(_))) {
                    add(app, folder, "values.yaml");
                }
            }
            let Some(name) = source["ref"].as_str() else {
                continue;
            };
            let all = app
                .plan
                .definition
                .manifests
                .target
                .object()
                .into_iter()
                .flat_map(sources);
            let lent = all
                .flat_map(entries)
                .filter_map(|it| it.strip_prefix('$')?.strip_prefix(name)?.strip_prefix('/'));
            lent.for_each(|it| add(app, "", it));
        }
        named
    }
}
