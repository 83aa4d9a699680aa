//! The kinds that Argo CD leaves alone: `resource.exclusions` and `resource.inclusions`.

use serde::Deserialize;
use serde_json::Value;

use super::decode;
use super::glob::Glob;
use crate::error::{Context, Result};

#[derive(Clone, Debug, Default)]
pub struct ResourceFilter {
    exclusions: Vec<Rule>,
    inclusions: Vec<Rule>,
    /// Another filter, which must exclude a kind too.
    second: Option<Box<Self>>,
}

#[derive(Clone, Debug)]
struct Rule {
    groups: Vec<Glob>,
    kinds: Vec<String>,
    clusters: Vec<Glob>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WrittenRule {
    api_groups: Vec<String>,
    kinds: Vec<String>,
    clusters: Vec<String>,
}

impl ResourceFilter {
    pub fn new(exclusions: &Value, inclusions: &Value) -> Result<Self> {
        Ok(Self {
            exclusions: rules(exclusions).context("resource.exclusions in argocd-cm")?,
            inclusions: rules(inclusions).context("resource.inclusions in argocd-cm")?,
            second: None,
        })
    }

    /// Excludes only what both do.
    pub fn and(&self, other: &Self) -> Self {
        Self {
            second: Some(Box::new(other.clone())),
            ..self.clone()
        }
    }

    /// `server` is the URL of the destination cluster.
    pub fn excludes(&self, group: &str, kind: &str, server: &str) -> bool {
        if (self.second.as_ref()).is_some_and(|it| !it.excludes(group, kind, server)) {
            return false;
        }
        let always = matches!(
            (group, kind),
            ("events.k8s.io" | "metrics.k8s.io", _)
                | ("", "Event")
                | ("coordination.k8s.io", "Lease")
        );
        let covers = |rule: &Rule| rule.covers_cluster(server) && rule.covers_kind(group, kind);
        if always || self.exclusions.iter().any(covers) {
            return true;
        }
        self.inclusions
            .iter()
            .any(|rule| rule.covers_cluster(server))
            && !self.inclusions.iter().any(covers)
    }
}

fn rules(value: &Value) -> Result<Vec<Rule>> {
    if value.is_null() {
        return Ok(Vec::new());
    }
    let globs = |patterns: Vec<String>| {
        patterns
            .iter()
            .map(|pattern| Glob::gobwas(pattern))
            .collect()
    };
    let written: Vec<WrittenRule> = decode(value, "")?;
    let rules = written.into_iter().map(|rule| Rule {
        groups: globs(rule.api_groups),
        kinds: rule.kinds,
        clusters: globs(rule.clusters),
    });
    Ok(rules.collect())
}

impl Rule {
    fn covers_cluster(&self, server: &str) -> bool {
        self.clusters.is_empty() || self.clusters.iter().any(|glob| glob.matches(server))
    }

    fn covers_kind(&self, group: &str, kind: &str) -> bool {
        (self.groups.is_empty() || self.groups.iter().any(|glob| glob.matches(group)))
            && (self.kinds.is_empty()
                || self
                    .kinds
                    .iter()
                    .any(|listed| listed == "*" || listed == kind))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const PROD: &str = "https://prod.test";

    #[test]
    fn events_leases_and_metrics_are_always_left_out() {
        let filter = ResourceFilter::default();
        for (group, kind) in [
            ("", "Event"),
            ("events.k8s.io", "Event"),
            ("metrics.k8s.io", "PodMetrics"),
            ("coordination.k8s.io", "Lease"),
        ] {
            assert!(filter.excludes(group, kind, PROD), "{group}/{kind}");
        }
        assert!(!filter.excludes("a.io", "Event", PROD));
    }

    #[test]
    fn groups_and_clusters_are_globs_but_kinds_are_not() {
        let rules =
            json!([{"apiGroups": ["*.io"], "kinds": ["Widget", "Gad*"], "clusters": ["*prod*"]}]);
        let filter = ResourceFilter::new(&rules, &Value::Null).unwrap();
        assert!(filter.excludes("a.io", "Widget", PROD));
        assert!(!filter.excludes("a.io", "Gadget", PROD));
        assert!(!filter.excludes("a.dev", "Widget", PROD));
        assert!(!filter.excludes("a.io", "Widget", "https://dev.test"));
    }

    #[test]
    fn an_inclusion_drops_the_rest_on_its_clusters_and_loses_to_an_exclusion() {
        let inclusions = json!([{"apiGroups": ["apps"], "kinds": ["*"], "clusters": [PROD]}]);
        let filter = ResourceFilter::new(&json!([{"kinds": ["DaemonSet"]}]), &inclusions).unwrap();
        assert!(!filter.excludes("apps", "Deployment", PROD));
        assert!(filter.excludes("apps", "DaemonSet", PROD));
        assert!(filter.excludes("", "Service", PROD));
        assert!(!filter.excludes("", "Service", "https://dev.test"));
    }
}
