//! Takes the apps and the settings out of what an app yields.

use super::desired;
use super::engine::Engine;
use super::inputs::AppInputs;
use super::outcome::{Output, RenderedApp, State, Yields};
use crate::argocd::overrides::Overrides;
use crate::control_plane::objects;
use crate::diff::argocd_ignore::Rules;
use crate::manifest::Resource;
use crate::manifest::well_known::is_kustomization;
use crate::preview::catalog::{Definition, Manager, Manifest};
use crate::preview::graph::Offspring;
use crate::report::AppId;
use crate::side::{Pair, Side};
use crate::sync;

/// Also gives the outputs back, since one that does not parse has failed.
pub fn of(
    engine: &Engine,
    id: &AppId,
    outputs: Pair<State<Output>>,
) -> (Pair<State<Output>>, Yields) {
    // Most apps are leaves, and their output is not parsed unless it differs. Both sides of a
    // parent are, or one that does not parse would seem to have no children.
    if !outputs
        .iter()
        .filter_map(State::ready)
        .any(may_hold_argocd_objects)
    {
        return (outputs, Yields::default());
    }
    let found = Pair::from_fn(|side| {
        outputs[side].and_then(|output| Ok(desired::of(engine, output)?.managed))
    });
    let outputs = Pair::from_fn(|side| {
        found[side]
            .error()
            .map_or_else(|| outputs[side].clone(), |it| State::Failed(it.clone()))
    });
    // A parent that fails leaves its children as they are.
    let sides = Pair {
        base: Side::Base,
        target: found.target.error().map_or(Side::Target, |_| Side::Base),
    };
    let resources = sides.map(|side| found[side].ready().map_or(&[][..], Vec::as_slice));
    let objects = as_synced(
        engine,
        sides.map(|side| outputs[side].rendered()),
        resources,
    );
    let objects = Pair::from_fn(|side| &objects[side][..]);
    let renders = || outputs.iter().filter_map(State::rendered);
    let manager = match renders()
        .next_back()
        .is_some_and(|it| !it.destination.is_in_cluster())
    {
        true => Manager::RemoteParent(id.clone()),
        false => Manager::Parent(id.clone()),
    };
    let mut yields = Yields::default();
    yields.offspring.children = Definition::all_in(&manager, objects);
    if found.base.error().is_some() {
        for (_, child) in &mut yields.offspring.children {
            child.manifests.base = Manifest::Unknown;
        }
    }
    if renders().any(|it| it.destination.is_in_cluster()) {
        let is_setting = |it: &&Resource| {
            objects::is_setting(it) && it.namespace() == engine.settings().namespace
        };
        yields.settings = objects.map(|all| all.iter().filter(is_setting).cloned().collect());
    }
    (outputs, yields)
}

fn may_hold_argocd_objects(output: &Output) -> bool {
    match output {
        Output::Generated(_) => true,
        Output::Rendered(app) => objects::may_be_in(|word| app.rendered.mentions(word)),
    }
}

/// A child is a resource like any other, so its spec is what its parent's sync makes of it.
/// A set's controller writes its apps whole.
fn as_synced(
    engine: &Engine,
    parents: Pair<Option<&RenderedApp>>,
    resources: Pair<&[Resource]>,
) -> Pair<Vec<Resource>> {
    let Some(latest) = parents.latest() else {
        return resources.map(<[_]>::to_vec);
    };
    let overrides = Overrides::read(engine.settings()).ok();
    let rules = parents.map(|parent| {
        Some(Rules::new(
            &parent?.app.spec.ignore_differences,
            overrides.as_ref()?,
        ))
    });
    let parents = Pair::from_fn(|side| {
        let jq = &engine.tools.jq;
        Some(sync::Parent {
            rendered: sync::Rendered {
                app: &parents[side]?.app,
                resources: resources[side],
            },
            ignoring: rules[side]
                .as_ref()
                .map(|rules| sync::Ignoring { rules, jq }),
        })
    });
    // In another cluster, a name may mean another app.
    let id = |child: &Resource| AppId::of(child).filter(|_| latest.destination.is_in_cluster());
    let live = sync::LiveChildren {
        spec: &|child| Some(&engine.catalog.listed.get(&id(child)?)?.object.value()["spec"]),
        whole: &|child| engine.plane.stored_app(&id(child)?),
    };
    sync::children(parents, &live)
}

/// How much is known of what an app that reads a file of apps does with it.
#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    /// It yields no app.
    Leaf,
    Parent,
    /// Some of its output is missing.
    Failed,
}

/// Adds which of the catalog's files the app renders, so that they are not applied by hand.
///
/// Reading a file is not enough: a chart at the repository's root reads them all.
pub fn with_files(
    mut yields: Yields,
    engine: &Engine,
    inputs: &AppInputs,
    reader: Reader,
) -> Yields {
    let catalog = &engine.catalog;
    let Offspring {
        children,
        renders,
        would_render,
    } = &mut yields.offspring;
    for reason in inputs.reading(engine, &catalog.files) {
        let Some((path, earlier)) = reason.chain.split_last() else {
            continue;
        };
        let is_listed = earlier.last().is_some_and(|file| is_kustomization(file));
        let is_manifest = !reason.assumed
            && (is_listed
                || (reader != Reader::Leaf
                    && !engine.change().is_below_any(path, &["Chart.yaml"])));
        for app in &catalog.apps_by_file[path] {
            // Kustomize and Helm add to names, so the child's holds the file's.
            let is_renamed =
                |(child, _): &(AppId, _)| child.kind == app.kind && child.name.contains(&app.name);
            let is_child = children
                .binary_search_by(|(child, _)| child.cmp(app))
                .is_ok()
                || (!reason.assumed && children.iter().any(is_renamed));
            match (is_child, is_manifest, reader) {
                (false, false, _) => {}
                (false, true, Reader::Failed) => would_render.push((path.clone(), app.clone())),
                (true, ..) | (false, true, Reader::Leaf | Reader::Parent) => {
                    renders.push((path.clone(), app.clone()))
                }
            }
        }
        if is_manifest || (reader == Reader::Parent && !reason.assumed) {
            yields.files.push(path.clone());
        }
    }
    yields
}
