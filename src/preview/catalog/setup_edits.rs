//! Argo CD's own setup in changed files that no app renders, and that someone will apply by hand.

use super::app_files::AppFiles;
use crate::argocd::RegisteredCluster;
use crate::control_plane::objects::{self, in_namespace};
use crate::control_plane::{Edits, Overlay, Setup};
use crate::manifest::Resource;
use crate::report::{Hides, Warning, WarningCode};
use crate::side::{Pair, Side};

/// A changed file, with its objects on each side.
pub type File<'a> = (&'a str, Pair<&'a [Resource]>);

/// The edits among one file's or one app's objects to what hides a cluster Secret.
pub fn unpreviewed(objects: Pair<&[Resource]>) -> Vec<Warning> {
    let warning = |object: &Resource| {
        let message = format!(
            "the change edits {} {}, which makes a cluster Secret; what that does to sets and apps is not shown",
            object.kind(),
            object.name()
        );
        Warning::new(WarningCode::ClusterEdited, message)
            .with_hint("pass --no-cluster, with the plain Secret among the --apps files")
            .hiding(Hides::Differences)
    };
    Vec::from_iter(edited(objects, objects::makes_cluster_secret).map(warning))
}

/// The objects of one kind that only one side has in that form.
pub fn edited(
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
pub fn projects(changed: &AppFiles, running: &Setup) -> (Overlay, Vec<Warning>) {
    let namespace = &running.settings().namespace;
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
        let hides = left.map(|it| match running.lacks_project(it.name()) {
            true => Hides::Nothing,
            false => Hides::Differences,
        });
        let warning = |hides| not_taken(WarningCode::ProjectEdited, path).hiding(hides);
        warnings.extend(hides.max().map(warning));
    }
    (Overlay::of(&taken), warnings)
}

fn not_taken(code: WarningCode, path: &str) -> Warning {
    let message = format!(
        "no app renders the projects or cluster Secrets in {path}, so the cluster's copies were used instead"
    );
    Warning::new(code, message)
        .with_hint("--no-cluster uses the files")
        .at(path)
}

fn taken(code: WarningCode, path: &str) -> Warning {
    let message =
        format!("no app renders {path}, so it is previewed as if it were applied by hand");
    Warning::new(code, message)
}

/// What the files make of a running Argo CD's clusters. A Secret counts if it is new, or if it was
/// that Argo CD's own.
pub fn clusters(files: &[File<'_>], running: &Setup) -> (Overlay, Vec<Warning>) {
    let namespace = &running.settings().namespace;
    let all = |side: Side| {
        let objects = files.iter().flat_map(move |(_, objects)| objects[side]);
        objects.filter(|it| objects::is_cluster_secret(it))
    };
    let is_ours = |secret: &Resource| {
        let Ok(registered) = running.clusters() else {
            return false;
        };
        // The server of an encrypted Secret, or of a patch, is no URL.
        let server = |it: &Resource| RegisteredCluster::from_secret(it).server;
        let mut earlier = all(Side::Base).filter(|it| it.name() == secret.name());
        let is_registered = |earlier: &Resource| {
            let mut clusters = registered.iter().filter(|it| it.secret_name.is_some());
            clusters.any(|it| it.has_server(&server(earlier)))
        };
        in_namespace(secret, namespace).namespace() == namespace
            && server(secret).starts_with("http")
            && earlier.next().is_none_or(is_registered)
    };
    let (mut ours, mut warnings) = (Pair::<Vec<&Resource>>::default(), Vec::new());
    for &(path, objects) in files {
        let is_moved = |it: &&Resource| {
            all(Side::Base).any(|old| old == *it) && all(Side::Target).any(|new| new == *it)
        };
        let secrets = edited(objects, objects::is_cluster_secret).filter(|it| !is_moved(it));
        let secrets = Vec::from_iter(secrets);
        if secrets.is_empty() {
            continue;
        }
        if !secrets.iter().all(|it| is_ours(it)) {
            warnings.push(not_taken(WarningCode::ClusterEdited, path).hiding(Hides::Differences));
            continue;
        }
        let (new, old): (Vec<_>, Vec<_>) = secrets
            .into_iter()
            .partition(|it| objects.target.contains(it));
        ours.base.extend(old);
        ours.target.extend(new);
        warnings.push(taken(WarningCode::ClusterEdited, path));
    }
    (Overlay::of_sides(&ours).target, warnings)
}

/// What becomes of a file that no app is seen to put beside Argo CD.
#[derive(PartialEq)]
pub enum Reading {
    Unread,
    /// An app deploys it to another cluster or namespace.
    Elsewhere,
    /// An app reads it, but where that puts it is not known.
    Unknown,
}

/// The files' edits to the settings, where they fit this Argo CD.
pub fn settings(
    files: &[File<'_>],
    reading: &dyn Fn(&str) -> Reading,
    known: &Setup,
    is_running: bool,
) -> (Edits, Vec<Warning>) {
    let known = known.settings();
    let of = |files: &[File<'_>]| {
        let objects = |side: Side| Vec::from_iter(files.iter().flat_map(|it| it.1[side]));
        Edits::between(Pair::from_fn(objects))
    };
    let (all, mut ours, mut warnings) = (of(files), Edits::default(), Vec::new());
    for file @ &(path, objects) in files {
        let edits = of(std::slice::from_ref(file)).among(&all);
        if edits.is_empty() {
            continue;
        }
        // Deleting a file takes nothing out of the cluster.
        let mut copies = objects
            .target
            .iter()
            .filter(|it| objects::sets_up_argocd(it));
        let is_ours = reading(path) != Reading::Elsewhere
            && copies.any(|it| ["", &known.namespace].contains(&it.namespace()))
            && edits.fit(known, is_running)
            && !edits.contradict(&ours);
        if is_ours {
            ours.add(edits);
            let is_unread = reading(path) == Reading::Unread;
            warnings.extend(is_unread.then(|| taken(WarningCode::SettingsEdited, path)));
            continue;
        }
        let message = format!(
            "the change edits {} in {path}, which does not seem to be this Argo CD's; what that does to other apps is not shown",
            edits.summary()
        );
        let warning = Warning::new(WarningCode::SettingsEdited, message)
            .with_hint("preview the Argo CD that it belongs to, with --context or --apps");
        warnings.push(warning.hiding(Hides::Differences));
    }
    (ours, warnings)
}
