//! Which apps exist, given what each has been seen to yield.
//!
//! An app exists if the cluster lists it, if an app that exists yields it, or if a file that no
//! such app renders defines it. Apps that manage each other have no such start, so one of their
//! own files is taken as the one that was once applied by hand.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use super::node::Offspring;
use crate::preview::catalog::{Catalog, Definition};
use crate::report::AppId;

/// What each parent yields, for each of its definitions.
pub type Yields<'a> = BTreeMap<&'a AppId, Vec<&'a Offspring>>;

/// The parents of each app in each file.
type Readers<'a> = HashMap<&'a str, HashMap<&'a AppId, Vec<&'a AppId>>>;

pub struct Family<'a> {
    /// Every app that exists, with how many renders lie between a root and it.
    pub depths: BTreeMap<&'a AppId, usize>,
    /// What the parents within the depth limit yield for each app.
    claims: HashMap<&'a AppId, Vec<&'a Definition>>,
    renderers: Readers<'a>,
    failed_renderers: Readers<'a>,
    yields: &'a Yields<'a>,
    max_depth: usize,
}

impl<'a> Family<'a> {
    pub fn new(catalog: &'a Catalog, yields: &'a Yields<'a>, max_depth: usize) -> Self {
        let mut family = Self {
            depths: BTreeMap::new(),
            claims: HashMap::new(),
            renderers: readers(yields, |it| &it.renders),
            failed_renderers: readers(yields, |it| &it.would_render),
            yields,
            max_depth,
        };
        let mut claimed = HashSet::new();
        for parent in yields.keys() {
            claimed.extend(
                family
                    .children(parent)
                    .map(|(id, _)| id)
                    .filter(|id| id != parent),
            );
        }
        let is_plain_file = |id: &&AppId| {
            let mut files = catalog.in_files[*id].iter();
            files.any(|file| {
                family
                    .readers_of(&family.renderers, id, file)
                    .next()
                    .is_none()
            })
        };
        let starts = catalog
            .listed
            .keys()
            .chain(catalog.in_files.keys().filter(is_plain_file));
        let roots = Vec::from_iter(starts.filter(|id| !claimed.contains(id)));
        family.grow(roots);

        // One that is yielded under its own name adds no app that does not exist.
        let mut rest = Vec::from_iter(catalog.listed.keys().chain(catalog.in_files.keys()));
        rest.retain(|id| !family.depths.contains_key(id));
        rest.sort_by_key(|id| (!yields.contains_key(id), !claimed.contains(id)));
        for id in rest {
            let mut files = catalog.in_files.get(id).into_iter().flatten();
            if catalog.listed.contains_key(id) || files.any(|file| !family.is_rendered(id, file)) {
                family.grow(vec![id]);
            }
        }
        family
    }

    /// Adds the roots and their descendants, nearest first.
    fn grow(&mut self, roots: Vec<&'a AppId>) {
        let mut queue = VecDeque::from_iter(roots.into_iter().map(|id| (id, 0)));
        while let Some((id, depth)) = queue.pop_front() {
            if self.depths.contains_key(id) {
                continue;
            }
            self.depths.insert(id, depth);
            for (child, definition) in self.children(id).filter(|_| depth < self.max_depth) {
                self.claims.entry(child).or_default().push(definition);
                queue.push_back((child, depth + 1));
            }
        }
    }

    fn children(
        &self,
        parent: &AppId,
    ) -> impl Iterator<Item = (&'a AppId, &'a Definition)> + use<'a> {
        let children = self
            .yields
            .get(parent)
            .into_iter()
            .flatten()
            .flat_map(|it| &it.children);
        children.map(|(id, definition)| (id, definition))
    }

    pub fn claims(&self, id: &AppId) -> &[&'a Definition] {
        self.claims.get(id).map_or(&[], Vec::as_slice)
    }

    /// The children that the depth limit cuts off from their parent.
    pub fn unfollowed(&self, parent: &AppId) -> Vec<(&'a AppId, &'a Definition)> {
        let is_cut = self
            .depths
            .get(parent)
            .is_some_and(|depth| *depth >= self.max_depth);
        self.children(parent)
            .take_while(|_| is_cut)
            .filter(|(id, _)| *id != parent)
            .collect()
    }

    /// Whether another app that exists renders the file's definition of `id`.
    pub fn is_rendered(&self, id: &AppId, file: &Definition) -> bool {
        let mut renderers = self.readers_of(&self.renderers, id, file);
        renderers.any(|parent| self.depths.contains_key(parent))
    }

    pub fn failed_renderer(&self, id: &AppId, file: &Definition) -> Option<&'a AppId> {
        let mut renderers = self.readers_of(&self.failed_renderers, id, file);
        renderers.find(|parent| self.depths.contains_key(parent))
    }

    fn readers_of<'s>(
        &self,
        readers: &'s Readers<'a>,
        id: &'s AppId,
        file: &'s Definition,
    ) -> impl Iterator<Item = &'a AppId> + use<'s, 'a> {
        let parents = file
            .manager
            .file()
            .and_then(|path| readers.get(path)?.get(id));
        parents.into_iter().flatten().copied()
    }
}

fn readers<'a>(yields: &'a Yields<'a>, files: fn(&Offspring) -> &[(String, AppId)]) -> Readers<'a> {
    let mut readers = Readers::new();
    for (parent, offspring) in yields {
        for (path, app) in offspring
            .iter()
            .flat_map(|it| files(it))
            .filter(|(_, app)| app != *parent)
        {
            readers
                .entry(path)
                .or_default()
                .entry(app)
                .or_default()
                .push(parent);
        }
    }
    readers
}
