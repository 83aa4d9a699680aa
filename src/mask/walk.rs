//! Masks what an object itself shows to be secret, and notes the values that it took out.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::masks::{self, Masks, Span};
use super::names::{self, KEYWORD};
use super::{assignments, credentials, embedded, shapes};
use crate::argocd::repo_url;
use crate::manifest::well_known::LAST_APPLIED;
use crate::manifest::yaml;

const DATA_FIELDS: [&str; 3] = ["data", "stringData", "binaryData"];
/// Any other field of a Secret is a mistake, such as misspelt or wrongly indented data.
const PUBLIC_FIELDS: &str = "apiVersion kind metadata type immutable data stringData binaryData";
const PUBLIC_METADATA: &str = "name generateName namespace labels annotations finalizers \
    ownerReferences uid selfLink resourceVersion generation managedFields creationTimestamp \
    deletionTimestamp deletionGracePeriodSeconds";
/// How many documents deep a string is parsed. Below that it is only scanned.
const DEEPEST: usize = 3;

/// What a walk has met.
#[derive(Default)]
pub struct Found {
    /// Each masked value, after its name.
    pub values: Vec<(String, String)>,
    /// Keys of Secrets that have no value, and so may be the end of the value before them.
    pub stray_keys: Vec<String>,
    /// Images, and the names by which other objects are referred to.
    pub public: Vec<String>,
}

#[derive(Default)]
pub struct Walk<'a> {
    pub masks: Masks,
    pub found: Found,
    pub sensitive_annotations: &'a [String],
    /// Those found earlier. Normalising a Secret turns a missing value into an empty one.
    pub stray_keys: HashSet<String>,
    pub depth: usize,
}

impl Walk<'_> {
    pub fn object(&mut self, object: &mut Value) {
        // A schema describes passwords and holds none.
        if object["kind"] == "CustomResourceDefinition" {
            return;
        }
        if let Value::Object(fields) = object
            && is_secret(fields)
            && is_core_group(fields)
        {
            self.stray_fields(fields, PUBLIC_FIELDS);
            if let Some(Value::Object(metadata)) = fields.get_mut("metadata") {
                self.stray_fields(metadata, PUBLIC_METADATA);
            }
        }
        self.value("", object);
    }

    fn value(&mut self, name: &str, value: &mut Value) {
        match value {
            Value::Object(fields) if name == "sops" && fields.contains_key("mac") => {
                *value = self.masks.get(name, value.take()).into();
            }
            Value::Object(fields) => self.map(name, fields),
            Value::Array(items) => self.list(name, items),
            Value::Number(number) if names::holds_secret(name, &number.to_string()) => {
                self.hide(name, name, value);
            }
            Value::String(text) if names::holds_secret(name, text) => self.hide(name, name, value),
            Value::String(text) => self.text(name, text),
            _ => {}
        }
    }

    /// Other resources carry Secrets too: in Helm values, in patches, as templates.
    fn map(&mut self, parent: &str, fields: &mut Map<String, Value>) {
        let is_secret = is_secret(fields);
        if is_secret {
            self.annotations(fields);
        }
        if parent.ends_with("Ref") {
            let name = fields.get("name").and_then(Value::as_str);
            self.found.public.extend(name.map(str::to_owned));
        }
        let patches_secret = patches_secret(fields);
        let label = label(fields).unwrap_or(parent).to_owned();
        // An ExternalSecret's `secretKey` is the key that it fills.
        let is_reference = fields.contains_key("remoteRef");
        for (name, value) in fields.iter_mut() {
            match name.as_str() {
                name if is_secret && DATA_FIELDS.contains(&name) => self.by_key(name, value),
                "patch" if patches_secret => self.patch(value),
                "value" | "string" => self.value(&label, value),
                _ if is_reference => self.value("", value),
                name => self.value(name, value),
            }
        }
        self.mistyped_entries(&label, fields);
    }

    fn list(&mut self, name: &str, items: &mut [Value]) {
        let mut flag: Option<String> = None;
        for item in items {
            let text = item.as_str().unwrap_or_default();
            let is_flag = text.starts_with('-') && !text.contains(['=', ' ']);
            let next_flag = is_flag.then(|| text.to_owned());
            let owner = flag.as_deref().filter(|_| !text.starts_with("--"));
            let is_plain_item = item.is_string() && !names::item_holds_secret(name, text);
            let name = if is_plain_item { "" } else { name };
            self.value(owner.unwrap_or(name), item);
            flag = next_flag;
        }
    }

    fn annotations(&mut self, secret: &mut Map<String, Value>) {
        let metadata = secret.get_mut("metadata");
        let annotations = metadata.and_then(|it| it.get_mut("annotations")?.as_object_mut());
        for (name, value) in annotations.into_iter().flatten() {
            if name == LAST_APPLIED {
                *value = self.masks.get(name, value.take()).into();
            } else if self.sensitive_annotations.contains(name) {
                self.hide(name, "password", value);
            }
        }
    }

    fn stray_fields(&mut self, fields: &mut Map<String, Value>, public: &str) {
        let is_stray = |name: &str| !names::is_among(public, name);
        self.hide_keys(fields, |_, key, value| {
            (is_stray(key) && value.is_null() && !shapes::is_ordinary(key)).then_some(0)
        });
        for (name, value) in fields.iter_mut().filter(|(name, _)| is_stray(name)) {
            self.by_key(name, value);
        }
    }

    fn by_key(&mut self, field: &str, data: &mut Value) {
        match data {
            Value::Null => {}
            Value::Object(entries) => {
                self.hide_keys(entries, Self::start_of_value_in_data_key);
                for (key, value) in entries {
                    self.hide(&format!("{field}/{key}"), key, value);
                }
            }
            _ => self.hide(field, field, data),
        }
    }

    /// `{password:abc}` and `{password: a,bc}` both make a key of what was meant as a value.
    fn start_of_value_in_data_key(&mut self, key: &str, value: &Value) -> Option<usize> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
        let is_template = !shapes::is_literal(key) && key.contains(['{', '$', '<']);
        if !key.chars().all(is_allowed) && !is_template {
            let name = key.split_once([':', '=']).map(|(name, _)| name);
            let name = name.filter(|name| names::is_usual_key(name));
            return Some(name.map_or(0, |name| name.len() + 1));
        }
        if value.is_null() && !is_template && !names::is_usual_key(key) {
            self.found.stray_keys.push(key.to_owned());
            return Some(0);
        }
        (value == "" && self.stray_keys.contains(key)).then_some(0)
    }

    /// The same typos outside a Secret.
    fn mistyped_entries(&mut self, label: &str, fields: &mut Map<String, Value>) {
        if !fields.values().any(Value::is_null) {
            return;
        }
        let is_masked =
            |value: &Value| value.as_str().is_some_and(|it| it.starts_with(masks::MASK));
        let has_secret = fields.values().any(is_masked);
        self.hide_keys(fields, |_, key, value| match key.split_once([':', '=']) {
            _ if !value.is_null() || key.contains(masks::MASK) => None,
            Some(("value", rest)) => names::holds_secret(label, rest).then_some("value:".len()),
            Some((name, rest)) if names::holds_secret(name, rest) => Some(name.len() + 1),
            _ => (has_secret && !shapes::is_ordinary(key)).then_some(0),
        });
    }

    /// Masks each key from where `start_of_value` says.
    fn hide_keys(
        &mut self,
        fields: &mut Map<String, Value>,
        start_of_value: impl Fn(&mut Self, &str, &Value) -> Option<usize>,
    ) {
        let to_hide = |(key, value): (&String, &Value)| {
            Some((key.clone(), start_of_value(self, key, value)?))
        };
        for (key, start) in Vec::from_iter(fields.iter().filter_map(to_hide)) {
            let (name, secret) = key.split_at(start);
            self.found.values.push((name.to_owned(), secret.to_owned()));
            let mask = self.masks.get(&format!("key/{name}"), secret.into());
            let value = fields.remove(&key).unwrap_or_default();
            fields.insert(format!("{name}{mask}"), value);
        }
    }

    /// A patch may hold any part of a Secret, in more than one syntax, so all of it is masked.
    fn patch(&mut self, patch: &mut Value) {
        let parsed = patch.as_str().and_then(|text| yaml::parse_first(text).ok());
        match parsed.as_ref().unwrap_or(patch) {
            Value::Array(operations) => {
                for operation in operations {
                    let path = operation["path"].as_str().unwrap_or_default();
                    if is_data_path(path) {
                        self.note(path, &operation["value"]);
                    }
                }
            }
            merged => DATA_FIELDS.iter().for_each(|it| self.note(it, &merged[it])),
        }
        *patch = self.masks.get("patch", patch.take()).into();
    }

    fn text(&mut self, name: &str, text: &mut String) {
        if matches!(name, "image" | "secretName") {
            self.found.public.push(text.clone());
        }
        let mut spans = self.spans(text);
        if name == "repoURL" {
            spans.extend(repo_url::login_range(text).map(|it| Span::new(it, credentials::LOGIN)));
        }
        if spans.is_empty() {
            return;
        }
        for span in &spans {
            let value = text[span.range.clone()].to_owned();
            self.found.values.push((span.name.clone(), value));
        }
        let mask = |name: &str, value| self.masks.get(&format!("text/{name}"), value);
        *text = masks::replace_spans(text, spans, mask);
    }

    pub fn spans(&mut self, text: &str) -> Vec<Span> {
        let mut spans = credentials::spans(text);
        if !text.contains([':', '=', ' ', '>']) {
            return spans;
        }
        spans.extend(embedded::spans(text));
        spans.extend(assignments::spans(text));
        // Only a parser sees through aliases, and finds a value that is not beside its name.
        for (name, value) in self.secrets_of_documents(text) {
            for line in value.lines().map(str::trim).filter(|it| !it.is_empty()) {
                masks::add_unless_covered(text, &name, line, &mut spans);
            }
            self.found.values.push((name, value));
        }
        spans
    }

    fn secrets_of_documents(&self, text: &str) -> Vec<(String, String)> {
        let is_document = text.contains('\n') || text.starts_with(['{', '[']);
        let may_hold_secret = || text.contains("patch") || KEYWORD.is_match(text);
        if self.depth == DEEPEST || !is_document || !may_hold_secret() {
            return Vec::new();
        }
        let mut inner = Walk {
            sensitive_annotations: self.sensitive_annotations,
            depth: self.depth + 1,
            ..Walk::default()
        };
        for mut document in yaml::documents(text).map_while(Result::ok) {
            if document.value.is_object() || document.value.is_array() {
                inner.object(&mut document.value);
            }
        }
        inner.found.values
    }

    fn hide(&mut self, place: &str, name: &str, value: &mut Value) {
        self.note(name, value);
        *value = self.masks.get(place, value.take()).into();
    }

    fn note(&mut self, name: &str, value: &Value) {
        let text = match value {
            Value::Object(fields) => return fields.iter().for_each(|(key, it)| self.note(key, it)),
            Value::Array(items) => return items.iter().for_each(|item| self.note(name, item)),
            Value::Null | Value::Bool(_) => return,
            Value::Number(number) => number.to_string(),
            Value::String(text) => text.clone(),
        };
        self.found.values.push((name.to_owned(), text));
    }
}

/// The name that a neighbouring field gives to `value`, as in an `env` entry or a JSON patch.
fn label(fields: &Map<String, Value>) -> Option<&str> {
    let text = |name| fields.get(name).and_then(Value::as_str);
    match text("path").filter(|_| fields.contains_key("op")) {
        // Only a Secret has this field.
        Some(path) if path.starts_with("/stringData/") => Some("password"),
        path => path.or(text("name")).or(text("key")),
    }
}

/// A Kustomize patch names its target beside the text, by any of kind, name and labels.
fn patches_secret(fields: &Map<String, Value>) -> bool {
    let (Some(Value::Object(target)), Some(patch)) = (fields.get("target"), fields.get("patch"))
    else {
        return false;
    };
    let kind = target
        .get("kind")
        .and_then(Value::as_str)
        .unwrap_or_default();
    // The kind is a regular expression.
    let may_be_secret = kind.is_empty() || kind.contains(['|', '.', '(', '[']);
    let touches_data = || {
        let text = patch.to_string();
        let mut words = text
            .split("\\n")
            .flat_map(|it| it.split(|c: char| !c.is_alphabetic()));
        words.any(|word| DATA_FIELDS.contains(&word))
    };
    is_secret(target) || may_be_secret && touches_data()
}

fn is_data_path(pointer: &str) -> bool {
    let field = pointer.split('/').nth(1);
    field.is_some_and(|field| DATA_FIELDS.contains(&field))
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
