//! The Application resource.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;

use super::{DrySource, Source, decode, sync_options};
use crate::error::{Error, Result};
use crate::manifest::Resource;

/// An Application: the object as it was found, and its spec decoded.
#[derive(Clone, Debug, PartialEq)]
pub struct Application {
    pub object: Resource,
    pub spec: ApplicationSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ApplicationSpec {
    pub project: String,
    pub destination: Destination,
    pub source: Option<Source>,
    pub sources: Vec<Source>,
    pub source_hydrator: Option<SourceHydrator>,
    pub sync_policy: SyncPolicy,
    pub ignore_differences: Vec<IgnoreDifferences>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub struct Destination {
    pub server: String,
    pub name: String,
    pub namespace: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SourceHydrator {
    pub dry_source: DrySource,
    pub sync_source: HydratorBranch,
    pub hydrate_to: Option<HydratorBranch>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HydratorBranch {
    pub target_branch: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SyncPolicy {
    pub automated: Option<AutomatedSync>,
    pub sync_options: Vec<String>,
    pub managed_namespace_metadata: Option<NamespaceMetadata>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AutomatedSync {
    pub prune: bool,
    pub allow_empty: bool,
    pub enabled: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct NamespaceMetadata {
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IgnoreDifferences {
    pub group: String,
    pub kind: String,
    pub name: String,
    pub namespace: String,
    pub json_pointers: Vec<String>,
    pub jq_path_expressions: Vec<String>,
    pub managed_fields_managers: Vec<String>,
}

impl Application {
    pub fn parse(object: &Resource) -> Result<Self> {
        let mut spec: ApplicationSpec = decode(&object.value()["spec"], "spec")?;
        if let Some(hydrator) = &spec.source_hydrator {
            // A branch edits the dry source; the sync source only mirrors it afterwards.
            spec.source = Some(hydrator.dry_source.to_source());
            spec.sources.clear();
        } else if let Some(source) = &mut spec.source {
            source.drop_empty_options();
        }
        Ok(Self {
            object: object.clone(),
            spec,
        })
    }

    pub fn name(&self) -> &str {
        self.object.name()
    }

    pub fn namespace(&self) -> &str {
        self.object.namespace()
    }

    pub fn project(&self) -> &str {
        match self.spec.project.as_str() {
            "" => "default",
            project => project,
        }
    }

    /// The name in tracking marks, override files and `ARGOCD_APP_NAME`.
    pub fn instance_name(&self, argocd_namespace: &str) -> String {
        match self.namespace() {
            namespace if namespace.is_empty() || namespace == argocd_namespace => {
                self.name().to_owned()
            }
            namespace => format!("{namespace}_{}", self.name()),
        }
    }

    /// The sources that are rendered: the hydrator's dry source, else `sources`, else `source`.
    pub fn sources(&self) -> &[Source] {
        match self.is_multi_source() {
            true => &self.spec.sources,
            false => self.spec.source.as_slice(),
        }
    }

    /// True even for a list of one, which changes how `$ref` value files are read.
    pub fn is_multi_source(&self) -> bool {
        !self.spec.sources.is_empty()
    }

    /// The automated sync settings, if the app syncs by itself.
    pub fn automated_sync(&self) -> Option<&AutomatedSync> {
        let automated = self.spec.sync_policy.automated.as_ref();
        automated.filter(|automated| automated.enabled != Some(false))
    }

    /// The destination namespace as each sync applies it, unless the app renders it itself.
    pub fn managed_namespace(&self) -> Option<Resource> {
        let metadata = self.spec.sync_policy.managed_namespace_metadata.as_ref()?;
        let name = &self.spec.destination.namespace;
        if name.is_empty() || !sync_options::app_has(self, "CreateNamespace=true") {
            return None;
        }
        let mut namespace = json!({
            "apiVersion": "v1",
            "kind": "Namespace",
            "metadata": {"name": name, "annotations": metadata.annotations},
        });
        namespace["metadata"]["annotations"][sync_options::ANNOTATION] =
            "ServerSideApply=true".into();
        if !metadata.labels.is_empty() {
            namespace["metadata"]["labels"] = json!(metadata.labels);
        }
        Some(Resource::new(namespace))
    }

    /// Fails for a spec that Argo CD's controller would refuse before it renders anything.
    pub fn validate(&self) -> Result<()> {
        self.problem().map_or(Ok(()), |problem| {
            Err(
                Error::new(format!("Argo CD would refuse this spec: {problem}"))
                    .with_hint("correct the Application's spec"),
            )
        })
    }

    fn problem(&self) -> Option<String> {
        let source_problem = match &self.spec.source_hydrator {
            Some(hydrator) => hydrator.problem().map(str::to_owned),
            None => self.source_problem(),
        };
        source_problem.or_else(|| self.spec.destination.problem().map(str::to_owned))
    }

    fn source_problem(&self) -> Option<String> {
        if self.sources().is_empty() {
            return Some("it has no source, sources or sourceHydrator".to_owned());
        }
        let multi_source = self.is_multi_source();
        self.sources()
            .iter()
            .enumerate()
            .find_map(|(index, source)| {
                let problem = source.problem(multi_source)?;
                Some(match multi_source {
                    true => format!("spec.sources[{index}] {problem}"),
                    false => format!("spec.source {problem}"),
                })
            })
    }
}

impl Destination {
    pub fn problem(&self) -> Option<&'static str> {
        match (self.server.is_empty(), self.name.is_empty()) {
            (true, true) => Some("spec.destination has neither a server nor a name"),
            (false, false) => Some("spec.destination has both a name and a server"),
            _ => None,
        }
    }
}

impl SourceHydrator {
    fn problem(&self) -> Option<&'static str> {
        if self.dry_source.repo_url.is_empty() {
            Some("spec.sourceHydrator.drySource.repoURL is required")
        } else if self.sync_source.target_branch.is_empty() {
            Some("spec.sourceHydrator.syncSource.targetBranch is required")
        } else if self
            .hydrate_to
            .as_ref()
            .is_some_and(|to| to.target_branch.is_empty())
        {
            Some("spec.sourceHydrator.hydrateTo.targetBranch is required")
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::argocd::SourceOrigin;
    use crate::manifest::yaml;

    const HYDRATOR: &str = "drySource: {repoURL: dry}, syncSource: {targetBranch: env}";

    /// `fields` are those of the spec, in flow style. A later one replaces the destination.
    fn app(fields: &str) -> Application {
        let text =
            format!("{{metadata: {{name: web}}, spec: {{destination: {{name: a}}, {fields}}}}}");
        Application::parse(&Resource::new(yaml::parse_first(&text).unwrap())).unwrap()
    }

    #[test]
    fn kustomize_flags_alone_do_not_make_a_source_a_kustomization() {
        let options = |text| {
            app(&format!("source: {{kustomize: {text}}}"))
                .spec
                .source
                .unwrap()
                .kustomize
        };
        assert_eq!(options("{forceCommonLabels: true}"), None);
        assert!(options("{ignoreMissingComponents: true}").is_some());
    }

    #[test]
    fn a_hydrator_beats_sources_which_beat_source() {
        let chosen = |more: &str| {
            let app = app(&format!("source: {{repoURL: one}}, {more}"));
            (app.sources()[0].repo_url.clone(), app.is_multi_source())
        };
        assert_eq!(chosen("sources: []"), ("one".into(), false));
        assert_eq!(chosen("sources: [{repoURL: many}]"), ("many".into(), true));
        let all = format!("sources: [{{repoURL: many}}], sourceHydrator: {{{HYDRATOR}}}");
        assert_eq!(chosen(&all), ("dry".into(), false));
    }

    #[test]
    fn an_oci_url_beats_a_chart_which_beats_a_path() {
        let origin = |source| app(&format!("source: {{{source}}}")).sources()[0].origin();
        assert_eq!(
            origin("repoURL: 'oci://r', chart: c"),
            SourceOrigin::Artifact
        );
        assert_eq!(origin("repoURL: r, chart: c, path: p"), SourceOrigin::Chart);
        assert_eq!(origin("repoURL: r, path: p"), SourceOrigin::Git);
    }

    #[test]
    fn a_spec_needs_what_the_controller_asks_for() {
        let hydrator = format!("sourceHydrator: {{{HYDRATOR}}}");
        for valid in ["sources: [{repoURL: r, ref: a}]", &hydrator] {
            assert_eq!(app(valid).problem(), None, "{valid}");
        }
        for (fields, expected) in [
            ("", "no source"),
            ("source: {path: p}", "needs a repoURL"),
            ("source: {repoURL: r, ref: a}", "a path or a chart"),
            ("source: {repoURL: r, chart: c}", "targetRevision"),
            (
                "sources: [{repoURL: r}]",
                "sources[0] needs a path, a chart or a ref",
            ),
            (&hydrator.replace("repoURL", "path"), "drySource.repoURL"),
            (
                &hydrator.replace("targetBranch", "path"),
                "syncSource.targetBranch",
            ),
            (
                &hydrator.replace("dry}", "dry}, hydrateTo: {}"),
                "hydrateTo.targetBranch",
            ),
            (&format!("{hydrator}, destination: {{}}"), "neither"),
            (
                &format!("{hydrator}, destination: {{name: a, server: b}}"),
                "both",
            ),
        ] {
            let problem = app(fields).problem().unwrap_or_default();
            assert!(problem.contains(expected), "{fields}: {problem}");
        }
    }
}
