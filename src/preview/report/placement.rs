//! Where each app goes.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::shown::Shown;
use crate::manifest::Resource;
use crate::preview::catalog::{Manager, sources};
use crate::preview::evaluate::{Outcome, Settled};
use crate::report::{AppId, AppKind, AppReport, Destination, Placement};

/// What can tell namesakes apart, the most telling first.
const FACETS: [fn(&Outcome) -> Option<String>; 5] = [
    |it| Some(destination(it)?.cluster()?.to_owned()),
    definer,
    |it| Some(format!("namespace {}", destination(it)?.namespace?)),
    |it| Some(format!("project {}", project(it)?)),
    inputs,
];

/// `apps` are in the order of `shown.outcomes`.
pub fn add(settled: &Settled, shown: &mut Shown<'_>, apps: &mut [AppReport]) {
    for (app, placement) in std::iter::zip(apps, placements(settled, &shown.outcomes)) {
        app.placement = placement;
    }
}

/// One for each of `shown`. A namesake that is not shown counts too, since the reader knows of it.
pub fn placements(settled: &Settled, shown: &[&Outcome]) -> Vec<Placement> {
    let is_shown = HashSet::<_>::from_iter(shown.iter().map(|it| std::ptr::from_ref(*it)));
    let mut namesakes = HashMap::<&AppId, Vec<&Outcome>>::new();
    for outcome in &settled.outcomes {
        let is_a_copy = outcome.plan.definition.manager == Manager::ClusterAsFallback;
        if !is_a_copy || is_shown.contains(&std::ptr::from_ref(outcome)) {
            namesakes.entry(outcome.id()).or_default().push(outcome);
        }
    }
    let mut qualifiers = HashMap::new();
    for group in namesakes.values().filter(|it| it.len() > 1) {
        let facets = FACETS.map(|facet| Vec::from_iter(group.iter().map(|it| facet(it))));
        let addresses = group.iter().map(|it| std::ptr::from_ref(*it));
        qualifiers.extend(addresses.zip(tell_apart(&facets)));
    }
    let placement = |outcome: &&Outcome| Placement {
        environment: None,
        project: project(outcome),
        destination: destination(outcome),
        qualifier: qualifiers.remove(&std::ptr::from_ref(*outcome)),
    };
    shown.iter().map(placement).collect()
}

/// A different text for each app: one facet if that is enough, else several, else also a number.
fn tell_apart(facets: &[Vec<Option<String>>]) -> Vec<String> {
    let distinct = |texts: &[String]| BTreeSet::from_iter(texts).len();
    let extended = |texts: &[String], facet: &[Option<String>]| {
        let joined = |(text, more): (&String, &Option<String>)| match more {
            Some(more) if text.is_empty() => more.clone(),
            Some(more) => format!("{text}, {more}"),
            None => text.clone(),
        };
        Vec::from_iter(texts.iter().zip(facet).map(joined))
    };
    let mut texts = vec![String::new(); facets[0].len()];
    let is_enough = |it: &Vec<String>| distinct(it) == it.len() && !it.contains(&String::new());
    let alone = facets.iter().map(|it| extended(&texts, it)).find(is_enough);
    if let Some(alone) = alone {
        return alone;
    }
    for facet in facets {
        let longer = extended(&texts, facet);
        if distinct(&longer) > distinct(&texts) {
            texts = longer;
        }
    }
    if is_enough(&texts) {
        return texts;
    }
    let numbers = (1..=texts.len()).map(|number| Some(format!("copy {number}")));
    extended(&texts, &Vec::from_iter(numbers))
}

/// The Application after the change, or before it if the change removes it.
fn application(outcome: &Outcome) -> Option<&Resource> {
    let latest = outcome.plan.definition.objects().last();
    latest.filter(|_| outcome.id().kind == AppKind::Application)
}

fn text(value: &Value) -> Option<String> {
    value
        .as_str()
        .filter(|it| !it.is_empty())
        .map(str::to_owned)
}

fn project(outcome: &Outcome) -> Option<String> {
    let project = text(&application(outcome)?.value()["spec"]["project"]);
    Some(project.unwrap_or_else(|| "default".to_owned()))
}

fn destination(outcome: &Outcome) -> Option<Destination> {
    let destination = &application(outcome)?.value()["spec"]["destination"];
    Some(Destination {
        server: text(&destination["server"]),
        name: text(&destination["name"]),
        namespace: text(&destination["namespace"]),
    })
}

fn definer(outcome: &Outcome) -> Option<String> {
    let manager = &outcome.plan.definition.manager;
    Some(match (manager.file(), manager.parent()) {
        (Some(file), _) => file.to_owned(),
        (None, Some(parent)) => format!("from {}", parent.name),
        (None, None) => "as in the cluster".to_owned(),
    })
}

/// The folder and the last value file of each source.
fn inputs(outcome: &Outcome) -> Option<String> {
    let named = sources(application(outcome)?).iter().flat_map(|source| {
        let value_files = source["helm"]["valueFiles"].as_array();
        let last = value_files.and_then(|it| it.last()).and_then(text);
        [text(&source["path"]), last]
    });
    Some(Vec::from_iter(named.flatten()).join(" ")).filter(|it| !it.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn apart<const N: usize>(facets: &[[&str; N]]) -> Vec<String> {
        let value = |it: &&str| (!it.is_empty()).then(|| (*it).to_owned());
        let facets = facets.iter().map(|it| it.iter().map(value).collect());
        tell_apart(&Vec::from_iter(facets))
    }

    #[test]
    fn the_first_facet_that_is_enough_is_all_that_is_said() {
        assert_eq!(apart(&[["eu", "us"], ["a", "b"]]), ["eu", "us"]);
        assert_eq!(
            apart(&[["eu", "eu", "us"], ["a", "b", "c"]]),
            ["a", "b", "c"]
        );
        assert_eq!(apart(&[["eu", ""], ["a", "b"]]), ["a", "b"]);
    }

    #[test]
    fn facets_are_combined_and_twins_numbered() {
        assert_eq!(
            apart(&[["eu", "eu", "us"], ["x", "x", "x"], ["a", "b", "b"]]),
            ["eu, a", "eu, b", "us, b"]
        );
        assert_eq!(apart(&[["eu", "eu"]]), ["copy 1", "copy 2"]);
    }
}
