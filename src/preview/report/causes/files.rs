//! The changed files, and what they hold with some of their edits undone.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use super::delta::Delta;
use crate::control_plane::objects::in_namespace;
use crate::error::Result;
use crate::explain::{Clues, EditId, FileEdits, Suspect, Undone};
use crate::git::{ContentId, Replacement, Snapshot};
use crate::manifest::{Resource, ResourceId, resources_in, yaml};
use crate::once::OnceMap;
use crate::preview::catalog::Change;
use crate::preview::evaluate::Engine;
use crate::preview::report::edited;
use crate::report::Cause;
use crate::side::{Pair, Side};

/// The files are known by their positions among the sorted labels.
pub struct Files<'a> {
    engine: &'a Engine,
    labels: Vec<String>,
    edits: Vec<OnceLock<Option<FileEdits>>>,
    /// By the files that they are made from. Apps that share a chart share these.
    variants: OnceMap<(ContentId, Undone), Result<Snapshot>>,
    edits_by_object: OnceMap<usize, Arc<HashMap<ResourceId, Vec<usize>>>>,
    objects: OnceMap<Undone, Option<Arc<Delta>>>,
}

/// The edits of one file.
pub fn within(undone: &Undone, file: usize) -> impl Iterator<Item = EditId> {
    undone.range((file, 0)..(file + 1, 0)).copied()
}

pub fn files_of(undone: &Undone) -> BTreeSet<usize> {
    undone.iter().map(|it| it.0).collect()
}

impl<'a> Files<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        let labels = engine.change().all_files();
        Self {
            engine,
            edits: labels.iter().map(|_| OnceLock::new()).collect(),
            labels,
            variants: OnceMap::default(),
            edits_by_object: OnceMap::default(),
            objects: OnceMap::default(),
        }
    }

    pub fn find(&self, label: &str) -> Option<usize> {
        self.labels
            .binary_search_by(|it| it.as_str().cmp(label))
            .ok()
    }

    /// In its own checkout.
    pub fn path(&self, file: usize) -> &str {
        self.engine.change().locate(&self.labels[file]).1
    }

    /// `None` for a file that can only be undone whole.
    pub fn edits(&self, file: usize) -> Option<&FileEdits> {
        let read = || edited::edits(self.engine.change(), &self.labels[file]);
        self.edits[file].get_or_init(read).as_ref()
    }

    pub fn count(&self, file: usize) -> usize {
        self.edits(file).map_or(1, FileEdits::count)
    }

    pub fn all_edits(&self, file: usize) -> Undone {
        (0..self.count(file)).map(|edit| (file, edit)).collect()
    }

    pub fn is_undone(&self, file: usize, undone: &Undone) -> bool {
        within(undone, file).count() == self.count(file)
    }

    pub fn exists(&self, file: usize, side: Side) -> bool {
        let (checkout, path) = self.engine.change().locate(&self.labels[file]);
        checkout.snapshot(side).entry(path) != Ok(None)
    }

    pub fn comes_or_goes(&self, file: usize) -> bool {
        self.exists(file, Side::Base) != self.exists(file, Side::Target)
    }

    /// The `target` side of a checkout, less these edits.
    pub fn undo(&self, undone: &Undone, checkout: &Change, target: Snapshot) -> Result<Snapshot> {
        let is_its_own = |file: &usize| checkout.label(self.path(*file)) == self.labels[*file];
        let replacement = |file: usize| match self.edits(file) {
            Some(edits) if !self.is_undone(file, undone) => {
                Replacement::Text(edits.without(&within(undone, file).map(|it| it.1).collect()))
            }
            _ => Replacement::AsIn(checkout.snapshot(Side::Base)),
        };
        self.variants
            .get_or_compute((target.id(), undone.clone()), || {
                let files = files_of(undone).into_iter().filter(is_its_own);
                target.with_files(files.map(|file| (self.path(file), replacement(file))))
            })
    }

    /// The documents that the edits touch in a file: as they are, and with those undone.
    pub fn documents(&self, file: usize, undone: &Undone) -> Option<[String; 2]> {
        let own = within(undone, file).map(|it| it.1).collect();
        Some(self.edits(file)?.documents(&own))
    }

    /// For a file that is applied by hand.
    pub fn objects(&self, file: usize, undone: &Undone) -> Option<Arc<Delta>> {
        self.objects
            .get_or_compute(within(undone, file).collect(), || {
                let [target, undone] = self.documents(file, undone)?.map(|text| self.parse(&text));
                Some(Arc::new(Delta::new(target?, undone?)))
            })
    }

    fn parse(&self, text: &str) -> Option<Vec<Resource>> {
        let documents = yaml::parse_documents(text).ok()?.into_iter();
        let objects = documents.filter_map(|it| resources_in(it).ok()).flatten();
        let namespace = &self.engine.settings().namespace;
        Some(objects.map(|it| in_namespace(&it, namespace)).collect())
    }

    /// The edits that bear on an object in a file that is applied by hand.
    pub fn suspects_for(&self, file: usize, object: &ResourceId) -> Vec<Suspect> {
        let index = self.edits_by_object.get_or_compute(file, || {
            let mut index = HashMap::<_, Vec<_>>::new();
            for edit in 0..self.count(file) {
                let undone = Undone::from([(file, edit)]);
                let beside = || self.parse(&self.documents(file, &undone)?[0]);
                let ids = match self.objects(file, &undone) {
                    Some(delta) => Vec::from_iter(delta.ids().cloned()),
                    None => beside().iter().flatten().map(Resource::id).collect(),
                };
                ids.into_iter()
                    .for_each(|id| index.entry(id).or_default().push(edit));
            }
            Arc::new(index)
        });
        let edits = index.get(object).into_iter().flatten();
        edits.map(|edit| Suspect::of([(file, *edit)])).collect()
    }

    /// What a report says of the suspects behind a field.
    pub fn causes(
        &self,
        suspects: &[&Suspect],
        values: Pair<Option<&serde_json::Value>>,
        path: &str,
        name: Option<&str>,
    ) -> Vec<Cause> {
        let files = BTreeSet::from_iter(suspects.iter().flat_map(|it| files_of(&it.edits)));
        let mut causes = BTreeSet::new();
        for suspect in suspects {
            for file in files_of(&suspect.edits) {
                let cause = |line, key| Cause {
                    file: self.labels[file].clone(),
                    line,
                    key,
                };
                let Some(edits) = self.edits(file).filter(|_| !suspect.is_file) else {
                    causes.insert(cause(None, None));
                    continue;
                };
                let others = files.iter().filter(|it| **it != file);
                let names = others.map(|it| self.path(*it)).chain(name).collect();
                let own = Vec::from_iter(within(&suspect.edits, file).map(|it| it.1));
                let places = edits.places(
                    &own,
                    &Clues {
                        path,
                        values,
                        names,
                    },
                );
                causes.extend(places.into_iter().map(|it| cause(Some(it.line), it.key)));
            }
        }
        causes.into_iter().collect()
    }
}
