//! `unread-file`: a changed file that looks meant for an app which does not read it.

mod candidate;
mod manifests;
mod value_files;

use std::collections::BTreeSet;

use serde_json::Value;

use crate::manifest::well_known::is_kustomization;
use crate::preview::catalog::{Change, sources};
use crate::preview::evaluate::{Outcome, Pass, Settled};
use crate::preview::select::{Reason, files};
use crate::report::{AppKind, Finding, FindingCode};
use crate::wording::some_of;
use candidate::File;

/// A change of more files than this is a reorganisation, and only its first are looked at.
const MOST_FILES: usize = 500;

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

impl<'a> Finder<'a, '_> {
    fn read_files(&self) -> BTreeSet<&'a str> {
        let mut read = BTreeSet::new();
        for outcome in &self.settled.outcomes {
            let others = outcome.pinned_files.iter().chain(&outcome.yields.files);
            read.extend(outcome.read_files().chain(others.map(String::as_str)));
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
}
