//! What one cluster holds on one side of the change, as far as the apps at hand tell.

use std::collections::{BTreeMap, HashMap};

use super::app::{App, written_name};
use super::links::{self, Target, Wanted};
use super::objects;
use crate::argocd::{LabelSelector, decode, hooks};
use crate::manifest::Resource;
use crate::side::Side;

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    /// An index into the apps.
    pub app: usize,
    pub resource: &'a Resource,
}

#[derive(Default)]
pub struct Inventory<'a> {
    /// What a sync applies. What it only leaves behind can be named, but is not among these.
    pub applied: Vec<Entry<'a>>,
    /// By kind and namespace, then by name. A Secret's maker is listed as that Secret too.
    named: HashMap<[&'a str; 2], BTreeMap<&'a str, Vec<Entry<'a>>>>,
    /// Whatever has a pod template, by namespace.
    with_pods: HashMap<&'a str, Vec<Entry<'a>>>,
}

/// Where a reference leads.
#[derive(Clone, Copy)]
pub enum Found<'a> {
    Rendered(Entry<'a>),
    /// A controller makes the Secret, so its keys are not known.
    Made,
    /// The object is there, without the key or port.
    Lacking(Entry<'a>),
    Nothing,
}

impl Found<'_> {
    pub fn holds(self) -> bool {
        matches!(self, Self::Rendered(_) | Self::Made)
    }
}

impl<'a> Inventory<'a> {
    pub fn new<'b>(apps: impl IntoIterator<Item = (usize, &'b App<'a>)>, side: Side) -> Self
    where
        'a: 'b,
    {
        let counts = |it: &&Resource| {
            links::takes_part(it.group(), it.kind()) && hooks::is_applied(it.value())
        };
        let mut inventory = Self::default();
        for (index, app) in apps {
            let entry = |resource| Entry {
                app: index,
                resource,
            };
            for resource in app.resources[side].iter().filter(counts) {
                inventory.applied.push(entry(resource));
                inventory.add(entry(resource));
            }
            if side == Side::Target {
                let left = app.left_behind.iter().copied().filter(counts);
                left.for_each(|resource| inventory.add(entry(resource)));
            }
        }
        inventory
    }

    fn add(&mut self, entry: Entry<'a>) {
        let (resource, namespace) = (entry.resource, entry.resource.namespace());
        let made = objects::secrets_made_by(resource).into_iter();
        let own = (resource.kind(), written_name(resource));
        for (kind, name) in made.map(|name| ("Secret", name)).chain([own]) {
            let of_kind = self.named.entry([kind, namespace]).or_default();
            of_kind.entry(name).or_default().push(entry);
        }
        if objects::pod_template(resource).is_some() {
            self.with_pods.entry(namespace).or_default().push(entry);
        }
    }

    /// The objects of this name, and what makes one.
    pub fn get(&self, kind: &'a str, namespace: &'a str, name: &str) -> &[Entry<'a>] {
        let of_kind = self.named.get(&[kind, namespace]);
        of_kind.and_then(|it| it.get(name)).map_or(&[], |it| it)
    }

    /// This side's version of a resource.
    pub fn counterpart(&self, of: &'a Resource) -> Option<&'a Resource> {
        let namesakes = self.get(of.kind(), of.namespace(), written_name(of));
        namesakes.first().map(|it| it.resource)
    }

    pub fn names(&self, kind: &'a str, namespace: &'a str) -> Vec<&'a str> {
        let of_kind = self.named.get(&[kind, namespace]);
        of_kind.iter().flat_map(|it| it.keys()).copied().collect()
    }

    pub fn with_pods(&self, namespace: &str) -> &[Entry<'a>] {
        self.with_pods.get(namespace).map_or(&[], |it| it)
    }

    pub fn find(&self, target: &Target<'a>) -> Found<'a> {
        match &target.object {
            Wanted::Named { kind, name } => {
                let entries = self.get(kind, target.namespace, name);
                match entries.iter().any(|it| it.resource.kind() != *kind) {
                    true => Found::Made,
                    false => best(entries.iter().copied(), target),
                }
            }
            Wanted::Pods {
                labels,
                expressions,
            } => {
                let selector = expressions.and_then(|it| decode::<LabelSelector>(it, "").ok());
                let is_selected = |it: &Entry<'a>| {
                    let label = |key: &str| pod_label(it.resource, key);
                    labels.iter().all(|(key, value)| label(key) == Some(*value))
                        && selector.as_ref().is_none_or(|it| it.matches(label))
                };
                let all = self.with_pods(target.namespace).iter().copied();
                best(all.filter(is_selected), target)
            }
        }
    }
}

pub fn pod_label<'a>(resource: &'a Resource, key: &str) -> Option<&'a str> {
    objects::pod_template(resource)?["metadata"]["labels"][key].as_str()
}

fn best<'a>(candidates: impl Iterator<Item = Entry<'a>>, target: &Target) -> Found<'a> {
    let mut found = Found::Nothing;
    for entry in candidates {
        // Such a Service passes on any port.
        let is_alias = entry.resource.value()["spec"]["type"] == "ExternalName";
        let has = |part| is_alias || objects::parts(entry.resource).contains::<String>(part);
        if target.part.as_ref().is_none_or(has) {
            return Found::Rendered(entry);
        }
        found = Found::Lacking(entry);
    }
    found
}
