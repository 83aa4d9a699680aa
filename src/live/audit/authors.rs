//! Who set each field of a live object, as `metadata.managedFields` records it.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::manifest::Resource;
use crate::report::{Drift, UndoneBy};
use crate::sync::ARGOCD_MANAGER;

/// The managers that command lines, consoles and desktop clients write as, and mail addresses.
static PEOPLE: LazyLock<Regex> = LazyLock::new(|| {
    let names = "kubectl|oc|k9s|kubecm|kubenav|lens|openlens|freelens|node-fetch|headlamp|dashboard|mozilla|curl";
    Regex::new(&format!(r"(?i)^({names})($|[-._ ])|^argocd(-server)?$|@")).expect("it is valid")
});
static CONTROLLERS: LazyLock<Regex> = LazyLock::new(|| {
    let words =
        "control|operator|manager|inject|webhook|reconcil|scaler|updater|agent|daemon|reloader";
    Regex::new(&format!(
        r"(?i){words}|^(kube|argocd|k3s|keda|kyverno|istio|pilot|rancher)"
    ))
    .expect("it is valid")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Controller,
    Sync,
    /// Its name does not say which it is.
    Unknown,
    Person,
}

/// One entry of `managedFields`, at one place in the object.
#[derive(Clone, Copy)]
pub struct Author<'a> {
    pub name: &'a str,
    pub role: Role,
    /// Its last write to the object, which is as near as Kubernetes records it.
    time: Option<&'a str>,
    fields: &'a Value,
    /// It owns a list or map above this place as one value.
    pub owns_whole: bool,
}

/// Those who own a place, or something below it.
#[derive(Clone, Default)]
pub struct Authors<'a>(Vec<Author<'a>>);

impl<'a> Authors<'a> {
    /// Those in `trusted` count as controllers, whatever their names.
    pub fn of(object: &'a Resource, trusted: &[&str]) -> Self {
        let entries = object.value()["metadata"]["managedFields"].as_array();
        let author = |entry: &'a Value| {
            let name = entry["manager"].as_str().unwrap_or_default();
            // The server keeps its own keys there, under the name that it also gives its users' edits.
            let is_own_secret = name == "argocd-server" && object.name() == "argocd-secret";
            Author {
                name,
                role: match is_own_secret || trusted.contains(&name) {
                    true => Role::Controller,
                    false => role(name),
                },
                time: entry["time"].as_str(),
                fields: &entry["fieldsV1"],
                owns_whole: false,
            }
        };
        let entries = entries.into_iter().flatten();
        let entries = entries.filter(|it| it["subresource"] != "status");
        let authors = entries.map(author);
        Self(authors.filter(|it| !it.is_at_leaf()).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Author<'a>> {
        self.0.iter()
    }

    pub fn field(&self, name: &str) -> Self {
        let key = format!("f:{name}");
        self.step(|fields| fields.get(&key))
    }

    pub fn item(&self, item: &Value) -> Self {
        self.step(|fields| {
            let mut entries = fields.as_object()?.iter();
            Some(entries.find(|(key, _)| names_item(key, item))?.1)
        })
    }

    /// The item of `list` that has the same key as `item`, which is in the list that they own.
    pub fn counterpart<'v>(&self, item: &Value, list: &'v Value) -> Option<&'v Value> {
        let keys = self.iter().filter_map(|it| it.fields.as_object()).flatten();
        let key = keys.map(|(key, _)| key).find(|it| names_item(it, item))?;
        list.as_array()?.iter().find(|it| names_item(key, it))
    }

    /// Whether the place is owned as one value, so that nothing below it has an owner of its own.
    pub fn is_leaf(&self) -> bool {
        self.iter().all(Author::is_at_leaf)
    }

    /// A person, if any is among them, and of several the last.
    pub fn foremost(&self) -> Option<&Author<'a>> {
        self.iter().max_by_key(|it| (it.role, it.time))
    }

    fn step(&self, below: impl Fn(&'a Value) -> Option<&'a Value>) -> Self {
        let is_leaf = self.is_leaf();
        let step = |author: &Author<'a>| {
            Some(Author {
                fields: match is_leaf {
                    true => author.fields,
                    false => below(author.fields)?,
                },
                owns_whole: is_leaf,
                ..*author
            })
        };
        Self(self.iter().filter_map(step).collect())
    }
}

impl Author<'_> {
    fn is_at_leaf(&self) -> bool {
        self.fields.as_object().is_none_or(|it| it.is_empty())
    }
}

pub fn drift(author: Option<&Author>, undone_by: UndoneBy) -> Drift {
    Drift {
        set_by: author.map(|it| it.name.to_owned()),
        set_at: author.and_then(|it| Some(it.time?.to_owned())),
        undone_by,
    }
}

fn role(manager: &str) -> Role {
    match manager {
        ARGOCD_MANAGER | "argocd-application-controller" => Role::Sync,
        _ if PEOPLE.is_match(manager) && !manager.contains("operator") => Role::Person,
        _ if CONTROLLERS.is_match(manager) => Role::Controller,
        _ => Role::Unknown,
    }
}

/// `k:{"name":"web"}` names an item by its fields, and `v:"x"` by its value.
fn names_item(key: &str, item: &Value) -> bool {
    let parsed = |json| serde_json::from_str::<Value>(json).unwrap_or_default();
    match key.split_once(':') {
        Some(("v", json)) => parsed(json) == *item,
        Some(("k", json)) => parsed(json).as_object().is_some_and(|fields| {
            // A manifest may leave the one key field that has a default to the server.
            let fits = |(name, value): (&String, &Value)| match item.get(name) {
                Some(own) => own == value,
                None => name == "protocol" && value == "TCP",
            };
            fields.iter().all(fits)
        }),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_managers_name_says_what_it_is() {
        let cases = [
            (
                Role::Person,
                "kubectl kubectl-edit kubectl-client-side-apply kubectl.exe k9s Mozilla argocd-server ann@example.test",
            ),
            (
                Role::Controller,
                "kube-controller-manager cainjector manager Reloader argocd-image-updater ocs-operator dashboard-operator",
            ),
            (Role::Sync, "argocd-controller"),
            (Role::Unknown, "helm main ann"),
        ];
        for (expected, names) in cases {
            for name in names.split(' ') {
                assert_eq!(role(name), expected, "{name}");
            }
        }
    }
}
