//! Replaces the values of Secrets, wherever in an object they are.
//!
//! Under one key, equal values get equal masks and different values get different ones. So masked
//! objects differ exactly where the real ones do, and nothing later needs the real ones.

mod embedded;
mod scrub;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use serde_json::{Map, Value};

pub use scrub::scrub;

use super::Options;
use super::normalize::LAST_APPLIED;
use crate::argocd::repo_url;

/// No mask is valid base64, so a masked Secret cannot be applied by mistake.
const MASK: &str = "***";

const DATA_FIELDS: [&str; 3] = ["data", "stringData", "binaryData"];
/// Any other field of a Secret is a mistake, such as misspelt or wrongly indented data.
const PUBLIC_FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "type", "immutable"];
const PUBLIC_METADATA: [&str; 15] = [
    "name",
    "generateName",
    "namespace",
    "labels",
    "annotations",
    "finalizers",
    "ownerReferences",
    "uid",
    "selfLink",
    "resourceVersion",
    "generation",
    "managedFields",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
];

/// A copy of one object that is fit to print. `--show-secrets` leaves it as it is.
pub fn masked(object: &Value, options: &Options) -> Value {
    let mut object = object.clone();
    mask_pair(Some(&mut object), None, options);
    object
}

pub fn mask_pair(old: Option<&mut Value>, new: Option<&mut Value>, options: &Options) {
    if options.show_secrets {
        return;
    }
    let mut masker = Masker::new(options);
    for object in [old, new].into_iter().flatten() {
        masker.object(object);
        masker.masks.start_new_side();
    }
}

/// The masks handed out so far.
#[derive(Default)]
struct Masks {
    by_key: HashMap<String, KeyMasks>,
}

#[derive(Default)]
struct KeyMasks {
    by_value: HashMap<Value, String>,
    /// How many of the values the old side had.
    old_values: usize,
}

impl Masks {
    fn get(&mut self, key: &str, value: Value) -> String {
        let masks = self.by_key.entry(key.to_owned()).or_default();
        let number = masks.by_value.len() - masks.old_values + 1;
        let mask = match (masks.old_values, number) {
            (0, 1) => MASK.to_owned(),
            (0, _) => format!("{MASK} ({number})"),
            (_, 1) => format!("{MASK} (changed)"),
            (_, _) => format!("{MASK} (changed, {number})"),
        };
        masks.by_value.entry(value).or_insert(mask).clone()
    }

    fn replace(&mut self, key: &str, value: &mut Value) {
        *value = self.get(key, value.take()).into();
    }

    fn start_new_side(&mut self) {
        for masks in self.by_key.values_mut() {
            masks.old_values = masks.by_value.len();
        }
    }

    fn into_values(self) -> impl Iterator<Item = Value> {
        self.by_key
            .into_values()
            .flat_map(|masks| masks.by_value.into_keys())
    }
}

struct Masker<'a> {
    masks: Masks,
    sensitive_annotations: &'a [String],
}

impl<'a> Masker<'a> {
    fn new(options: &'a Options) -> Self {
        Self {
            masks: Masks::default(),
            sensitive_annotations: &options.sensitive_annotations,
        }
    }

    fn object(&mut self, object: &mut Value) {
        if let Value::Object(fields) = object
            && is_secret(fields)
            && is_core_group(fields)
        {
            self.stray_fields(fields);
        }
        self.walk(object);
    }

    /// Other resources carry Secrets too: in Helm values, in patches, as templates.
    fn walk(&mut self, value: &mut Value) {
        match value {
            Value::Object(fields) => {
                if is_secret(fields) {
                    self.secret(fields);
                }
                self.patch_of_secret(fields);
                self.repository_url(fields);
                fields.values_mut().for_each(|field| self.walk(field));
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.walk(item)),
            Value::String(text) => {
                if let Some(masked) = embedded::mask(text, &mut self.masks) {
                    *text = masked;
                }
            }
            _ => {}
        }
    }

    fn secret(&mut self, secret: &mut Map<String, Value>) {
        for name in DATA_FIELDS {
            if let Some(data) = secret.get_mut(name) {
                self.by_key(name, data);
            }
        }
        let annotations = secret
            .get_mut("metadata")
            .and_then(|metadata| metadata.get_mut("annotations"));
        for (name, value) in annotations
            .and_then(Value::as_object_mut)
            .into_iter()
            .flatten()
        {
            if name == LAST_APPLIED || self.sensitive_annotations.contains(name) {
                self.masks.replace(name, value);
            }
        }
    }

    fn stray_fields(&mut self, secret: &mut Map<String, Value>) {
        for (name, value) in secret.iter_mut() {
            if !PUBLIC_FIELDS.contains(&name.as_str()) && !DATA_FIELDS.contains(&name.as_str()) {
                self.by_key(name, value);
            }
        }
        let metadata = secret.get_mut("metadata").and_then(Value::as_object_mut);
        for (name, value) in metadata.into_iter().flatten() {
            if !PUBLIC_METADATA.contains(&name.as_str()) {
                self.by_key(name, value);
            }
        }
    }

    fn by_key(&mut self, field: &str, data: &mut Value) {
        match data {
            Value::Null => {}
            Value::Object(entries) => {
                for (key, value) in entries {
                    self.masks.replace(&format!("{field}/{key}"), value);
                }
            }
            _ => self.masks.replace(field, data),
        }
    }

    /// A Kustomize patch names its kind beside the text, and may hold any part of the Secret.
    fn patch_of_secret(&mut self, fields: &mut Map<String, Value>) {
        if fields
            .get("target")
            .and_then(Value::as_object)
            .is_some_and(is_secret)
            && let Some(patch) = fields.get_mut("patch")
        {
            self.masks.replace("patch", patch);
        }
    }

    fn repository_url(&mut self, fields: &mut Map<String, Value>) {
        if let Some(Value::String(url)) = fields.get_mut("repoURL")
            && let Some(login) = repo_url::login_range(url)
        {
            let mask = self.masks.get("repoURL", url[login.clone()].into());
            url.replace_range(login, &mask);
        }
    }
}

fn is_secret(fields: &Map<String, Value>) -> bool {
    let kind = fields.get("kind").and_then(Value::as_str);
    kind.is_some_and(|kind| kind.trim().eq_ignore_ascii_case("Secret"))
}

/// A custom resource's group has a dot, so anything else is at most a misspelling of `v1`.
fn is_core_group(fields: &Map<String, Value>) -> bool {
    let api_version = fields.get("apiVersion").and_then(Value::as_str);
    !api_version.is_some_and(|text| text.contains('.'))
}
