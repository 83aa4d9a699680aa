//! `APP`, `--selector` and `--project`: they narrow the report, not the discovery.

use crate::argocd::LabelSelector;
use crate::argocd::glob::Glob;
use crate::error::{Error, Result};
use crate::manifest::Resource;
use crate::report::AppId;
use crate::spelling::nearest;

#[derive(Clone, Debug, Default)]
pub struct Filter {
    names: Vec<NamePattern>,
    selector: LabelSelector,
    projects: Vec<Glob>,
}

#[derive(Clone, Debug)]
struct NamePattern {
    typed: String,
    namespace: Option<Glob>,
    name: Glob,
}

impl Filter {
    pub fn new(names: &[String], selector: Option<LabelSelector>, projects: &[String]) -> Self {
        Self {
            names: names.iter().map(|typed| NamePattern::new(typed)).collect(),
            selector: selector.unwrap_or_default(),
            projects: projects
                .iter()
                .map(|project| Glob::gobwas(project))
                .collect(),
        }
    }

    pub fn has_conditions(&self) -> bool {
        !self.selector.is_empty() || !self.projects.is_empty()
    }

    /// Whether an `APP` argument names the node. Its descendants are kept with it.
    pub fn names(&self, id: &AppId) -> bool {
        self.names.is_empty() || self.names.iter().any(|pattern| pattern.matches(id))
    }

    /// Whether the labels and project fit. A set's project is its template's.
    pub fn admits(&self, manifest: &Resource) -> bool {
        let spec = &manifest.value()["spec"];
        let project = spec["project"]
            .as_str()
            .or(spec["template"]["spec"]["project"].as_str());
        let project = project.filter(|name| !name.is_empty()).unwrap_or("default");
        self.selector.matches(|key| manifest.label(key))
            && (self.projects.is_empty() || self.projects.iter().any(|glob| glob.matches(project)))
    }

    /// A mistyped name must not read as "no changes".
    pub fn check_names<'a>(&self, known: impl Iterator<Item = &'a AppId> + Clone) -> Result<()> {
        let unmatched = |pattern: &&NamePattern| !known.clone().any(|id| pattern.matches(id));
        let Some(NamePattern { typed, .. }) = self.names.iter().find(unmatched) else {
            return Ok(());
        };
        let hint = match nearest(typed, known.map(|id| id.name.as_str())) {
            Some(name) => format!("did you mean `{name}`?"),
            None => "`affected --all` lists the known apps".to_owned(),
        };
        Err(Error::new(format!(
            "no Application or ApplicationSet matches `{typed}`"
        ))
        .with_hint(hint))
    }
}

impl NamePattern {
    fn new(typed: &str) -> Self {
        let (namespace, name) = match typed.split_once('/') {
            Some((namespace, name)) => (Some(Glob::gobwas(namespace)), name),
            None => (None, typed),
        };
        Self {
            typed: typed.to_owned(),
            namespace,
            name: Glob::gobwas(name),
        }
    }

    fn matches(&self, id: &AppId) -> bool {
        self.name.matches(&id.name)
            && self
                .namespace
                .as_ref()
                .is_none_or(|glob| glob.matches(&id.namespace))
    }
}
