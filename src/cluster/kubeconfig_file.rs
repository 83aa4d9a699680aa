//! Finds, reads and merges kubeconfig files as kubectl does.
//!
//! Entries stay untyped until one is used, so an odd one that is not in use does no harm.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::manifest::{decode_text, yaml};
use crate::once::OnceMap;

const PATH_FIELDS: [&str; 4] = [
    "certificate-authority",
    "client-certificate",
    "client-key",
    "tokenFile",
];

/// A pipe, as in `KUBECONFIG=<(…)`, can be read only once.
static FILES: LazyLock<OnceMap<PathBuf, Result<Value>>> = LazyLock::new(OnceMap::default);

/// Its files, each with its folder. The first to set something wins.
pub struct Kubeconfig(Vec<(PathBuf, Value)>);

impl Kubeconfig {
    /// Reads `chosen`, or else those of the default files that exist.
    pub fn load(chosen: Option<&Path>) -> Result<Self> {
        let paths = chosen.map_or_else(default_paths, |path| vec![path.to_owned()]);
        let files = paths.into_iter().map(|path| {
            let file = FILES.get_or_compute(path.clone(), || read(&path));
            let file = file.map_err(|error| {
                error.context(format!("cannot read the kubeconfig {}", path.display()))
            })?;
            let path = std::path::absolute(&path)?;
            Ok((path.parent().unwrap_or(&path).to_owned(), file))
        });
        files.collect::<Result<_>>().map(Self)
    }

    /// One that holds no paths.
    pub fn from_value(value: Value) -> Self {
        Self(vec![(PathBuf::new(), value)])
    }

    pub fn current_context(&self) -> Option<&str> {
        let names = self.0.iter().map(|(_, file)| &file["current-context"]);
        names.filter_map(Value::as_str).find(|it| !it.is_empty())
    }

    pub fn context_names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for (name, ..) in self.entries("context") {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// A text field of the `context`, `cluster` or `user` called `name`.
    pub fn field(&self, section: &'static str, name: &str, field: &str) -> Option<&str> {
        let (_, _, entry) = self.entries(section).find(|entry| entry.0 == name)?;
        entry[field].as_str().filter(|text| !text.is_empty())
    }

    /// The whole `cluster` or `user` called `name`.
    pub fn get<T: DeserializeOwned>(&self, section: &'static str, name: &str) -> Result<Option<T>> {
        let Some((_, folder, entry)) = self.entries(section).find(|entry| entry.0 == name) else {
            return Ok(None);
        };
        let mut entry = entry.clone();
        drop_unset(&mut entry);
        resolve_fields(&mut entry, folder);
        // Serde's own message may quote a credential.
        serde_path_to_error::deserialize(entry).map_err(|error| {
            let field = error.path();
            Error::new(format!("the {section} `{name}` is not valid at {field}"))
        })
    }

    fn entries(&self, section: &'static str) -> impl Iterator<Item = (&str, &Path, &Value)> {
        self.0.iter().flat_map(move |(folder, file)| {
            let entries = file[format!("{section}s")].as_array().into_iter().flatten();
            entries.filter_map(move |it| Some((it["name"].as_str()?, &**folder, &it[section])))
        })
    }
}

fn default_paths() -> Vec<PathBuf> {
    let mut paths: Vec<_> = match std::env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) {
        Some(list) => std::env::split_paths(&list).collect(),
        None => Vec::from_iter(std::env::home_dir().map(|home| home.join(".kube/config"))),
    };
    paths.retain(|path| path.exists() && !path.is_dir());
    paths
}

fn read(path: &Path) -> Result<Value> {
    let text = decode_text(&std::fs::read(path)?)?;
    // The parser's own message may quote the text around, where a token may be.
    let file = yaml::parse_first(&text).map_err(|error| {
        let after = error.message.split_once("line ").unwrap_or_default().1;
        match after.split(|c: char| !c.is_ascii_digit()).next() {
            Some("") | None => Error::new("it is not valid"),
            Some(line) => Error::new(format!("it is not valid at line {line}")),
        }
    })?;
    match file {
        Value::Null | Value::Object(_) => Ok(file),
        _ => Err(Error::new("it is not valid").with_hint("if it is in base64, decode it first")),
    }
}

/// To Go, an empty or null field is one that is not set.
fn drop_unset(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null() && field != "");
            // An extension is a plugin's own data.
            let known = fields.iter_mut().filter(|(key, _)| *key != "extension");
            known.for_each(|(_, field)| drop_unset(field));
        }
        Value::Array(items) => items.iter_mut().for_each(drop_unset),
        _ => {}
    }
}

/// Spells paths, base64 and extensions as kube's types need them.
fn resolve_fields(entry: &mut Value, folder: &Path) {
    let absolute = |path: &str| Value::from(folder.join(path).to_string_lossy());
    for (key, field) in entry.as_object_mut().into_iter().flatten() {
        match field {
            Value::String(path) if PATH_FIELDS.contains(&key.as_str()) => *field = absolute(path),
            Value::String(data) if key.ends_with("-data") => data.retain(|c| !c.is_whitespace()),
            Value::Array(extensions) if key == "extensions" => {
                extensions.retain(|it| it["name"].is_string() && !it["extension"].is_null());
            }
            _ => {}
        }
    }
    // A bare name is looked for on PATH.
    if let Some(command) = entry.pointer_mut("/exec/command")
        && let Some(path) = command.as_str().filter(|path| path.contains('/'))
    {
        *command = absolute(path);
    }
}
