//! A card for each distinct change, with the resources that have it.

use std::collections::{BTreeSet, HashMap};

use super::addresses::Addresses;
use crate::manifest::ResourceId;
use crate::output::view::{Block, Line, Sign, View, former_id, qualified};
use crate::report::ResourceDiff;

pub struct Card<'a> {
    pub block: &'a Block<'a>,
    pub members: Vec<Member<'a>>,
}

/// A resource in a card. One whose changes are partly shared is in several cards.
pub struct Member<'a> {
    pub address: String,
    /// Its address in its next card.
    pub next: Option<String>,
    pub app: usize,
    pub kind: String,
    pub label: String,
    /// With its number among all resources. Absent for an app's own spec.
    pub resource: Option<(usize, &'a ResourceDiff)>,
}

pub struct Cards<'a> {
    /// Those of each section.
    pub sections: Vec<Vec<Card<'a>>>,
    /// Each resource's address, by its number.
    pub addresses: Vec<String>,
    /// By app and by every name under which a finding can know it.
    numbers: HashMap<(usize, ResourceId), usize>,
}

impl<'a> Cards<'a> {
    pub fn new(view: &'a View, addresses: &mut Addresses) -> Self {
        let (numbers, by_pointer) = number(view);
        let card = |block: &'a Block<'a>| Card {
            block,
            members: Vec::from_iter(block.members.iter().map(|(app, resource)| {
                let resource = resource.map(|it| (by_pointer[&std::ptr::from_ref(it)], it));
                member(view, *app, resource)
            })),
        };
        let sections = view.sections.iter();
        let mut sections =
            Vec::from_iter(sections.map(|it| Vec::from_iter(it.blocks.iter().map(card))));

        // A resource's plain address leads to the card that is most its own.
        let mut cards = Vec::from_iter(sections.iter_mut().flatten());
        cards.sort_by_key(|card| card.members.len());
        let mut places = vec![Vec::new(); by_pointer.len()];
        for member in cards.iter_mut().flat_map(|card| &mut card.members) {
            let app = &view.apps[member.app].label;
            member.address = match member.resource {
                Some((number, it)) => {
                    let address =
                        addresses.take(&["resource", app, &it.kind, &it.namespace, &it.name]);
                    places[number].push(address.clone());
                    address
                }
                None => addresses.take(&["spec", app]),
            };
        }
        for member in cards.iter_mut().flat_map(|card| &mut card.members) {
            let places = member.resource.map(|(number, _)| &places[number]);
            member.next = places.filter(|it| it.len() > 1).and_then(|places| {
                let mut from_here = places
                    .iter()
                    .cycle()
                    .skip_while(|it| **it != member.address);
                from_here.nth(1).cloned()
            });
        }
        Self {
            sections,
            addresses: Vec::from_iter(
                places
                    .into_iter()
                    .map(|it| it.into_iter().next().unwrap_or_default()),
            ),
            numbers,
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Card<'a>> {
        self.sections.iter().flatten()
    }

    /// `None` for a resource that does not change.
    pub fn number_of(&self, app: usize, id: &ResourceId) -> Option<usize> {
        self.numbers.get(&(app, id.clone())).copied()
    }

    pub fn kinds(&self) -> BTreeSet<&str> {
        let members = self.all().flat_map(|card| &card.members);
        members.map(|member| member.kind.as_str()).collect()
    }
}

type ByPointer = HashMap<*const ResourceDiff, usize>;

fn number(view: &View) -> (HashMap<(usize, ResourceId), usize>, ByPointer) {
    let (mut numbers, mut by_pointer) = (HashMap::new(), ByPointer::new());
    let place = |index: usize| {
        let app = view.apps[index].report;
        (&app.placement.environment, app.id.qualified_name())
    };
    let apps: HashMap<_, usize> = (0..view.apps.len())
        .map(|index| (place(index), index))
        .collect();
    for (index, app) in view.apps.iter().enumerate() {
        for resource in app.resources() {
            let number = by_pointer.len();
            by_pointer.insert(std::ptr::from_ref(resource), number);
            let former_app = (resource.moved_from.clone())
                .and_then(|from| apps.get(&(&app.report.placement.environment, from)));
            let former = (*former_app.unwrap_or(&index), former_id(resource));
            numbers.entry(former).or_insert(number);
            numbers.insert((index, resource.id()), number);
        }
    }
    (numbers, by_pointer)
}

fn member<'a>(view: &View, app: usize, resource: Option<(usize, &'a ResourceDiff)>) -> Member<'a> {
    let id = &view.apps[app].report.id;
    let (kind, name) = match resource {
        Some((_, it)) => {
            let old = String::from_iter(it.renamed_from.iter().map(|old| format!("{old} → ")));
            (it.kind.clone(), qualified(&it.namespace, &(old + &it.name)))
        }
        None => (id.kind.to_string(), id.qualified_name()),
    };
    Member {
        address: String::new(),
        next: None,
        app,
        label: format!("{kind} {name}"),
        kind,
        resource,
    }
}

impl Card<'_> {
    /// Its one resource, unless it has several.
    pub fn only(&self) -> Option<&Member<'_>> {
        self.members.first().filter(|_| self.members.len() == 1)
    }

    pub fn origins(&self, view: &View) -> String {
        let fields = (self.block.entries.iter()).filter_map(|entry| view.entry_origin(entry));
        let origins: BTreeSet<&str> = fields.chain(view.block_origin(self.block)).collect();
        Vec::from_iter(origins).join(" ")
    }

    /// The whole manifest's diff, unless the fields already show it or it is a folded schema.
    pub fn in_context(&self, view: &View) -> Vec<Line> {
        let has_fields = self.block.heading.sign == Sign::Modified
            && !self
                .block
                .entries
                .iter()
                .any(|entry| entry.is_folded_whole());
        let resource = self
            .block
            .sample()
            .filter(|it| has_fields && it.old.is_some());
        resource.map(|it| view.in_context(it)).unwrap_or_default()
    }
}
