//! What someone has added to a live object, which git does not mention and a sync leaves alone.

use serde_json::Value;

use super::authors::{Authors, Role};
use crate::diff::normalize::fold_string_data;
use crate::sync::{self, Method, Stored, Type};

/// What tools write in passing, which configures nothing. `operation` asks Argo CD for a sync.
const PASSING_ROOTS: [&str; 2] = ["status", "operation"];
const PASSING_ANNOTATIONS: [&str; 6] = [
    "kubectl.kubernetes.io/restartedAt",
    "kubernetes.io/change-cause",
    "deployment.kubernetes.io/revision",
    "deprecated.daemonset.template.generation",
    "argocd.argoproj.io/refresh",
    "argocd.argoproj.io/hydrate",
];

/// `synced` as it would be had nobody in `role` added anything. `None` where that is the same.
pub fn without(
    role: Role,
    synced: &Value,
    manifest: &Value,
    authors: &Authors,
    ty: Type,
) -> Option<Value> {
    if authors.iter().all(|it| it.role != role) {
        return None;
    }
    let (mut bare, mut manifest) = (synced.clone(), manifest.clone());
    if let (Some("Secret"), Value::Object(secret)) = (ty.go_name(), &mut manifest) {
        fold_string_data(secret);
    }
    for (name, value) in bare.as_object_mut()? {
        if PASSING_ROOTS.contains(&name.as_str()) {
            continue;
        }
        if remove(role, value, &manifest[name], &authors.field(name)) {
            *value = Value::Null;
        }
    }
    bare.as_object_mut()?
        .retain(|name, value| *value == synced[name] || !value.is_null());
    (bare != *synced)
        .then(|| with_defaults(&bare, synced, ty))
        .filter(|it| it != synced)
}

/// Whoever writes an object also comes to own its defaults, which the server would put back.
fn with_defaults(bare: &Value, synced: &Value, ty: Type) -> Value {
    let replace = sync::Options {
        method: Method::Replace,
        ..sync::Options::default()
    };
    let live = Stored::read(synced, ty);
    sync::sync(Some(&live), bare, replace, ty).stored.object
}

/// Takes the additions out of `value`, and says whether it is one as a whole.
fn remove(role: Role, value: &mut Value, written: &Value, authors: &Authors) -> bool {
    if authors.iter().all(|it| it.role != role) {
        return false;
    }
    let is_addition = written.is_null() && authors.iter().all(|it| it.role == role);
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            fields.retain(|name, value| {
                PASSING_ANNOTATIONS.contains(&name.as_str())
                    || !remove(role, value, &written[name], &authors.field(name))
            });
            fields.is_empty() && written.is_null()
        }
        Value::Array(items) if !items.is_empty() && !authors.is_leaf() => {
            items.retain_mut(|item| {
                let below = authors.item(item);
                let is_theirs =
                    below.foremost().is_some() && below.iter().all(|it| it.role == role);
                match authors.counterpart(item, written) {
                    None if is_theirs => false,
                    written => !remove(role, item, written.unwrap_or(&Value::Null), &below),
                }
            });
            items.is_empty() && written.is_null()
        }
        _ => is_addition,
    }
}
