//! Prints each distinct change once.
//!
//! Namesakes in several apps are split into the fields that they share and those that they do
//! not. What then reads the same is joined, within one set of apps and across sets.

use std::collections::{BTreeSet, HashMap};

use super::apps::App;
use super::entry::Entry;
use super::groups::group_by;
use super::ids::qualified;
use super::item::{Heading, Item};
use super::naming;
use super::spelling::{self, Names};
use crate::report::ResourceDiff;

/// Fewer resources of one app than this read better one by one.
const LEAST_REPEATS: usize = 3;

/// Entries that hold for each of some resources.
pub struct Block<'a> {
    pub heading: Heading,
    /// Each starts with its kind, unless that is the same as before it.
    pub names: Vec<String>,
    pub entries: Vec<Entry>,
    /// Indexes into the view's apps.
    pub apps: Vec<usize>,
    /// Each resource with its app. An app's own spec is no resource.
    pub members: Vec<(usize, Option<&'a ResourceDiff>)>,
}

impl<'a> Block<'a> {
    /// The first of the resources.
    pub fn sample(&self) -> Option<&'a ResourceDiff> {
        self.members[0].1
    }

    /// What follows the names: renames, hooks and folded bodies.
    pub fn notes(&self) -> impl Iterator<Item = &String> {
        let folds = self.entries.iter().filter(|entry| entry.is_folded_whole());
        self.heading
            .notes
            .iter()
            .chain(folds.filter_map(|entry| entry.note.as_ref()))
    }

    /// The entries that take lines of their own.
    pub fn body(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| !entry.is_folded_whole())
    }
}

/// An item in the spelling that most apps share.
struct Spelled<'i, 'a> {
    index: usize,
    item: &'i Item<'a>,
    name: &'i String,
    entries: &'i [Entry],
}

/// An entry with what it literally says in each resource.
struct Shared<'i> {
    entry: &'i Entry,
    literals: Vec<&'i Entry>,
}

struct Draft<'i, 'a> {
    members: Vec<&'i Spelled<'i, 'a>>,
    entries: Vec<Shared<'i>>,
}

/// One block for each item.
pub fn separate(items: Vec<Item<'_>>) -> Vec<Block<'_>> {
    let block = |item| {
        let Item {
            app,
            heading,
            kind,
            namespace,
            name,
            entries,
            resource,
            ..
        } = item;
        Block {
            heading,
            names: vec![format!("{kind} {}", qualified(namespace, &name))],
            entries,
            apps: vec![app],
            members: vec![(app, resource)],
        }
    };
    items.into_iter().map(block).collect()
}

pub fn group<'a>(items: &[Item<'a>], apps: &[App]) -> Vec<Block<'a>> {
    let (mut names, mut entries) = (Vec::new(), Vec::new());
    for item in items {
        let own = Names {
            app: &apps[item.app].report.id.name,
            namespace: item.namespace,
        };
        names.push((item.app, own.spell_text(&item.name)));
        entries.extend(
            item.entries
                .iter()
                .map(|entry| (item.app, own.spell_entry(entry))),
        );
    }
    let (names, entries) = (
        spelling::most_shared(&names),
        spelling::most_shared(&entries),
    );
    let mut spelled = Vec::new();
    let mut rest = entries.as_slice();
    for (index, (item, name)) in items.iter().zip(&names).enumerate() {
        let entries = rest.split_off(..item.entries.len()).unwrap_or_default();
        spelled.push(Spelled {
            index,
            item,
            name,
            entries,
        });
    }

    let namesakes = group_by(&spelled, |one| {
        (&one.item.heading, one.item.group, &one.item.kind, one.name)
    });
    let drafts = namesakes.into_iter().flat_map(split_by_field).collect();
    let mut drafts = join_across_apps(join_within_apps(drafts));
    drafts.sort_by_key(|draft| (draft.entries.is_empty(), draft.members[0].index));
    drafts.into_iter().map(Draft::finish).collect()
}

fn split_by_field<'i, 'a>(namesakes: Vec<&'i Spelled<'i, 'a>>) -> Vec<Draft<'i, 'a>> {
    let mut occurrences = Vec::new();
    for member in &namesakes {
        // An entry may repeat within one resource, as when a list gains two equal items.
        let mut seen: HashMap<&Entry, usize> = HashMap::new();
        for (entry, literal) in member.entries.iter().zip(&member.item.entries) {
            let repeat = seen.entry(entry).or_default();
            *repeat += 1;
            occurrences.push((*member, (entry, *repeat), literal));
        }
    }
    let fields = group_by(occurrences, |(_, key, _)| *key);
    let by_members = group_by(fields, |field| {
        Vec::from_iter(field.iter().map(|(member, ..)| member.index))
    });

    let mut drafts = Vec::new();
    for fields in by_members {
        let entries = fields.iter().map(|field| Shared {
            entry: field[0].1.0,
            literals: field.iter().map(|(.., literal)| *literal).collect(),
        });
        drafts.push(Draft {
            members: fields[0].iter().map(|(member, ..)| *member).collect(),
            entries: entries.collect(),
        });
    }
    let members: Vec<_> = namesakes
        .into_iter()
        .filter(|member| member.entries.is_empty())
        .collect();
    if !members.is_empty() {
        drafts.push(Draft {
            members,
            entries: Vec::new(),
        });
    }
    drafts
}

fn join_within_apps<'i, 'a>(drafts: Vec<Draft<'i, 'a>>) -> Vec<Draft<'i, 'a>> {
    let mut joined = Vec::new();
    for alike in group_by(drafts, |draft| (draft.content(), draft.apps())) {
        if alike.len() < LEAST_REPEATS {
            joined.extend(alike);
        } else {
            joined.extend(alike.into_iter().reduce(Draft::join));
        }
    }
    joined
}

fn join_across_apps<'i, 'a>(drafts: Vec<Draft<'i, 'a>>) -> Vec<Draft<'i, 'a>> {
    let mut joined = Vec::new();
    for alike in group_by(drafts, |draft| (draft.content(), draft.kinds())) {
        let mut batches: Vec<(BTreeSet<usize>, Vec<Draft>)> = Vec::new();
        for draft in alike {
            let apps = draft.apps();
            match batches
                .iter_mut()
                .find(|(taken, _)| taken.is_disjoint(&apps))
            {
                Some((taken, batch)) => {
                    taken.extend(apps);
                    batch.push(draft);
                }
                None => batches.push((apps, vec![draft])),
            }
        }
        joined.extend(
            batches
                .into_iter()
                .filter_map(|(_, batch)| batch.into_iter().reduce(Draft::join)),
        );
    }
    joined
}

impl<'i, 'a> Draft<'i, 'a> {
    fn content(&self) -> (&'i Heading, Vec<&'i Entry>) {
        let entries = self.entries.iter().map(|shared| shared.entry);
        (&self.members[0].item.heading, entries.collect())
    }

    fn apps(&self) -> BTreeSet<usize> {
        self.members.iter().map(|member| member.item.app).collect()
    }

    fn kinds(&self) -> BTreeSet<String> {
        self.members
            .iter()
            .map(|member| member.item.kind.clone())
            .collect()
    }

    fn join(mut self, other: Self) -> Self {
        self.members.extend(other.members);
        for (ours, theirs) in self.entries.iter_mut().zip(other.entries) {
            ours.literals.extend(theirs.literals);
        }
        self
    }

    fn finish(self) -> Block<'a> {
        let first = self.members[0].item;
        let members = Vec::from_iter(self.members.iter().map(|member| (member.item, member.name)));
        let plainest = |shared: &Shared| {
            let mut entry = spelling::plainest(shared.entry, &shared.literals).clone();
            shared.literals.iter().for_each(|it| entry.add_causes(it));
            entry
        };
        Block {
            heading: first.heading.clone(),
            names: naming::names(&members),
            entries: self.entries.iter().map(plainest).collect(),
            apps: self.apps().into_iter().collect(),
            members: Vec::from_iter(members.iter().map(|(item, _)| (item.app, item.resource))),
        }
    }
}
