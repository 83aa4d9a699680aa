//! Which node is evaluated next, and with which manifests.
//!
//! A node waits for the parent that the cluster lists for it. It is evaluated again whenever
//! what defines it changes, which is how a self-managing app comes to use the spec that it renders.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::catalog::Catalog;
use super::definition::{Definer, Definition, distinct};
use super::filter::Filter;
use super::outcome::{Outcome, Plan};
use crate::manifest::Resource;
use crate::report::AppId;
use crate::side::Pair;

/// Apps that keep rewriting each other's specs stop here.
const MOST_EVALUATIONS: usize = 25;

pub struct Graph<'a> {
    nodes: BTreeMap<AppId, Node>,
    queue: VecDeque<AppId>,
    running: usize,
    filter: &'a Filter,
    max_depth: usize,
}

#[derive(Default)]
struct Node {
    listed: Option<Resource>,
    listed_parent: Option<AppId>,
    listed_children: Vec<AppId>,
    files: Vec<FileDefinition>,
    /// What each parent renders for this node.
    claims: BTreeMap<AppId, Vec<Definition>>,
    /// The nodes that hold a claim of this one.
    claimed: BTreeSet<AppId>,
    /// The children that it edits beyond the depth limit. The cluster's copies are out of date.
    unfollowed_edits: BTreeSet<AppId>,
    outcomes: Vec<Outcome>,
    state: State,
    depth: usize,
    evaluations: usize,
    warning: Option<String>,
}

struct FileDefinition {
    definition: Definition,
    rendered_by: BTreeSet<AppId>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Waiting,
    Queued,
    Running,
    /// Running, with a definition that changed meanwhile.
    Outdated,
    Done,
}

pub enum Step {
    Evaluate(AppId, Vec<Plan>),
    /// Nothing is ready, but a running node may yield more.
    Wait,
    Finished,
}

impl<'a> Graph<'a> {
    pub fn new(catalog: &Catalog, filter: &'a Filter, max_depth: usize) -> Self {
        let mut nodes = BTreeMap::<AppId, Node>::new();
        for (id, listed) in &catalog.listed {
            let node = nodes.entry(id.clone()).or_default();
            node.listed = Some(listed.object.clone());
            node.listed_parent = listed.parent.clone();
            if let Some(parent) = &listed.parent {
                nodes
                    .entry(parent.clone())
                    .or_default()
                    .listed_children
                    .push(id.clone());
            }
        }
        for (id, definition) in &catalog.files {
            nodes
                .entry(id.clone())
                .or_default()
                .files
                .push(FileDefinition {
                    definition: definition.clone(),
                    rendered_by: BTreeSet::new(),
                });
        }
        let mut graph = Self {
            nodes,
            queue: VecDeque::new(),
            running: 0,
            filter,
            max_depth,
        };
        for id in graph.ids(|node| node.listed_parent.is_none()) {
            graph.enqueue(&id);
        }
        graph
    }

    pub fn next(&mut self) -> Step {
        loop {
            let Some(id) = self.queue.pop_front() else {
                if self.running > 0 {
                    return Step::Wait;
                }
                // Only apps that are each other's parents can still be waiting.
                match self
                    .nodes
                    .iter()
                    .find(|(_, node)| node.state == State::Waiting)
                {
                    Some((id, _)) => self.enqueue(&id.clone()),
                    None => return Step::Finished,
                }
                continue;
            };
            if let Some(plans) = self.start(&id) {
                self.running += 1;
                return Step::Evaluate(id, plans);
            }
        }
    }

    /// The node's plans, unless it has already been evaluated with them.
    fn start(&mut self, id: &AppId) -> Option<Vec<Plan>> {
        let plans = self.plans(id);
        let depth = self.depth(id);
        let node = self.nodes.get_mut(id)?;
        node.state = State::Done;
        if node.evaluations > 0 && node.outcomes.iter().map(|outcome| &outcome.plan).eq(&plans) {
            return None;
        }
        if node.evaluations == MOST_EVALUATIONS {
            node.warning = Some(format!(
                "{id} and the apps that it renders keep rewriting its spec; its preview shows one of those specs"
            ));
            return None;
        }
        node.state = State::Running;
        node.evaluations += 1;
        node.depth = depth;
        Some(plans)
    }

    pub fn finish(&mut self, id: &AppId, mut outcomes: Vec<Outcome>) {
        self.running -= 1;
        let mut claims = BTreeMap::<AppId, Vec<Definition>>::new();
        let mut touched = BTreeSet::new();
        for outcome in &mut outcomes {
            for (child, definition) in std::mem::take(&mut outcome.children) {
                claims.entry(child).or_default().push(definition);
            }
            for (path, child) in &outcome.rendered_files {
                if let Some(child) = child {
                    self.mark_rendered(path, child, id);
                    touched.insert(child.clone());
                }
            }
        }
        let max_depth = self.max_depth;
        let node = self.nodes.entry(id.clone()).or_default();
        node.warning = None;
        node.unfollowed_edits.clear();
        if node.depth >= max_depth {
            node.warning = depth_warning(id, &claims, max_depth);
            claims.retain(|child, all| child != id && all.iter().any(Definition::is_edited));
            node.unfollowed_edits = std::mem::take(&mut claims).into_keys().collect();
        }
        node.outcomes = outcomes;
        touched.extend(node.listed_children.iter().cloned());
        touched.extend(std::mem::replace(
            &mut node.claimed,
            claims.keys().cloned().collect(),
        ));
        touched.extend(claims.keys().cloned());
        if std::mem::replace(&mut node.state, State::Done) == State::Outdated {
            self.enqueue(id);
        }
        for child in touched {
            let held = &mut self.nodes.entry(child.clone()).or_default().claims;
            match claims.remove(&child) {
                Some(definitions) => held.insert(id.clone(), definitions),
                None => held.remove(id),
            };
            self.enqueue(&child);
        }
    }

    /// Every node's outcomes in name order, and what was cut short.
    pub fn into_outcomes(self) -> (Vec<Outcome>, Vec<String>) {
        let (mut outcomes, mut warnings) = (Vec::new(), Vec::new());
        for node in self.nodes.into_values() {
            outcomes.extend(node.outcomes);
            warnings.extend(node.warning);
        }
        (outcomes, warnings)
    }

    fn ids(&self, wanted: impl Fn(&Node) -> bool) -> Vec<AppId> {
        let nodes = self.nodes.iter().filter(|(_, node)| wanted(node));
        nodes.map(|(id, _)| id.clone()).collect()
    }

    fn enqueue(&mut self, id: &AppId) {
        let Some(node) = self.nodes.get_mut(id) else {
            return;
        };
        match node.state {
            State::Waiting | State::Done => {
                node.state = State::Queued;
                self.queue.push_back(id.clone());
            }
            State::Running => node.state = State::Outdated,
            State::Queued | State::Outdated => {}
        }
    }

    fn mark_rendered(&mut self, path: &str, child: &AppId, parent: &AppId) {
        let files = self
            .nodes
            .get_mut(child)
            .into_iter()
            .flat_map(|node| &mut node.files);
        for file in files {
            if file.definition.file() == Some(path) {
                file.rendered_by.insert(parent.clone());
            }
        }
    }

    /// How many renders lie between a root and the node. A root that is rendered again stays one.
    fn depth(&self, id: &AppId) -> usize {
        let Some(node) = self.nodes.get(id) else {
            return 0;
        };
        let parents = node
            .claims
            .keys()
            .filter(|parent| *parent != id && !node.claimed.contains(parent));
        let depths = parents
            .filter_map(|parent| self.nodes.get(parent))
            .map(|parent| parent.depth + 1);
        depths.min().unwrap_or(0)
    }

    fn plans(&self, id: &AppId) -> Vec<Plan> {
        let Some(node) = self.nodes.get(id) else {
            return Vec::new();
        };
        let plan = |definition: Definition| {
            let parent = match &definition.definer {
                Definer::Parent(parent) if parent != id => Some(parent.clone()),
                _ => node.listed_parent.clone(),
            };
            let ancestors = parent.iter().filter_map(|parent| self.nodes.get(parent));
            let named = self.filter.names(id)
                || ancestors
                    .flat_map(|parent| &parent.outcomes)
                    .any(|outcome| outcome.plan.named);
            Plan {
                id: id.clone(),
                parent,
                listed: node.listed.clone(),
                has_listed_children: !node.listed_children.is_empty(),
                named,
                wanted: named
                    && definition
                        .manifests
                        .iter()
                        .flatten()
                        .any(|one| self.filter.admits(one)),
                definition,
            }
        };
        let mut definitions = node.definitions(id);
        let parent = node
            .listed_parent
            .as_ref()
            .and_then(|it| self.nodes.get(it));
        if parent.is_some_and(|parent| parent.unfollowed_edits.contains(id)) {
            definitions.retain(|definition| definition.definer != Definer::Cluster);
        }
        definitions.into_iter().map(plan).collect()
    }
}

impl Node {
    /// Parents beat files, which beat the cluster.
    fn definitions(&self, id: &AppId) -> Vec<Definition> {
        let mut claims: Vec<_> = self.claims.iter().collect();
        claims.sort_by_key(|(parent, _)| {
            (*parent == id, Some(*parent) != self.listed_parent.as_ref())
        });
        let claims: Vec<&Definition> = claims.into_iter().flat_map(|(_, claims)| claims).collect();
        let by_hand = self
            .files
            .iter()
            .filter(|file| file.is_applied_by_hand(id, &claims));
        let all = claims
            .iter()
            .copied()
            .chain(by_hand.map(|file| &file.definition));
        let mut definitions = distinct(all.cloned().collect());
        for definition in &mut definitions {
            if definition.manifests.base.is_none() {
                definition.manifests.base = self.earlier_manifest(definition);
                definition.is_adopted = definition.manifests.base.is_some();
            }
        }
        if let Some(listed) = &self.listed
            && !definitions.iter().any(|one| self.replaces(one, listed))
        {
            definitions.push(Definition {
                is_fallback: definitions.iter().any(|one| one.file().is_some()),
                ..Definition::new(Definer::Cluster, Pair::both(self.listed.clone()))
            });
        }
        definitions
    }

    /// A repository for many clusters repeats names, and a namesake must not hide the cluster's app.
    fn replaces(&self, definition: &Definition, listed: &Resource) -> bool {
        match definition.definer {
            Definer::File(_) => definition.reads_like(listed),
            _ if self.is_namesake(definition) => {
                definition.specs().base == Some(&listed.value()["spec"])
            }
            _ => true,
        }
    }

    /// Whether a parent puts the app into another cluster than the one that lists it.
    fn is_namesake(&self, definition: &Definition) -> bool {
        let listed_definer = self.listed_parent.clone().map(Definer::Parent);
        definition.is_abroad && listed_definer.as_ref() != Some(&definition.definer)
    }

    /// What the node was before a definer gained it: an app that already runs is only adopted.
    fn earlier_manifest(&self, definition: &Definition) -> Option<Resource> {
        if definition.base_unknown {
            let in_file = || {
                self.files
                    .iter()
                    .find_map(|file| file.definition.manifests.base.clone())
            };
            return self.listed.clone().or_else(in_file);
        }
        match &definition.definer {
            // The cluster is ahead of the base, as when an old commit is previewed.
            Definer::Parent(parent) if self.listed_parent.as_ref() == Some(parent) => None,
            _ if self.is_namesake(definition) => None,
            _ => self.listed.clone(),
        }
    }
}

impl FileDefinition {
    fn is_applied_by_hand(&self, id: &AppId, claims: &[&Definition]) -> bool {
        if claims.is_empty() {
            return self.rendered_by.iter().all(|parent| parent == id);
        }
        // A bootstrap copy of a managed app is not a second app.
        self.rendered_by.is_empty() && !claims.iter().any(|claim| claim.resembles(&self.definition))
    }
}

fn depth_warning(
    id: &AppId,
    claims: &BTreeMap<AppId, Vec<Definition>>,
    max_depth: usize,
) -> Option<String> {
    let cut = match max_depth {
        0 => "--no-recursive".to_owned(),
        _ => format!("--max-depth {max_depth}"),
    };
    let children = match claims.len() {
        0 => return None,
        1 => "the app".to_owned(),
        count => format!("the {count} apps"),
    };
    Some(format!(
        "{children} that {id} yields went unfollowed because of {cut}"
    ))
}
