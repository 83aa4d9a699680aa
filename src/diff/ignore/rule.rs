//! The syntax of a rule: `KIND[.GROUP][/[NAMESPACE/]NAME][:PATH]`, or a path alone.

use std::str::FromStr;

use super::field_path::FieldPath;
use crate::argocd::glob::Glob;
use crate::error::{Error, Result};
use crate::report::ResourceDiff;

#[derive(Clone, Debug)]
pub struct IgnoreRule {
    /// In lower case.
    kind: Glob,
    group: Glob,
    namespace: Glob,
    name: Glob,
    field_path: Option<FieldPath>,
}

impl FromStr for IgnoreRule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text.trim()).map_err(|error| {
            error.context(format!("invalid ignore rule `{text}`")).with_hint(
                "write KIND[/NAME][:PATH], such as `Secret/tls-*` or `Deployment:spec.replicas`",
            )
        })
    }
}

impl IgnoreRule {
    fn parse(text: &str) -> Result<Self> {
        let (resource, field_path) = match text.split_once(':') {
            _ if starts_with_path(text) => ("*", Some(text)),
            Some(("", path)) => ("*", Some(path)),
            Some((resource, path)) => (resource, Some(path)),
            None => (text, None),
        };
        let (kind, namespace, name) = match resource.split('/').collect::<Vec<_>>()[..] {
            [kind] => (kind, "*", "*"),
            [kind, name] => (kind, "*", name),
            [kind, namespace, name] => (kind, namespace, name),
            _ => return Err(Error::new("it has more parts than KIND/NAMESPACE/NAME")),
        };
        let (kind, group) = kind.split_once('.').unwrap_or((kind, "*"));
        Ok(Self {
            kind: glob(&kind.to_lowercase(), "kind")?,
            group: glob(group, "group")?,
            namespace: glob(namespace, "namespace")?,
            name: glob(name, "name")?,
            field_path: field_path.map(FieldPath::parse).transpose()?,
        })
    }

    pub(super) fn selects(&self, diff: &ResourceDiff) -> bool {
        self.kind.matches(&diff.kind.to_lowercase())
            && self.group.matches(&diff.group)
            && self.namespace.matches(&diff.namespace)
            && self.name.matches(&diff.name)
    }

    pub(super) fn field_path(&self) -> Option<&FieldPath> {
        self.field_path.as_ref()
    }
}

/// Kinds start with a capital, so `spec.replicas` is a path and `Widget.example.com` is not.
fn starts_with_path(text: &str) -> bool {
    let after_word = text.trim_start_matches(|character: char| character.is_ascii_alphanumeric());
    text.starts_with(['/', '.', '['])
        || text.starts_with("**.")
        || text.starts_with(|first: char| first.is_ascii_lowercase())
            && after_word.starts_with(['.', '['])
}

pub fn glob(pattern: &str, what: &str) -> Result<Glob> {
    match Glob::gobwas(pattern) {
        _ if pattern.is_empty() => Err(Error::new(format!("a {what} is empty"))),
        glob if glob.is_malformed() => {
            Err(Error::new(format!("`{pattern}` is not a valid pattern")))
        }
        glob => Ok(glob),
    }
}
