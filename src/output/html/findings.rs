//! Links from each finding to its resources, and back.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::addresses::{Addresses, Link};
use super::cards::{Card, Cards};
use crate::output::view::{Notice, View, qualified};

pub struct Finding<'a> {
    pub notice: &'a Notice<'a>,
    pub address: String,
    /// To each of its resources that changes, or else to the app.
    pub links: Vec<Link>,
    /// Whether it is among the many of its code that a click shows.
    pub is_folded: bool,
}

pub struct Findings<'a> {
    /// The dangers come first.
    pub all: Vec<Finding<'a>>,
    /// By the number of a resource: positions in `all`, each with that resource's own message.
    about: HashMap<usize, BTreeMap<usize, &'a str>>,
}

/// A finding, as the card of its resources shows it.
pub struct Mention<'f> {
    pub finding: &'f Finding<'f>,
    /// The numbers of those resources.
    pub resources: Vec<usize>,
    /// What it says of them, if that is the same for all.
    pub message: Option<&'f str>,
}

impl<'a> Findings<'a> {
    pub fn new(view: &'a View, cards: &Cards, apps: &[String], addresses: &mut Addresses) -> Self {
        let mut notices = Vec::new();
        for notice in view.dangers.iter().chain(&view.notices) {
            notices.extend(notice.folded.is_empty().then_some((notice, false)));
            notices.extend(notice.folded.iter().map(|notice| (notice, true)));
        }
        let (mut all, mut about) = (Vec::new(), HashMap::<_, BTreeMap<_, _>>::new());
        for (notice, is_folded) in notices {
            let mut links = Vec::new();
            for (app, finding) in &notice.findings {
                let id = finding.resource.as_ref();
                let label = &view.apps[*app].label;
                links.push(
                    match id.and_then(|id| Some((id, cards.number_of(*app, id)?))) {
                        Some((id, number)) => {
                            about
                                .entry(number)
                                .or_default()
                                .insert(all.len(), finding.message.as_str());
                            let name =
                                format!("{} {}", id.kind, qualified(&id.namespace, &id.name));
                            Link {
                                address: cards.addresses[number].clone(),
                                text: if notice.apps.len() > 1 {
                                    format!("{name} in {label}")
                                } else {
                                    name
                                },
                            }
                        }
                        None => Link {
                            address: apps[*app].clone(),
                            text: label.clone(),
                        },
                    },
                );
            }
            let mut seen = HashSet::new();
            links.retain(|link| seen.insert(link.address.clone()));
            let (app, first) = notice.findings[0];
            let id = first.resource.as_ref();
            let (kind, name) = id.map_or(("", ""), |id| (&id.kind, &id.name));
            let steps = [
                "finding",
                notice.code.as_str(),
                &view.apps[app].label,
                kind,
                name,
            ];
            all.push(Finding {
                notice,
                address: addresses.take(&steps),
                links,
                is_folded,
            });
        }
        Self { all, about }
    }

    pub fn of(&self, card: &Card) -> Vec<Mention<'_>> {
        let mut mentions = BTreeMap::new();
        for (number, _) in card.members.iter().filter_map(|member| member.resource) {
            for (position, message) in self.about.get(&number).into_iter().flatten() {
                let mention = mentions.entry(*position).or_insert_with(|| Mention {
                    finding: &self.all[*position],
                    resources: Vec::new(),
                    message: Some(message),
                });
                mention.resources.push(number);
                mention.message.take_if(|it| it != message);
            }
        }
        mentions.into_values().collect()
    }
}

impl Finding<'_> {
    /// Whether both are shown, or both are in one fold.
    pub fn is_beside(&self, other: &Self) -> bool {
        let fold = |it: &Self| it.is_folded.then_some((it.notice.code, it.notice.existing));
        fold(self) == fold(other)
    }
}
