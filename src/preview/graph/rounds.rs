//! Evaluates apps in rounds, until what they yield changes nothing.
//!
//! Each round's plans follow from the results of whole rounds before it, so the order in which
//! evaluations finish cannot matter. An app is evaluated again when its definition changes, which
//! is how a self-managing app comes to use the spec that it renders.

use std::collections::{BTreeMap, HashMap, VecDeque};

use super::definitions;
use super::family::{Family, Yields};
use super::filter::Filter;
use super::node::{Offspring, Plan};
use crate::preview::catalog::{Catalog, Definition, Manager};
use crate::report::{AppId, Hides, Warning, WarningCode};

/// Apps that keep rewriting each other's specs stop here.
const MOST_EVALUATIONS: usize = 25;

pub struct Graph<'a> {
    pub catalog: &'a Catalog,
    pub filter: &'a Filter,
    pub max_depth: usize,
}

struct Evaluated<R> {
    plans: Vec<Plan>,
    results: Vec<R>,
}

/// The plans of every app that exists.
struct Round {
    plans: BTreeMap<AppId, Vec<Plan>>,
    warnings: Vec<Warning>,
}

impl Graph<'_> {
    /// Every app's results in name order, and what was cut short. `evaluate` gives one result for
    /// each plan, in their order.
    pub fn settle<R: AsRef<Offspring>>(
        &self,
        mut evaluate: impl FnMut(&[&Plan]) -> Vec<R>,
    ) -> (Vec<R>, Vec<Warning>) {
        let mut done = BTreeMap::<AppId, Evaluated<R>>::new();
        let mut evaluations = HashMap::<AppId, usize>::new();
        let has_offspring = |it: &Evaluated<R>| it.results.iter().any(|it| !it.as_ref().is_empty());
        loop {
            let Round {
                mut plans,
                mut warnings,
            } = self.round(&done);
            done.retain(|id, _| plans.contains_key(id));
            plans.retain(|id, plans| done.get(id).is_none_or(|it| it.plans != *plans));
            let restless =
                plans.extract_if(.., |id, _| evaluations.get(id) == Some(&MOST_EVALUATIONS));
            warnings.extend(restless.map(|(id, _)| unsettled(&id)));
            let mut is_last = !self.hold_back(&mut plans);
            let mut results = evaluate(&Vec::from_iter(plans.values().flatten())).into_iter();
            for (id, plans) in plans {
                let results = results.by_ref().take(plans.len()).collect();
                let evaluated = Evaluated { plans, results };
                *evaluations.entry(id.clone()).or_default() += 1;
                is_last &= !has_offspring(&evaluated);
                is_last &= !done
                    .insert(id, evaluated)
                    .as_ref()
                    .is_some_and(has_offspring);
            }
            if is_last {
                return (
                    done.into_values().flat_map(|it| it.results).collect(),
                    warnings,
                );
            }
        }
    }

    /// Lets the children that the cluster lists wait for their parent, which may redefine them.
    /// Those that are each other's parents cannot. A chart or kustomization waits to see whether
    /// an app renders it. Says whether any waits.
    fn hold_back(&self, plans: &mut BTreeMap<AppId, Vec<Plan>>) -> bool {
        let waits = |(id, own): &(&AppId, &Vec<Plan>)| {
            let parent = self.catalog.listed_parent(id);
            parent.is_some_and(|it| plans.contains_key(it))
                || own.iter().any(|it| it.definition.is_bootstrap())
        };
        let waiting = Vec::from_iter(plans.iter().filter(waits).map(|(id, _)| id.clone()));
        let holds_back = !waiting.is_empty() && waiting.len() < plans.len();
        if holds_back {
            plans.retain(|id, _| waiting.binary_search(id).is_err());
        }
        holds_back
    }

    fn round<R: AsRef<Offspring>>(&self, done: &BTreeMap<AppId, Evaluated<R>>) -> Round {
        let mut yields = Yields::new();
        for (id, evaluated) in done {
            for offspring in evaluated
                .results
                .iter()
                .map(R::as_ref)
                .filter(|it| !it.is_empty())
            {
                yields.entry(id).or_default().push(offspring);
            }
        }
        let family = Family::new(self.catalog, &yields, self.max_depth);
        let define = |id| (id, definitions::of(id, self.catalog, &family));
        let mut apps = BTreeMap::from_iter(family.depths.keys().copied().map(define));
        let distances = self.distances_from_named(&apps, &family);
        let mut warnings = Vec::new();
        for parent in yields.keys() {
            let unfollowed = family.unfollowed(parent);
            for (child, _) in unfollowed.iter().filter(|(_, it)| it.is_edited()) {
                // The cluster's copy is out of date.
                if let Some(definitions) = apps
                    .get_mut(child)
                    .filter(|_| self.catalog.listed_parent(child) == Some(parent))
                {
                    definitions.retain(|it| it.manager != Manager::Cluster);
                }
            }
            warnings.extend(self.depth_warning(parent, &unfollowed));
        }
        let plan = |id: &AppId, definition: Definition| {
            let parent = self.parent(id, &definition, &family);
            let is_near_named = parent
                .as_ref()
                .and_then(|it| distances.get(it))
                .is_some_and(|it| *it < self.max_depth);
            let is_named = is_near_named || self.filter.names(id);
            // A descendant that renders the same files shows their changes.
            let is_repeat = definition.is_bootstrap() && family.is_rendered(id, &definition);
            let is_wanted =
                is_named && !is_repeat && definition.objects().any(|it| self.filter.admits(it));
            Plan {
                id: id.clone(),
                definition,
                parent,
                is_named,
                is_wanted,
            }
        };
        let plans = apps
            .into_iter()
            .map(|(id, all)| (id.clone(), all.into_iter().map(|it| plan(id, it)).collect()));
        Round {
            plans: plans.collect(),
            warnings,
        }
    }

    fn parent(&self, id: &AppId, definition: &Definition, family: &Family<'_>) -> Option<AppId> {
        let parent = definition.manager.parent().filter(|parent| *parent != id);
        let parent = parent.or(self.catalog.listed_parent(id));
        parent
            .or_else(|| family.failed_renderer(id, definition))
            .cloned()
    }

    /// How many levels each descendant of a named app is below it. Empty if none is named.
    fn distances_from_named(
        &self,
        apps: &BTreeMap<&AppId, Vec<Definition>>,
        family: &Family<'_>,
    ) -> HashMap<AppId, usize> {
        let mut distances = HashMap::new();
        if !self.filter.has_names() {
            return distances;
        }
        let mut children = HashMap::<AppId, Vec<&AppId>>::new();
        for (id, definitions) in apps {
            for parent in definitions
                .iter()
                .filter_map(|it| self.parent(id, it, family))
            {
                children.entry(parent).or_default().push(id);
            }
        }
        let named = apps.keys().copied().filter(|id| self.filter.names(id));
        let mut queue = VecDeque::from_iter(named.map(|id| (id, 0)));
        while let Some((id, distance)) = queue.pop_front() {
            distances.entry(id.clone()).or_insert(distance);
            queue.extend(
                children
                    .remove(id)
                    .into_iter()
                    .flatten()
                    .map(|child| (child, distance + 1)),
            );
        }
        distances
    }

    fn depth_warning(
        &self,
        parent: &AppId,
        unfollowed: &[(&AppId, &Definition)],
    ) -> Option<Warning> {
        let hides = |(id, definition): &(&AppId, &Definition)| match definition.is_edited() {
            // The user asked to be shown no app that far down.
            _ if !self.filter.names(id) => Hides::Nothing,
            true => Hides::Differences,
            false if self.catalog.listed.contains_key(id) => Hides::Nothing,
            false => Hides::Apps,
        };
        let hides = unfollowed.iter().map(hides).max()?;
        let limit = match self.max_depth {
            0 => "--no-recursive".to_owned(),
            depth => format!("--max-depth {depth}"),
        };
        let message = format!("the apps that it yields went unfollowed because of {limit}");
        Some(
            Warning::new(WarningCode::DepthLimit, message)
                .about(parent)
                .hiding(hides),
        )
    }
}

fn unsettled(id: &AppId) -> Warning {
    let message = "it and the apps that it renders keep rewriting its spec; its preview shows one of those specs";
    Warning::new(WarningCode::Unsettled, message)
        .about(id)
        .hiding(Hides::Apps)
}
