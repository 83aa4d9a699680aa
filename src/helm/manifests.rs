//! Cuts the templates' output into documents, and writes them in helm's order.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::request::{Outside, Request};
use super::tree::Tree;
use super::values::doubt;
use super::version::Version;
use crate::error::{Context, Error, Result};
use crate::template::unsupported;

/// Other kinds follow in alphabetical order. Helm 3 does not know the last two.
#[rustfmt::skip]
const INSTALL_ORDER: [&str; 38] = [
    "PriorityClass", "Namespace", "NetworkPolicy", "ResourceQuota", "LimitRange",
    "PodSecurityPolicy", "PodDisruptionBudget", "ServiceAccount", "Secret", "SecretList",
    "ConfigMap", "StorageClass", "PersistentVolume", "PersistentVolumeClaim",
    "CustomResourceDefinition", "ClusterRole", "ClusterRoleList", "ClusterRoleBinding",
    "ClusterRoleBindingList", "Role", "RoleList", "RoleBinding", "RoleBindingList", "Service",
    "DaemonSet", "Pod", "ReplicationController", "ReplicaSet", "Deployment",
    "HorizontalPodAutoscaler", "StatefulSet", "Job", "CronJob", "IngressClass", "Ingress",
    "APIService", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
];

const SPACE: [char; 5] = ['\t', '\n', '\x0c', '\r', ' '];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Resource,
    Hook,
    Test,
    /// Helm drops it.
    UnknownHook,
}

struct Document {
    /// With its separator and the comment that names its file.
    text: String,
    kind: String,
    role: Role,
}

/// CRDs, then resources, then hooks.
pub fn assemble(
    tree: &Tree,
    files: &BTreeMap<String, Vec<u8>>,
    request: &Request<'_>,
    outside: &dyn Outside,
) -> Result<String> {
    let version = tree.chart.version;
    let mut documents = Vec::new();
    for (file, output) in files {
        let read = |content| Document::read(file, content, outside);
        let all = text(output).and_then(|text| split(text, version).map(read).collect());
        documents.extend::<Vec<_>>(all.with_context(|| format!("YAML parse error on {file}"))?);
    }
    let known = &INSTALL_ORDER[..INSTALL_ORDER.len() - if version.is_4() { 0 } else { 2 }];
    documents.sort_by_cached_key(|document| {
        let rank = known.iter().position(|kind| *kind == document.kind);
        (rank.unwrap_or(usize::MAX), document.kind.clone())
    });
    let mut output = String::new();
    if request.include_crds {
        add_crds(tree, &tree.name, &mut output)?;
    }
    let add = |output: &mut String, roles: &[Role]| {
        for document in documents.iter().filter(|it| roles.contains(&it.role)) {
            output.push_str(&document.text);
        }
    };
    add(&mut output, &[Role::Resource]);
    output.truncate(output.trim_end().len());
    output.push('\n');
    add(
        &mut output,
        if request.skip_tests {
            &[Role::Hook]
        } else {
            &[Role::Hook, Role::Test]
        },
    );
    Ok(output)
}

fn text(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|_| {
        Error::new("the output is not valid UTF-8")
            .with_hint("encode binary files, for example with b64enc")
    })
}

fn add_crds(tree: &Tree, path: &str, output: &mut String) -> Result<()> {
    for (name, content) in &tree.chart.crds {
        let file = format!("{path}/{name}");
        output.extend([
            "---\n# Source: ",
            &file,
            "\n",
            text(content).context(&file)?,
            "\n",
        ]);
    }
    let mut children = tree.children.iter();
    children.try_for_each(|child| add_crds(child, &Tree::path_of(path, child), output))
}

/// A separator is `---` at the start of a line, whatever follows, with the space around it. Helm 3
/// also trims the end of a file, which Helm 4 leaves to a block scalar there.
fn split(text: &str, version: Version) -> impl Iterator<Item = &str> {
    let trim = if version.is_4() {
        str::trim_start
    } else {
        str::trim
    };
    let text = trim(text);
    let mut rest = Some(text.strip_prefix("---").unwrap_or(text));
    let documents = std::iter::from_fn(move || {
        let text = rest.take()?.trim_start_matches(SPACE);
        let Some(end) = memchr::memmem::find(text.as_bytes(), b"\n---") else {
            return Some(text);
        };
        rest = Some(&text[end + 4..]);
        Some(text[..end].trim_end_matches(SPACE))
    });
    documents.map(trim).filter(|document| !document.is_empty())
}

impl Document {
    fn read(file: &str, content: &str, outside: &dyn Outside) -> Result<Self> {
        let text = ["---\n# Source: ", file, "\n", content, "\n"].concat();
        let parsed = outside.parse(&text).map_err(doubt)?;
        let root = parsed.value();
        let metadata = field(root, "metadata")?;
        scalar(field(root, "apiVersion")?)?;
        scalar(field(metadata, "name")?)?;
        let annotations = field(metadata, "annotations")?;
        for value in entries(annotations)?.map(|entry| entry.1) {
            scalar(value)?;
        }
        let hooks = annotations.get("helm.sh/hook").map(scalar).transpose()?;
        Ok(Self {
            kind: scalar(field(root, "kind")?)?,
            role: hooks.map_or(Role::Resource, |hooks| role_of(&hooks)),
            text,
        })
    }
}

fn entries(object: &Json) -> Result<impl Iterator<Item = (&String, &Json)>> {
    match object {
        Json::Object(_) | Json::Null => Ok(object.as_object().into_iter().flatten()),
        _ => Err(Error::new(
            "a document, its metadata and its annotations must be maps",
        )),
    }
}

fn field<'a>(object: &'a Json, name: &str) -> Result<&'a Json> {
    match entries(object)?.find(|(key, _)| *key != name && key.eq_ignore_ascii_case(name)) {
        Some((key, _)) => Err(unsupported(format_args!("the spelling {key}"))),
        None => Ok(&object[name]),
    }
}

fn scalar(value: &Json) -> Result<String> {
    match value {
        Json::String(text) => Ok(text.clone()),
        Json::Null => Ok(String::new()),
        Json::Bool(_) | Json::Number(_) => Ok(value.to_string()),
        _ => Err(Error::new(
            "a kind, an apiVersion, a name and an annotation must be text",
        )),
    }
}

fn role_of(hooks: &str) -> Role {
    let mut role = Role::Hook;
    for hook in hooks.to_lowercase().split(',').map(str::trim) {
        match hook.split_once('-') {
            Some(("pre" | "post", "install" | "delete" | "upgrade" | "rollback")) => {}
            _ if matches!(hook, "test" | "test-success") => role = Role::Test,
            _ => return Role::UnknownHook,
        }
    }
    role
}
