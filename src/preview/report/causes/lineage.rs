//! Links each app to the files and the parents that its definition comes from.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::files::Files;
use super::subject::{Maker, Subject, changed_clusters};
use crate::appset::{ApplicationSet, Reads};
use crate::control_plane::objects::in_namespace;
use crate::manifest::{Resource, ResourceId};
use crate::preview::evaluate::{Outcome, Pass, Settled};
use crate::report::{AppId, AppKind};
use crate::side::Pair;

pub struct Lineage<'a> {
    pass: Pass<'a>,
    files: &'a Files<'a>,
    settled: &'a Settled,
    by_id: HashMap<&'a AppId, Vec<&'a Outcome>>,
    /// By the addresses of their outcomes. One that is being linked has none yet.
    subjects: HashMap<usize, Option<Arc<Subject<'a>>>>,
}

impl<'a> Lineage<'a> {
    pub fn new(pass: Pass<'a>, files: &'a Files<'a>, settled: &'a Settled) -> Self {
        let mut by_id = HashMap::<_, Vec<_>>::new();
        for outcome in settled.outcomes.iter().filter(|it| it.is_selected()) {
            by_id.entry(outcome.id()).or_default().push(outcome);
        }
        Self {
            pass,
            files,
            settled,
            by_id,
            subjects: HashMap::new(),
        }
    }

    pub fn subject(&mut self, outcome: &'a Outcome) -> Arc<Subject<'a>> {
        let address = std::ptr::from_ref(outcome).addr();
        let (pass, files) = (self.pass, self.files);
        let new =
            |definer, clusters| Arc::new(Subject::new(pass, files, outcome, definer, clusters));
        // An app that manages itself is, as its own parent, taken as the target side defines it.
        if let Some(known) = self.subjects.get(&address) {
            return known.clone().unwrap_or_else(|| new(None, Vec::new()));
        }
        self.subjects.insert(address, None);
        let subject = new(self.definer(outcome), self.clusters(outcome));
        self.subjects.insert(address, Some(Arc::clone(&subject)));
        subject
    }

    fn definer(&mut self, outcome: &Outcome) -> Option<Maker<'a>> {
        let definition = Some(&outcome.plan.definition).filter(|it| it.is_edited())?;
        if let Some(file) = definition.manager.file() {
            return self.files.find(file).map(Maker::File);
        }
        let namesakes = self.by_id.get(definition.manager.parent()?)?;
        let defines_it = |parent: &&&Outcome| {
            let mut children = parent.yields.offspring.children.iter();
            children.any(|(id, it)| {
                id == outcome.id() && it.manifests.target == definition.manifests.target
            })
        };
        let parent = match &namesakes[..] {
            [only] => *only,
            several => *several.iter().find(defines_it)?,
        };
        Some(Maker::App(self.subject(parent)))
    }

    fn clusters(&mut self, outcome: &Outcome) -> Vec<(Maker<'a>, ResourceId)> {
        let (engine, Pair { base, target }) = (self.pass.engine, self.pass.setups);
        let reads_clusters =
            |set: &Resource| ApplicationSet::parse(set).is_ok_and(|it| Reads::of(&it).clusters);
        if outcome.id().kind != AppKind::ApplicationSet
            || !base.has_other_clusters_than(target)
            || !outcome.plan.definition.objects().any(reads_clusters)
        {
            return Vec::new();
        }
        let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
        for app in &self.settled.outcomes {
            let objects = Pair::from_fn(|side| &app.yields.settings[side][..]);
            for id in changed_clusters(objects).map(Resource::id) {
                if seen.insert(id.clone()) {
                    found.push((Maker::App(self.subject(app)), id));
                }
            }
        }
        for (path, objects) in engine.setup.files.by_file() {
            for secret in changed_clusters(objects) {
                let id = in_namespace(secret, &engine.settings().namespace).id();
                let file = self.files.find(path).filter(|_| seen.insert(id.clone()));
                found.extend(file.map(|file| (Maker::File(file), id)));
            }
        }
        found
    }
}
