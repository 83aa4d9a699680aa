//! `broken-reference`: links that the change breaks, and new ones that miss.

use std::collections::BTreeMap;

use super::app::{App, first_shown, mention};
use super::inventory::{Entry, Found, Inventory, pod_label};
use super::links::{self, Reference, Target, Wanted};
use super::{near, objects};
use crate::manifest::ResourceId;
use crate::report::{Finding, FindingCode};
use crate::side::Pair;
use crate::wording::some_of;

/// What is missing. It is said once, however many need it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Problem<'a> {
    namespace: &'a str,
    what: String,
    is_selector: bool,
    /// The app and the resource that met the reference on the base side.
    taken_from: Option<(usize, ResourceId)>,
    /// What may have been meant.
    suggestion: Option<String>,
}

pub fn findings<'a>(apps: &[App<'a>], sides: &Pair<Inventory<'a>>) -> Vec<(usize, Finding)> {
    let mut problems = BTreeMap::<_, Vec<Entry>>::new();
    for user in &sides.target.applied {
        let references = links::of(user.resource);
        for reference in references.iter().filter(|it| !it.is_optional()) {
            if let Some(problem) = problem(*user, reference, &references, sides) {
                let users = problems.entry(problem).or_default();
                let is_last = |it: &Entry| std::ptr::eq(it.resource, user.resource);
                if !users.last().is_some_and(is_last) {
                    users.push(*user);
                }
            }
        }
    }
    let found = problems.iter();
    found
        .filter_map(|(problem, users)| problem.finding(users, apps))
        .collect()
}

fn problem<'a>(
    user: Entry<'a>,
    reference: &Reference<'a>,
    all: &[Reference<'a>],
    sides: &Pair<Inventory<'a>>,
) -> Option<Problem<'a>> {
    let target = &reference.target;
    let found = sides.target.find(target);
    let selects = matches!(target.object, Wanted::Pods { .. });
    let lacking = match found {
        Found::Rendered(_) | Found::Made => return None,
        // The selector has a reference of its own.
        Found::Nothing if selects && target.part.is_some() => return None,
        Found::Nothing => None,
        Found::Lacking(entry) => Some(entry),
    };
    let problem = |what, taken_from, suggestion| Problem {
        namespace: target.namespace,
        what,
        is_selector: selects && lacking.is_none(),
        taken_from,
        suggestion,
    };
    match sides.base.find(target) {
        Found::Rendered(held) => Some(held),
        Found::Lacking(held) if lacking.is_none() && !selects => Some(held),
        Found::Lacking(_) | Found::Made | Found::Nothing => None,
    }
    .map(|held| {
        let taken_from = Some((held.app, held.resource.id()));
        problem(loss(target, held, lacking), taken_from, None)
    })
    .or_else(|| {
        let earlier = sides.base.counterpart(user.resource).map(links::of);
        let earlier = earlier.unwrap_or_default();
        if reference.is_among(&earlier) {
            return None;
        }
        let suggestion = suggestion(target, lacking, &sides.target);
        let replaces = |old: &Reference<'a>| {
            std::ptr::eq(old.link, reference.link)
                && !old.is_among(all)
                && share_a_key(&old.target, target)
                && sides.base.find(&old.target).holds()
        };
        let is_certain = match selects {
            true => earlier.iter().any(replaces),
            false => lacking.is_some_and(has_only_rendered_parts),
        };
        (is_certain || suggestion.is_some())
            .then(|| problem(absence(target, lacking), None, suggestion))
    })
}

/// Controllers add keys to Secrets, and fill ConfigMaps that git leaves empty.
fn has_only_rendered_parts(entry: Entry) -> bool {
    entry.resource.kind() != "Secret" && !objects::parts(entry.resource).is_empty()
}

/// A selector with wholly other keys is likely meant for pods that an operator makes.
fn share_a_key(old: &Target, new: &Target) -> bool {
    let (Wanted::Pods { labels: old, .. }, Wanted::Pods { labels: new, .. }) =
        (&old.object, &new.object)
    else {
        return false;
    };
    let is_kept = |key: &str| old.iter().any(|it| it.0 == key || near::is_near(key, it.0));
    new.iter().any(|(key, _)| is_kept(key))
}

fn suggestion<'a>(
    target: &Target<'a>,
    lacking: Option<Entry>,
    inventory: &Inventory<'a>,
) -> Option<String> {
    if let (Some(entry), Some(part)) = (lacking, &target.part) {
        let parts = objects::parts(entry.resource);
        return near::miss(part, parts.iter().map(String::as_str)).map(str::to_owned);
    }
    match &target.object {
        Wanted::Named { kind, name } => {
            near::miss(name, inventory.names(kind, target.namespace)).map(str::to_owned)
        }
        Wanted::Pods { labels, .. } => {
            inventory.with_pods(target.namespace).iter().find_map(|it| {
                let label = |key| pod_label(it.resource, key);
                let mut unmet = labels.iter().filter(|it| label(it.0) != Some(it.1));
                let (key, value) = unmet.next().filter(|_| unmet.next().is_none())?;
                near::miss(value, label(key)).map(|meant| format!("{key}={meant}"))
            })
        }
    }
}

fn loss(target: &Target, held: Entry, lacking: Option<Entry>) -> String {
    let holder = mention(held.resource);
    match (&target.object, lacking) {
        (_, Some(_)) => format!("{holder} loses {}", part(target)),
        (Wanted::Named { .. }, None) => format!("{holder} goes"),
        (Wanted::Pods { labels, .. }, None) => {
            format!("no pod is left with {} ({holder} had them)", spell(labels))
        }
    }
}

fn absence(target: &Target, lacking: Option<Entry>) -> String {
    match (&target.object, lacking) {
        (_, Some(entry)) => format!("{} lacks {}", mention(entry.resource), part(target)),
        (Wanted::Named { kind, name }, None) => format!("{kind}/{name} is not rendered"),
        (Wanted::Pods { labels, .. }, None) => format!("no pod has {}", spell(labels)),
    }
}

fn part(target: &Target) -> String {
    let noun = match target.object {
        Wanted::Named { kind, .. } if kind != "Service" => "key",
        Wanted::Named { .. } | Wanted::Pods { .. } => "port",
    };
    format!("the {noun} {}", target.part.as_deref().unwrap_or_default())
}

fn spell(labels: &[(&str, &str)]) -> String {
    let pairs = Vec::from_iter(labels.iter().map(|(key, value)| format!("{key}={value}")));
    match pairs.is_empty() {
        true => "matching labels".to_owned(),
        false => format!("the labels {}", pairs.join(",")),
    }
}

impl Problem<'_> {
    /// It belongs to the app that takes something away, or else to a user's.
    fn finding(&self, users: &[Entry], apps: &[App]) -> Option<(usize, Finding)> {
        let taker = self.taken_from.iter().map(|(app, _)| *app);
        let app = first_shown(apps, taker.chain(users.iter().map(|it| it.app)))?;
        let name = |it: &Entry| apps[it.app].mention(it.resource, &apps[app]);
        let names = some_of(&Vec::from_iter(users.iter().map(name)));
        let still = self.taken_from.as_ref().map_or("", |_| "still ");
        let ending = if users.len() == 1 { "s" } else { "" };
        let (verb, object) = match self.is_selector {
            true => ("select", "them"),
            false => ("need", "it"),
        };
        let hint = self.suggestion.iter();
        let hint = String::from_iter(hint.map(|it| format!("; did you mean {it}?")));
        let what = &self.what;
        let message = format!("{what}, but {names} {still}{verb}{ending} {object}{hint}");
        let finding = Finding::new(FindingCode::BrokenReference, message);
        let finding = match (&self.taken_from, users) {
            (Some((_, resource)), _) => finding.about(resource),
            (None, [only]) => finding.about(&only.resource.id()),
            (None, _) => finding,
        };
        Some((app, finding))
    }
}
