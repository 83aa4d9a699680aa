//! How the objects of an experiment differ from the target side's.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use crate::diff;
use crate::manifest::{Resource, ResourceId};
use crate::report::ResourceDiff;

/// What an app yields with some edits undone.
#[derive(Clone)]
pub enum Replayed {
    AsOnTarget,
    AsOnBase,
    Other(Arc<Delta>),
}

/// Objects that are the same in both may be left out.
pub struct Delta {
    pub target: Vec<Resource>,
    pub undone: Vec<Resource>,
    differing: OnceLock<HashMap<ResourceId, Option<Resource>>>,
}

impl Delta {
    pub fn new(target: Vec<Resource>, undone: Vec<Resource>) -> Self {
        Self {
            target,
            undone,
            differing: OnceLock::new(),
        }
    }

    fn differing(&self) -> &HashMap<ResourceId, Option<Resource>> {
        self.differing.get_or_init(|| {
            let undone = self.undone.iter().map(|it| (it.id(), Some(it.clone())));
            let mut differing = HashMap::from_iter(undone);
            for object in &self.target {
                let id = object.id();
                if differing.entry(id.clone()).or_default().as_ref() == Some(object) {
                    differing.remove(&id);
                }
            }
            differing
        })
    }

    pub fn ids(&self) -> impl Iterator<Item = &ResourceId> {
        self.differing().keys()
    }

    /// What has become of an object, if it is not as on the target side.
    pub fn get(&self, id: &ResourceId) -> Option<Option<&Resource>> {
        self.differing().get(id).map(Option::as_ref)
    }

    /// Unmasked, so only their paths may be used.
    pub fn diffs(&self, keep_status: bool) -> Vec<ResourceDiff> {
        let options = diff::Options {
            show_secrets: true,
            keep_status,
            ..diff::Options::default()
        };
        diff::compare(&self.undone, &self.target, &options).resources
    }
}
