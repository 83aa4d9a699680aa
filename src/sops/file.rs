//! Whole files, with stand-ins for their encrypted values and without SOPS's own block.
//!
//! Each function notes the values in `encrypted`, and gives nothing for a file that is not SOPS's.

use serde_json::{Map, Value, json};

use super::ciphertext::{Ciphertext, MARKER, stand_in_for};
use super::inventory::Encrypted;
use crate::manifest::yaml;

const METADATA: &str = "sops";
/// Its operator decrypts it in the cluster, so Argo CD applies it as it is.
const APPLIED_ENCRYPTED: &str = "SopsSecret";

/// A Helm value file.
pub fn open_values(file: &str, text: &str, encrypted: &mut Encrypted) -> Option<String> {
    let mut documents = documents(text)?;
    encrypted.value_files.insert(file.to_owned());
    for document in &mut documents {
        open_document(file, "", document, encrypted);
    }
    Some(yaml_stream(&documents))
}

/// A stream of manifests, of which any may be encrypted.
pub fn open_manifests(file: &str, text: &str, encrypted: &mut Encrypted) -> Option<Vec<Value>> {
    let mut documents =
        documents(text).filter(|all| all.iter().any(|it| it["kind"].is_string()))?;
    let is_alone = documents.len() == 1;
    for (index, document) in documents.iter_mut().enumerate() {
        if !has_metadata(document) {
            continue;
        }
        let name = document["metadata"]["name"].as_str();
        let name = name.filter(|name| Ciphertext::parse(name).is_none());
        let name = name.map_or_else(|| name_from_path(file, index), str::to_owned);
        // All values are noted first, so that a change to a guessed one is not lost.
        let prefix = if is_alone { "" } else { &name };
        open_document(file, prefix, &mut document.clone(), encrypted);
        if document["kind"] != APPLIED_ENCRYPTED {
            guess_identity(document, &name);
            open_document(file, "", document, &mut Encrypted::default());
        }
    }
    Some(documents)
}

/// The variables of a `.env` file.
pub fn open_env(file: &str, text: &str, encrypted: &mut Encrypted) -> Option<Map<String, Value>> {
    let entries = text.lines().filter(|line| !line.starts_with('#'));
    let entries = entries.filter_map(|line| line.split_once('='));
    let (metadata, variables): (Vec<_>, Vec<_>) =
        entries.partition(|(name, _)| name.starts_with("sops_"));
    metadata.iter().find(|(name, _)| *name == "sops_mac")?;
    let variable = |(name, value): (&str, &str)| {
        let mut value = Value::from(value);
        replace(file, name, &mut value, encrypted);
        (name.to_owned(), value)
    };
    Some(variables.into_iter().map(variable).collect())
}

/// One stand-in for a file in any of SOPS's formats that is used as one value.
pub fn open_whole(file: &str, text: &str, encrypted: &mut Encrypted) -> Option<String> {
    let mut own = Encrypted::default();
    // SOPS's own block changes with every new recipient, while the content stays.
    let content = open_values(file, text, &mut own)
        .or_else(|| Some(Value::from(open_env(file, text, &mut own)?).to_string()))
        .or_else(|| {
            let (ini, _) = text
                .split_once("[sops]")
                .filter(|_| text.contains(MARKER))?;
            own.add(file, "its content", stand_in_for(ini), None);
            Some(ini.to_owned())
        })?;
    own.note_shown(|_| true);
    encrypted.merge(own);
    Some(stand_in_for(&content))
}

pub fn yaml_stream(documents: &[Value]) -> String {
    Vec::from_iter(documents.iter().map(yaml::to_string)).join("---\n")
}

fn documents(text: &str) -> Option<Vec<Value>> {
    let documents = text.contains(MARKER).then(|| yaml::parse_documents(text))?;
    documents.ok().filter(|all| all.iter().any(has_metadata))
}

fn has_metadata(document: &Value) -> bool {
    document[METADATA]["mac"].is_string()
}

fn open_document(file: &str, prefix: &str, document: &mut Value, encrypted: &mut Encrypted) {
    if let Some(fields) = document.as_object_mut() {
        fields.remove(METADATA);
    }
    replace(file, prefix, document, encrypted);
}

fn replace(file: &str, key: &str, value: &mut Value, encrypted: &mut Encrypted) {
    match value {
        Value::Object(fields) => {
            let dot = if key.is_empty() { "" } else { "." };
            for (name, field) in fields {
                replace(file, &format!("{key}{dot}{name}"), field, encrypted);
            }
        }
        Value::Array(items) => {
            // SOPS keeps a comment in a list as one of its items.
            items.retain(|item| Ciphertext::of(item).is_none_or(|it| it.type_name != "comment"));
            for (index, item) in items.iter_mut().enumerate() {
                replace(file, &format!("{key}[{index}]"), item, encrypted);
            }
        }
        _ => {
            if let Some(ciphertext) = Ciphertext::of(value) {
                let stand_in = ciphertext.stand_in();
                encrypted.add(file, key, ciphertext.text(), Some(&stand_in));
                *value = stand_in;
            }
        }
    }
}

/// Stands for an encrypted kind that the fields do not give away.
pub const UNKNOWN_KIND: &str = "Encrypted";

/// Unless told otherwise, SOPS encrypts even the kind and the name. A stand-in would make the
/// object another one whenever it is encrypted again, so these are guessed or left out.
fn guess_identity(object: &mut Value, name: &str) {
    let length = |value: &Value| Ciphertext::of(value).map(|it| it.length);
    let has_data = object["data"].is_object() || object["stringData"].is_object();
    if let Some(length) = length(&object["kind"]) {
        let mut kinds = ["Secret", "ConfigMap"].into_iter();
        let kind = kinds.find(|kind| has_data && kind.len() == length);
        object["kind"] = kind.unwrap_or(UNKNOWN_KIND).into();
    }
    if let Some(length) = length(&object["apiVersion"]) {
        object["apiVersion"] = if length == 2 { "v1" } else { "getsops.io/v1" }.into();
    }
    remove_if_encrypted(object, "type");
    let Some(metadata) = object.get_mut("metadata") else {
        return;
    };
    if length(&metadata["name"]).is_some() {
        metadata["name"] = json!(name);
    }
    remove_if_encrypted(metadata, "namespace");
    let switches: [(&str, &[&str]); 2] = [
        ("needs-hash", &["true", "false"]),
        ("behavior", &["merge", "create", "replace"]),
    ];
    for (switch, settings) in switches {
        let pointer = format!("/annotations/kustomize.config.k8s.io~1{switch}");
        if let Some(value) = metadata.pointer_mut(&pointer)
            && let Some(setting) = settings.iter().find(|it| Some(it.len()) == length(value))
        {
            *value = json!(setting);
        }
    }
}

fn remove_if_encrypted(object: &mut Value, field: &str) {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|name, value| name != field || Ciphertext::of(value).is_none());
    }
}

/// `db` for the first document of `web/db.enc.yaml`, and `db-2` for the second.
fn name_from_path(file: &str, index: usize) -> String {
    let name = file.rsplit('/').next().unwrap_or(file);
    let stem = name.split('.').find(|part| !part.is_empty());
    let stem = stem.unwrap_or_default().to_ascii_lowercase();
    let stem = stem.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    match index {
        0 => stem,
        _ => format!("{stem}-{}", index + 1),
    }
}
