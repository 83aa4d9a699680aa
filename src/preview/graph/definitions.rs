//! Which definitions of one app need a preview. Parents beat files, which beat the cluster.

use super::family::Family;
use crate::manifest::Resource;
use crate::preview::catalog::{Catalog, Definition, Manager, Manifest};
use crate::report::AppId;
use crate::side::Pair;

struct App<'a> {
    id: &'a AppId,
    listed: Option<&'a Resource>,
    listed_parent: Option<&'a AppId>,
    files: &'a [Definition],
}

pub fn of(id: &AppId, catalog: &Catalog, family: &Family<'_>) -> Vec<Definition> {
    let app = App {
        id,
        listed: catalog.listed.get(id).map(|it| &it.object),
        listed_parent: catalog.listed_parent(id),
        files: catalog.in_files.get(id).map_or(&[], Vec::as_slice),
    };
    let mut claims = family.claims(id).to_vec();
    claims.sort_by_key(|claim| {
        let parent = claim.manager.parent();
        (parent == Some(id), parent != app.listed_parent, parent)
    });
    let files = app.unrendered_files(&claims, family);
    let mut definitions = distinct(claims.into_iter().cloned().chain(files));
    for definition in definitions.iter_mut().filter(|it| it.is_added()) {
        if let Some(earlier) = app.earlier_manifest(definition) {
            definition.manifests.base = Manifest::Adopted(earlier.clone());
        }
    }
    definitions.extend(app.cluster_copy(&definitions));
    definitions
}

impl App<'_> {
    fn unrendered_files(&self, claims: &[&Definition], family: &Family<'_>) -> Vec<Definition> {
        // An app that exists through nothing else is where a ring of apps starts.
        let is_start = claims.is_empty()
            && self.listed.is_none()
            && self
                .files
                .iter()
                .all(|file| family.is_rendered(self.id, file));
        let mut files = Vec::new();
        for file in self.files {
            // A bootstrap copy of a managed app is not a second app.
            if (family.is_rendered(self.id, file) && !is_start)
                || claims.iter().any(|claim| claim.resembles(file))
            {
                continue;
            }
            let mut file = file.clone();
            if let (Some(_), Manager::File(path)) =
                (family.failed_renderer(self.id, &file), &file.manager)
            {
                file.manager = Manager::FileOfFailedParent(path.clone());
            }
            files.push(file);
        }
        files
    }

    /// What the app was before a manager gained it: one that already runs is only adopted.
    fn earlier_manifest(&self, definition: &Definition) -> Option<&Resource> {
        if definition.manifests.base == Manifest::Unknown {
            return self.listed.or_else(|| {
                self.files
                    .iter()
                    .find_map(|file| file.manifests.base.object())
            });
        }
        // The cluster is ahead of the base, as when an old commit is previewed.
        let is_ahead =
            self.listed_parent.is_some() && definition.manager.parent() == self.listed_parent;
        self.listed
            .filter(|_| !is_ahead && !self.is_namesake(definition))
    }

    /// The cluster's app, unless a definition is known to take its place.
    fn cluster_copy(&self, definitions: &[Definition]) -> Option<Definition> {
        let listed = self.listed?;
        let replaces = |it: &Definition| match it.manager {
            // A repository for many clusters repeats names.
            _ if self.is_namesake(it) => it.manifests.base.spec() == Some(&listed.value()["spec"]),
            // Until a parent that is out of sync catches up, the cluster's spec is what deploys.
            Manager::Parent(_) | Manager::RemoteParent(_) if it.is_edited() => true,
            _ => it.reads_like(listed),
        };
        let manager = match definitions.iter().all(|it| self.is_namesake(it)) {
            true => Manager::Cluster,
            false => Manager::ClusterAsFallback,
        };
        let manifests = Pair::both(Manifest::Defined(listed.clone()));
        (!definitions.iter().any(replaces)).then(|| Definition::new(manager, manifests))
    }

    /// Whether a parent puts the app into another cluster than the one that lists it.
    fn is_namesake(&self, definition: &Definition) -> bool {
        matches!(&definition.manager, Manager::RemoteParent(parent) if Some(parent) != self.listed_parent)
    }
}

/// Reduces the definitions of one app to those that need a preview each, keeping their order.
///
/// One that a manager drops and another gains is a move. Several stay when they really differ,
/// as in a repository for many clusters, since choosing one could hide a change to the others.
pub fn distinct(definitions: impl IntoIterator<Item = Definition>) -> Vec<Definition> {
    let (mut kept, mut dropped, mut gained) = (Vec::new(), Vec::new(), Vec::new());
    let has_base_of = |one: &Definition, other: &Definition| {
        one.manifests.base.spec() == other.manifests.base.spec()
    };
    let has_target_of = |one: &Definition, other: &Definition| {
        one.manifests.target.spec() == other.manifests.target.spec()
    };
    for definition in definitions {
        let group: &mut Vec<Definition> = match (definition.is_added(), definition.is_removed()) {
            (true, _) => &mut gained,
            (false, true) => &mut dropped,
            (false, false) => &mut kept,
        };
        let repeats = |known: &Definition| {
            has_base_of(known, &definition)
                && has_target_of(known, &definition)
                && (known.is_edited() || !definition.is_edited())
        };
        if !group.iter().any(repeats) {
            group.push(definition);
        }
    }
    dropped.retain(|one| !kept.iter().any(|other| has_base_of(one, other)));
    gained.retain(|one| !kept.iter().any(|other| has_target_of(one, other)));
    let mut dropped = dropped.into_iter();
    for mut definition in gained {
        if let Some(moved) = dropped.next() {
            definition.former_parent = moved.manager.parent().cloned();
            definition.manifests.base = moved.manifests.base;
        }
        kept.push(definition);
    }
    kept.extend(dropped);
    kept
}
