//! Edits to Argo CD's own setup, which can reach apps that read none of the changed files.

use std::collections::BTreeSet;

use super::app_files::AppFiles;
use crate::argocd::string_map;
use crate::control_plane::objects::{self, CONFIG_MAP, PARAMS_CONFIG_MAP, in_namespace};
use crate::control_plane::{Overlay, Setup};
use crate::manifest::Resource;
use crate::report::{Hides, Warning, WarningCode};
use crate::side::{Pair, Side};
use crate::wording::some_of;

/// How the keys start that are about logins, the web page, logs and health, and so reach no manifest.
const HARMLESS_KEYS: [&str; 19] = [
    "accounts.",
    "additionalUrls",
    "admin.",
    "dex.",
    "dexserver.",
    "exec.",
    "ga.",
    "help.",
    "notificationscontroller.",
    "oidc.",
    "otlp.",
    "redis.",
    "resource.customizations.actions.",
    "resource.customizations.health.",
    "server.",
    "statusbadge.",
    "timeout.",
    "ui.",
    "url",
];

/// The edits among one file's or one app's objects whose effect on other apps is not worked out.
pub fn unpreviewed(objects: Pair<&[Resource]>) -> Vec<Warning> {
    let mut warnings = Vec::from_iter(
        [CONFIG_MAP, PARAMS_CONFIG_MAP]
            .into_iter()
            .filter_map(|name| edited_keys(objects, name)),
    );
    warnings.extend(edited(objects, objects::makes_cluster_secret).map(|object| {
        let message = format!(
            "the change edits {} {}, which makes a cluster Secret; what that does to sets and apps is not shown",
            object.kind(),
            object.name()
        );
        Warning::new(WarningCode::ClusterEdited, message)
            .with_hint("pass --no-cluster, with the plain Secret among the --apps files")
            .hiding(Hides::Differences)
    }));
    warnings
}

fn edited_keys(objects: Pair<&[Resource]>, name: &str) -> Option<Warning> {
    let data = objects.map(|objects| {
        let copies = objects
            .iter()
            .filter(|it| objects::is_config_map(it) && it.name() == name);
        BTreeSet::from_iter(copies.flat_map(|it| string_map(&it.value()["data"])))
    });
    let keys = BTreeSet::from_iter(
        data.base
            .symmetric_difference(&data.target)
            .map(|(key, _)| key),
    );
    let is_harmless =
        |key: &&String| key.contains(".log.") || HARMLESS_KEYS.iter().any(|it| key.starts_with(it));
    let keys = Vec::from_iter(keys.into_iter().filter(|key| !is_harmless(key)));
    let message = format!(
        "the change edits {name} ({}); what that does to other apps is not shown",
        some_of(&keys)
    );
    (!keys.is_empty())
        .then(|| Warning::new(WarningCode::SettingsEdited, message).hiding(Hides::Differences))
}

/// The objects of one kind that only one side has in that form.
fn edited(
    objects: Pair<&[Resource]>,
    is_of_kind: fn(&Resource) -> bool,
) -> impl Iterator<Item = &Resource> {
    let all = objects.target.iter().chain(objects.base);
    all.filter(move |it| {
        is_of_kind(it) && !(objects.base.contains(it) && objects.target.contains(it))
    })
}

/// Takes a project in a changed file as applied by hand, if it is new or was the cluster's own.
/// Any other may be a patch, or meant for another cluster.
///
/// Returns those that are taken, and a warning at each file with other edits.
pub fn applied_by_hand(
    changed: &AppFiles,
    running: &Setup,
    namespace: &str,
) -> (Overlay, Vec<Warning>) {
    let projects = |side| {
        let projects = changed.objects(side).filter(|it| objects::is_project(it));
        projects
            .map(|it| in_namespace(it, namespace))
            .filter(|it| it.namespace() == namespace)
    };
    let taken = Vec::from_iter(projects(Side::Target).filter(|project| {
        let mut earlier = projects(Side::Base).filter(|it| it.name() == project.name());
        match running.lacks_project(project.name()) {
            true => earlier.next().is_none(),
            false => earlier.any(|it| it != *project && running.has_project_like(&it)),
        }
    }));
    let mut warnings = Vec::new();
    for (path, objects) in changed.by_file() {
        let left = edited(objects, objects::is_project)
            .filter(|it| taken.iter().all(|one| one.name() != it.name()));
        let projects = left.map(|it| match running.lacks_project(it.name()) {
            true => (WarningCode::ProjectEdited, Hides::Nothing),
            false => (WarningCode::ProjectEdited, Hides::Differences),
        });
        let clusters = edited(objects, objects::is_cluster_secret)
            .map(|_| (WarningCode::ClusterEdited, Hides::Differences));
        if let Some((code, hides)) = projects.chain(clusters).max_by_key(|(_, hides)| *hides) {
            let message = format!(
                "no app renders the projects or cluster Secrets in {path}, so the cluster's copies were used instead"
            );
            warnings.push(
                Warning::new(code, message)
                    .with_hint("--no-cluster uses the files")
                    .hiding(hides)
                    .at(path),
            );
        }
    }
    (Overlay::of(&taken), warnings)
}
