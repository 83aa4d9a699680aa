//! The graph, over a world in memory in which each folder holds some apps.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::json;

use super::definitions::distinct;
use super::{Filter, Graph, Offspring, Plan};
use crate::control_plane::{ListedApp, ListedApps};
use crate::manifest::Resource;
use crate::preview::catalog::{Catalog, Definition, Manager, Manifest};
use crate::report::{AppId, AppKind, Hides, Warning};
use crate::side::Pair;

/// An app is its name and the folder that it renders.
type App = (String, String);

#[derive(Debug, Default)]
struct World {
    /// The apps in each folder's files, and what rendering the folder adds to their names.
    folders: BTreeMap<String, (Vec<App>, &'static str)>,
    broken: BTreeSet<String>,
    /// Each with its owner.
    listed: Vec<(App, Option<&'static str>)>,
}

struct Evaluated(Plan, Offspring);

impl AsRef<Offspring> for Evaluated {
    fn as_ref(&self) -> &Offspring {
        &self.1
    }
}

fn id(name: &str) -> AppId {
    AppId::new(AppKind::Application, "argocd", name).unwrap()
}

fn manifest(name: &str, folder: &str) -> Resource {
    Resource::new(json!({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "Application",
        "metadata": {"name": name, "namespace": "argocd"}, "spec": {"source": {"path": folder}},
    }))
}

fn folder_of(definition: &Definition) -> &str {
    let spec = definition.manifests.target.spec().unwrap();
    spec["source"]["path"].as_str().unwrap()
}

impl World {
    /// Each app renders the folder of its own name.
    fn with(mut self, folder: &str, suffix: &'static str, apps: &[&str]) -> Self {
        let apps = apps.iter().map(|name| (name.to_string(), name.to_string()));
        self.folders
            .insert(folder.to_owned(), (apps.collect(), suffix));
        self
    }

    fn catalog(&self) -> Catalog {
        let listed = |((name, folder), owner): &(App, Option<&str>)| {
            let app = ListedApp {
                object: manifest(name, folder),
                owner: owner.map(id),
                resources: Vec::new(),
                synced_to: None,
                state: Default::default(),
            };
            (id(name), app)
        };
        let mut in_files = Vec::new();
        for (folder, (apps, _)) in self.folders.iter().filter(|_| self.listed.is_empty()) {
            for (name, path) in apps {
                let manifests = Pair::both(Manifest::Defined(manifest(name, path)));
                in_files.push((
                    id(name),
                    Definition::new(Manager::File(format!("{folder}/{name}")), manifests),
                ));
            }
        }
        Catalog::of_definitions(
            Arc::new(ListedApps::from_iter(self.listed.iter().map(listed))),
            in_files,
        )
    }

    fn evaluate(&self, plan: &Plan) -> Evaluated {
        let folder = folder_of(&plan.definition);
        let (apps, suffix) = self.folders.get(folder).cloned().unwrap_or_default();
        let files = apps
            .iter()
            .map(|(name, _)| (format!("{folder}/{name}"), id(name)))
            .collect();
        let rendered = Vec::from_iter(
            apps.iter()
                .map(|(name, path)| manifest(&format!("{name}{suffix}"), path)),
        );
        let offspring = match self.broken.contains(folder) {
            true => Offspring {
                would_render: files,
                ..Offspring::default()
            },
            false => Offspring {
                children: Definition::all_in(
                    &Manager::Parent(plan.id.clone()),
                    Pair::both(&rendered),
                ),
                renders: files,
                would_render: Vec::new(),
            },
        };
        Evaluated(plan.clone(), offspring)
    }

    fn settle(&self, names: &[&str], max_depth: usize) -> (Vec<Plan>, Vec<Warning>) {
        let filter = Filter::new(
            &Vec::from_iter(names.iter().map(ToString::to_string)),
            None,
            &[],
        );
        let graph = Graph {
            catalog: &self.catalog(),
            filter: &filter,
            max_depth,
        };
        let (results, warnings) =
            graph.settle(|plans| plans.iter().map(|plan| self.evaluate(plan)).collect());
        (results.into_iter().map(|it| it.0).collect(), warnings)
    }

    fn wanted(&self, names: &[&str], max_depth: usize) -> Vec<String> {
        let plans = self.settle(names, max_depth).0.into_iter();
        plans
            .filter(|plan| plan.is_wanted)
            .map(|plan| plan.id.name)
            .collect()
    }
}

#[test]
fn a_file_that_a_parent_renames_is_no_second_app() {
    let world = World::default()
        .with("boot", "", &["root"])
        .with("root", "-a", &["team"])
        .with("team", "-b", &["web"]);
    assert_eq!(world.wanted(&[], 10), ["root", "team-a", "web-b"]);
}

#[test]
fn a_ring_keeps_its_start_and_gains_no_app() {
    let world =
        World::default()
            .with("boot", "", &["root"])
            .with("root", "-prod", &["boot", "web"]);
    assert_eq!(world.wanted(&[], 10), ["boot-prod", "root", "web-prod"]);
}

#[test]
fn a_failed_parent_leaves_the_files_of_its_children() {
    let mut world = World::default().with("root", "", &["root", "web"]);
    world.broken.insert("root".to_owned());
    let (plans, _) = world.settle(&[], 10);
    assert_eq!(
        plans[1].definition.manager,
        Manager::FileOfFailedParent("root/web".to_owned())
    );
    assert_eq!(plans[1].parent, Some(id("root")));
}

#[test]
fn a_name_keeps_descendants_only_within_the_depth_limit() {
    let mut world = World::default()
        .with("root", "", &["team"])
        .with("team", "", &["web"]);
    let listed = [
        ("root", None),
        ("team", Some("root")),
        ("web", Some("team")),
    ];
    world.listed = listed
        .map(|(name, owner)| ((name.to_owned(), name.to_owned()), owner))
        .into();
    assert_eq!(world.wanted(&["root"], 0), ["root"]);
    assert_eq!(world.wanted(&["root"], 1), ["root", "team"]);
    assert_eq!(world.wanted(&["root"], 2), ["root", "team", "web"]);
}

#[test]
fn the_clusters_spec_stays_beside_one_that_its_parent_has_yet_to_sync() {
    let mut world = World::default().with("root", "", &["web"]);
    world.listed = vec![
        (("root".into(), "root".into()), None),
        (("web".into(), "old".into()), Some("root")),
    ];
    let (plans, _) = world.settle(&[], 10);
    assert_eq!(
        Vec::from_iter(plans.iter().map(|it| folder_of(&it.definition))),
        ["root", "web", "old"]
    );
}

#[test]
fn children_that_are_cut_off_and_unknown_are_a_blind_spot() {
    let world = World::default()
        .with("boot", "", &["root"])
        .with("root", "", &["web"]);
    assert_eq!(world.settle(&[], 0).1[0].hides, Hides::Apps);
}

/// However apps render, rename and break each other, each app's folder is previewed under some name.
#[test]
fn no_app_vanishes_from_a_random_world() {
    for seed in 0..2000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let names = Vec::from_iter((0..rng.usize(1..8)).map(|index| format!("app{index}")));
        let mut world = World::default();
        for name in &names {
            let folder = names
                .get(rng.usize(..=names.len()))
                .map_or("loose", String::as_str);
            let suffix = ["", "", "-x"][rng.usize(..3)];
            let (apps, _) = world
                .folders
                .entry(folder.to_owned())
                .or_insert((Vec::new(), suffix));
            apps.push((name.clone(), name.clone()));
            world
                .broken
                .extend((rng.u8(..6) == 0).then(|| name.clone()));
        }
        let (plans, warnings) = world.settle(&[], 10);
        let folders = Vec::from_iter(plans.iter().map(|plan| folder_of(&plan.definition)));
        assert!(
            names.iter().all(|name| folders.contains(&name.as_str())),
            "seed {seed}: {world:?} gives {folders:?}"
        );
        assert_eq!(warnings, [], "seed {seed}: {world:?}");
        if world.folders.values().all(|(_, suffix)| suffix.is_empty()) {
            assert_eq!(folders, names, "seed {seed}: {world:?}");
        }
    }
}

fn defined(file: &str, base: Option<&str>, target: Option<&str>) -> Definition {
    let side = |folder: Option<&str>| {
        folder.map_or(Manifest::Absent, |it| {
            Manifest::Defined(manifest("web", it))
        })
    };
    Definition::new(
        Manager::File(file.to_owned()),
        Pair { base, target }.map(side),
    )
}

#[test]
fn an_app_that_changes_its_manager_has_moved() {
    let moved = distinct([
        defined("old", Some("a"), None),
        defined("new", None, Some("b")),
    ]);
    assert_eq!(moved, [defined("new", Some("a"), Some("b"))]);
}

#[test]
fn an_app_that_another_manager_still_has_is_not_removed() {
    let kept = defined("two", Some("a"), Some("a"));
    assert_eq!(
        distinct([defined("one", Some("a"), None), kept.clone()]),
        [kept]
    );
}

#[test]
fn only_definitions_that_differ_are_each_kept() {
    let [prod, copy, staging] = [("prod", "a"), ("copy", "a"), ("staging", "b")]
        .map(|(file, it)| defined(file, Some(it), Some(it)));
    assert_eq!(
        distinct([prod.clone(), copy, staging.clone()]),
        [prod, staging]
    );
}
