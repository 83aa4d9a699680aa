//! An object in the cluster, with the records by which a sync decides what to delete.

use serde_json::{Map, Value};

use super::field_set::FieldSet;
use super::schema::Type;
use super::server::canonical;
use crate::manifest::well_known::LAST_APPLIED;
use crate::manifest::yaml;

/// The manager name under which Argo CD writes.
pub const ARGOCD_MANAGER: &str = "argocd-controller";

/// The metadata that the server maintains, which no manifest can change.
const BOOKKEEPING: [&str; 6] = [
    "creationTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
];

#[derive(Clone, Debug)]
pub struct Stored {
    /// Without the server's bookkeeping and the last-applied annotation.
    pub object: Value,
    /// The manifest of the last client-side apply.
    pub last_applied: Option<Value>,
    pub managers: Vec<Manager>,
}

/// One entry of `metadata.managedFields`.
#[derive(Clone, Debug)]
pub struct Manager {
    pub name: String,
    pub operation: Operation,
    pub fields: FieldSet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Apply,
    /// An update that wrote the last-applied annotation.
    ClientSideApply,
    Update,
    /// A write to a subresource, such as `scale`.
    Subresource,
}

impl Stored {
    /// From an object as the server sends it.
    pub fn read(object: &Value, ty: Type) -> Self {
        let metadata = &object["metadata"];
        let applied = metadata["annotations"][LAST_APPLIED].as_str();
        let applied = applied.and_then(|text| serde_json::from_str(text).ok());
        let entries = metadata["managedFields"].as_array().into_iter().flatten();
        let mut object = without_bookkeeping(object);
        canonical::normalize(&mut object, ty);
        Self {
            object,
            last_applied: applied
                .filter(Value::is_object)
                .as_ref()
                .map(without_bookkeeping),
            managers: entries.map(Manager::read).collect(),
        }
    }

    /// All that the chosen managers own.
    pub fn owned(&self, chosen: impl Fn(&Manager) -> bool) -> FieldSet {
        let managers = self.managers.iter().filter(|manager| chosen(manager));
        FieldSet::union(managers.map(|manager| &manager.fields))
    }

    /// What anyone has set other than by applying the app's manifests.
    pub fn owned_by_others(&self) -> FieldSet {
        self.owned(|it| it.name != ARGOCD_MANAGER && it.operation != Operation::ClientSideApply)
    }
}

impl Manager {
    pub fn argocd(operation: Operation, fields: FieldSet) -> Self {
        Self {
            name: ARGOCD_MANAGER.to_owned(),
            operation,
            fields,
        }
    }

    fn read(entry: &Value) -> Self {
        let fields = FieldSet::decode(&entry["fieldsV1"]);
        let annotations = fields.field("metadata").field("annotations");
        let operation = if !entry["subresource"].is_null() {
            Operation::Subresource
        } else if entry["operation"] == "Apply" {
            Operation::Apply
        } else if annotations.field(LAST_APPLIED).is_member() {
            Operation::ClientSideApply
        } else {
            Operation::Update
        };
        Self {
            name: entry["manager"].as_str().unwrap_or_default().to_owned(),
            operation,
            fields,
        }
    }

    pub fn is_argocd_apply(&self) -> bool {
        self.name == ARGOCD_MANAGER && self.operation == Operation::Apply
    }
}

/// A copy without what is never a difference.
pub fn without_bookkeeping(object: &Value) -> Value {
    let copy = |(name, value): (&String, &Value)| match (name.as_str(), value) {
        ("metadata", Value::Object(metadata)) => (name.clone(), own_metadata(metadata).into()),
        _ => (name.clone(), value.clone()),
    };
    let fields = object.as_object().into_iter().flatten();
    let mut object = fields.map(copy).collect();
    yaml::normalize_numbers(&mut object);
    object
}

fn own_metadata(metadata: &Map<String, Value>) -> Map<String, Value> {
    let own = (metadata.iter()).filter(|(name, _)| !BOOKKEEPING.contains(&name.as_str()));
    let mut own: Map<_, _> = own.map(|(name, it)| (name.clone(), it.clone())).collect();
    if let Some(Value::Object(annotations)) = own.get_mut("annotations") {
        annotations.remove(LAST_APPLIED);
    }
    let is_empty = |map: &Value| map.is_null() || map.as_object().is_some_and(Map::is_empty);
    own.retain(|name, value| name != "annotations" || !is_empty(value));
    own
}
