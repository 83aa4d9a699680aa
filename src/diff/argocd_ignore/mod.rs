//! The differences that Argo CD is told to ignore, by an app or by `argocd-cm`.

mod remove;
#[cfg(test)]
mod tests;

use serde_json::Value;

pub use remove::{Jq, JqFailure, Path, index, remove_fields};

use crate::argocd::IgnoreDifferences;
use crate::argocd::glob::Glob;
use crate::argocd::overrides::{ALL_KINDS, IgnoredStatus, Overrides, group_and_kind};
use crate::error::{Context, Result};
use crate::manifest::ResourceId;
use crate::manifest::well_known::RBAC_GROUP;

/// The rules that apply to one app's resources.
pub struct Rules<'a> {
    rules: Vec<Rule<'a>>,
    overrides: &'a Overrides,
}

struct Rule<'a> {
    group: Glob,
    kind: Glob,
    written: &'a IgnoreDifferences,
    /// The key of a rule from `argocd-cm`.
    key: Option<&'a str>,
}

impl Rule<'_> {
    fn matches(&self, id: &ResourceId) -> bool {
        let fits = |wanted: &str, actual: &str| {
            self.key.is_some() || wanted.is_empty() || wanted == actual
        };
        self.group.matches(&id.group)
            && self.kind.matches(&id.kind)
            && fits(&self.written.name, &id.name)
            && fits(&self.written.namespace, &id.namespace)
    }

    fn names_fields(&self) -> bool {
        !self.written.json_pointers.is_empty() || !self.written.jq_path_expressions.is_empty()
    }

    fn source(&self) -> String {
        match self.key {
            Some(key) => format!("ignoreDifferences for {key} in argocd-cm"),
            None => "spec.ignoreDifferences".to_owned(),
        }
    }
}

impl<'a> Rules<'a> {
    pub fn new(app_rules: &'a [IgnoreDifferences], overrides: &'a Overrides) -> Self {
        let rule = |(group, kind), written, key| Rule {
            group: Glob::gobwas(group),
            kind: Glob::gobwas(kind),
            written,
            key,
        };
        let own = app_rules
            .iter()
            .map(|r| rule((r.group.as_str(), r.kind.as_str()), r, None));
        let shared = (overrides.by_kind.iter()).map(|(key, o)| {
            rule(
                group_and_kind(key),
                &o.ignore_differences,
                Some(key.as_str()),
            )
        });
        Self {
            rules: own.chain(shared).collect(),
            overrides,
        }
    }

    /// Whether anything but `status` may be ignored in this resource.
    pub fn may_ignore(&self, id: &ResourceId) -> bool {
        self.rules
            .iter()
            .any(|rule| rule.names_fields() && rule.matches(id))
            || !self.managers(id).is_empty()
            || self.ignores_aggregation(id)
    }

    /// The field managers whose edits to this resource are no difference.
    pub fn managers(&self, id: &ResourceId) -> Vec<&'a str> {
        // Argo CD looks these up in argocd-cm by exact key, so a core kind needs its slash.
        let applies = |rule: &&Rule| match rule.key {
            Some(key) => key == ALL_KINDS || key.split_once('/') == Some((&id.group, &id.kind)),
            None => rule.matches(id),
        };
        let rules = self.rules.iter().filter(applies);
        let managers = rules.flat_map(|rule| &rule.written.managed_fields_managers);
        managers.map(String::as_str).collect()
    }

    /// Removes the ignored fields from every object. Returns warnings about skipped rules.
    ///
    /// An expression that does not compile is an error even if it matches nothing, as in Argo CD.
    pub fn remove(
        &self,
        objects: &mut [(&ResourceId, &mut Value)],
        jq: &dyn Jq,
    ) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        for rule in self.rules.iter().filter(|rule| rule.names_fields()) {
            let matching = objects.iter_mut().filter(|(id, _)| rule.matches(id));
            let mut matching: Vec<_> = matching.map(|(_, object)| &mut **object).collect();
            let IgnoreDifferences {
                json_pointers,
                jq_path_expressions,
                ..
            } = rule.written;
            let skipped = remove_fields(json_pointers, jq_path_expressions, &mut matching, jq);
            warnings.extend(skipped.with_context(|| rule.source())?);
        }
        for (id, object) in objects {
            let Value::Object(fields) = object else {
                continue;
            };
            if self.ignores_status(id) {
                fields.remove("status");
            }
            if self.ignores_aggregation(id)
                && fields.get("aggregationRule").is_some_and(Value::is_object)
            {
                fields.remove("rules");
            }
        }
        Ok(warnings)
    }

    fn ignores_status(&self, id: &ResourceId) -> bool {
        match self.overrides.ignored_status {
            IgnoredStatus::All => true,
            IgnoredStatus::Crds => id.kind == "CustomResourceDefinition",
            IgnoredStatus::None => false,
        }
    }

    fn ignores_aggregation(&self, id: &ResourceId) -> bool {
        self.overrides.ignore_aggregated_roles && id.group == RBAC_GROUP
    }
}
