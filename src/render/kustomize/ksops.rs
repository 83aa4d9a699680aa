//! ksops generators, without ksops or its keys.
//!
//! What a generator would yield is worked out from its encrypted files and added to the
//! kustomization that lists it, so that kustomize runs no plugin at all.

use std::fs;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value, json};

use super::{fields, on_disk, plugin_config};
use crate::error::{Context, Error, Result};
use crate::git::Snapshot;
use crate::manifest::well_known::{self, is_kustomization};
use crate::manifest::{decode_lossy, decode_text, scalar_text, yaml};
use crate::render::paths;
use crate::sops::{self, Encrypted};

const BEHAVIOR: &str = "kustomize.config.k8s.io/behavior";
const NEEDS_HASH: &str = "kustomize.config.k8s.io/needs-hash";
/// What kustomize turns [`NEEDS_HASH`] into, and honours on any resource.
const HASH_MARK: &str = "internal.config.kubernetes.io/needsHashSuffix";

/// The configuration of one generator.
#[derive(Clone)]
pub struct Generator {
    /// The file that holds it: the kustomization itself, for one that is inline.
    pub file: String,
    /// The folder of the kustomization that lists it, from which its paths start.
    pub root: String,
    /// As a user should see it before allowing the real program.
    pub description: String,
    pub config: Value,
}

pub fn is_generator(config: &Value) -> bool {
    let text = |field: &str| config[field].as_str().unwrap_or_default();
    text("apiVersion").starts_with("viaduct.ai/") && text("kind").starts_with("ksops")
}

/// Whether a build failed because this machine has no ksops or no key, as most machines do.
pub fn cannot_run(error: &Error) -> bool {
    let complaints = [
        "executable file not found",
        "ksops: no such file",
        "unable to load exec plugin",
        "unable to find plugin root",
        "expected file with Go object code",
        "Error getting data key",
        "Failed to get the data key",
    ];
    complaints.iter().any(|it| error.message.contains(it))
}

impl Generator {
    /// Every file that it reads, as written.
    pub fn references(&self) -> Vec<&str> {
        let mut references = Vec::from_iter(strings(&self.config["files"]));
        for secret in items(&self.config["secretFrom"]) {
            let files = strings(&secret["files"]).chain(strings(&secret["binaryFiles"]));
            references.extend(files.map(|entry| key_and_path(entry).1));
            references.extend(strings(&secret["envs"]));
        }
        references
    }

    /// The program that it names, if that is a file of the repository.
    pub fn own_program(&self) -> Option<String> {
        let function = annotation(&self.config, "config.kubernetes.io/function").as_str()?;
        let function = yaml::parse_first(function).ok()?;
        let path = function["exec"]["path"].as_str()?;
        (path.contains('/') && paths::join(&self.root, path).is_ok()).then(|| path.to_owned())
    }

    /// The objects that it yields, with stand-ins for their encrypted values.
    pub fn objects(&self, snapshot: &Snapshot, encrypted: &mut Encrypted) -> Result<Vec<Value>> {
        if self.config["files"].is_null() && self.config["secretFrom"].is_null() {
            return Err(
                Error::new("a ksops generator has no files and no secretFrom")
                    .with_hint("list the encrypted files under one of them"),
            );
        }
        let mut opener = Opener {
            snapshot,
            root: &self.root,
            encrypted,
        };
        let mut objects = Vec::new();
        for reference in strings(&self.config["files"]) {
            objects.extend(opener.open(reference, sops::open_manifests)?);
        }
        for description in items(&self.config["secretFrom"]) {
            objects.push(opener.secret(description)?);
        }
        Ok(objects)
    }

    /// Finds its values in what the real program has `built`. Those of Secrets are masked anyway.
    pub fn note_decrypted(
        &self,
        snapshot: &Snapshot,
        built: &[Value],
        decrypted: &mut Encrypted,
    ) -> Result<()> {
        let objects = self.objects(snapshot, &mut Encrypted::default())?;
        for object in objects.iter().filter(|it| it["kind"] != "Secret") {
            for real in built.iter().filter(|it| may_have_become(object, it)) {
                decrypted.note_decrypted(object, real);
            }
        }
        Ok(())
    }

    /// Puts `objects` in its place, in the copy of its repository that is at `repository`.
    pub fn replace(&self, repository: &Path, objects: &[Value]) -> Result<()> {
        let directory = repository.join(&self.root);
        let (merged, plain): (Vec<_>, Vec<_>) = objects.iter().partition(|it| merges(it));
        let name = sops::stand_in_for(&format!("{} {}", self.file, self.config));
        let name = format!(".ksops-{name}.yaml");
        let resources = Vec::from_iter(plain.into_iter().map(as_resource));
        fs::write(directory.join(&name), sops::yaml_stream(&resources))?;

        let is_inline = is_kustomization(&self.file);
        if !is_inline {
            let file = repository.join(&self.file);
            let others = without_ksops(yaml::parse_documents(&decode_text(&fs::read(&file)?)?)?);
            fs::write(file, others)?;
        }
        on_disk::rewrite_in(&directory, |kustomization| {
            fields::list_mut(kustomization, "generators").retain_mut(|entry| {
                if let Some(inline) = entry.as_str().and_then(plugin_config::inline_objects) {
                    *entry = without_ksops(inline).into();
                }
                *entry != ""
            });
            fields::list_mut(kustomization, "resources").push(name.into());
            for object in merged {
                let field = match object["kind"] == "Secret" {
                    true => "secretGenerator",
                    false => "configMapGenerator",
                };
                fields::list_mut(kustomization, field).push(as_generator(object));
            }
            Ok(())
        })
    }
}

/// Kustomize may have added to the name. Where the name or the kind is encrypted too, only the
/// fields can tell.
fn may_have_become(opened: &Value, built: &Value) -> bool {
    let [name, built_name] = [opened, built].map(|it| it["metadata"]["name"].as_str());
    let is_named_alike = built_name.is_some_and(|it| it.contains(name.unwrap_or_default()));
    let mut content = opened.as_object().into_iter().flatten();
    (built["kind"] == opened["kind"] || opened["kind"] == sops::UNKNOWN_KIND)
        && (is_named_alike
            || content.all(|(field, it)| field == "metadata" || has_fields_of(it, &built[field])))
}

fn has_fields_of(opened: &Value, built: &Value) -> bool {
    match opened.as_object() {
        Some(fields) => (fields.iter()).all(|(name, it)| has_fields_of(it, &built[name])),
        None => opened.is_null() || !built.is_null(),
    }
}

struct Opener<'a> {
    snapshot: &'a Snapshot,
    root: &'a str,
    encrypted: &'a mut Encrypted,
}

impl Opener<'_> {
    fn open<T>(
        &mut self,
        reference: &str,
        open: fn(&str, &str, &mut Encrypted) -> Option<T>,
    ) -> Result<T> {
        let path = paths::join(self.root, reference)?;
        let content = self.snapshot.read(&path).map_err(|error| {
            error.or_hint("correct the path; it starts from the kustomization's folder")
        })?;
        let text = decode_lossy(&content);
        if let Some(opened) = open(&path, &text, self.encrypted) {
            return Ok(opened);
        }
        if path.ends_with(".yaml") || path.ends_with(".yml") {
            yaml::parse_documents(&text).context(&path)?;
        }
        Err(Error::new(format!(
            "{path} is not a SOPS file of the kind that ksops expects here"
        ))
        .with_hint("encrypt it with sops; if it was pushed as it is, replace its secrets too"))
    }

    /// One entry of `secretFrom`.
    fn secret(&mut self, description: &Value) -> Result<Value> {
        let mut data = Map::new();
        for entry in strings(&description["binaryFiles"]).chain(strings(&description["files"])) {
            let (key, path) = key_and_path(entry);
            data.insert(key.to_owned(), self.open(path, sops::open_whole)?.into());
        }
        for path in strings(&description["envs"]) {
            data.extend(self.open(path, sops::open_env)?);
        }
        let metadata = &description["metadata"];
        let mut secret =
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data});
        if description["type"].is_string() {
            secret["type"] = description["type"].clone();
        }
        Ok(secret)
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    items(list).filter_map(Value::as_str)
}

fn key_and_path(entry: &str) -> (&str, &str) {
    let named = entry.split_once('=');
    named.unwrap_or((paths::file_name(entry), entry))
}

fn without_ksops(configs: Vec<Value>) -> String {
    let mut configs = plugin_config::flatten(configs);
    configs.retain(|config| !is_generator(config));
    sops::yaml_stream(&configs)
}

fn annotation<'a>(object: &'a Value, name: &str) -> &'a Value {
    &object["metadata"]["annotations"][name]
}

/// Only a generator can merge into or replace another resource.
fn merges(object: &Value) -> bool {
    matches!(
        annotation(object, BEHAVIOR).as_str(),
        Some("merge" | "replace")
    ) && matches!(object["kind"].as_str(), Some("Secret" | "ConfigMap"))
}

fn needs_hash(object: &Value) -> bool {
    let value = annotation(object, NEEDS_HASH);
    value == true || value.as_str().is_some_and(well_known::is_true)
}

/// Those that are not instructions to kustomize.
fn own_annotations(object: &Value) -> Map<String, Value> {
    let annotations = object["metadata"]["annotations"].as_object();
    let mut annotations = annotations.cloned().unwrap_or_default();
    annotations.retain(|name, _| name != BEHAVIOR && name != NEEDS_HASH);
    annotations
}

fn as_resource(object: &Value) -> Value {
    let mut annotations = own_annotations(object);
    if needs_hash(object) {
        annotations.insert(HASH_MARK.to_owned(), "enabled".into());
    }
    let mut resource = object.clone();
    if let Some(metadata) = resource.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.insert("annotations".to_owned(), annotations.into());
    }
    resource
}

/// As an entry of `secretGenerator` or `configMapGenerator`.
fn as_generator(object: &Value) -> Value {
    let is_secret = object["kind"] == "Secret";
    let mut literals = Map::new();
    for field in ["data", "stringData"] {
        for (key, value) in object[field].as_object().into_iter().flatten() {
            let text = scalar_text(value);
            let decoded = STANDARD.decode(&text).ok();
            let decoded = decoded.filter(|_| is_secret && field == "data");
            let decoded = decoded.and_then(|bytes| String::from_utf8(bytes).ok());
            // Kustomize takes one pair of quotes off.
            let literal = format!("{key}=\"{}\"", decoded.unwrap_or(text));
            literals.insert(key.clone(), literal.into());
        }
    }
    let metadata = &object["metadata"];
    let mut generator = json!({
        "name": metadata["name"],
        "namespace": metadata["namespace"],
        "behavior": annotation(object, BEHAVIOR),
        "literals": Vec::from_iter(literals.into_values()),
        "options": {
            "labels": metadata["labels"],
            "annotations": own_annotations(object),
            "disableNameSuffixHash": !needs_hash(object),
            "immutable": object["immutable"],
        },
    });
    if is_secret {
        generator["type"] = object["type"].clone();
    }
    generator
}
