//! `APP`, `--selector` and `--project`: they narrow the report, not the discovery.

use super::node::Plan;
use crate::argocd::LabelSelector;
use crate::argocd::glob::Glob;
use crate::error::{Error, ErrorKind, Result};
use crate::manifest::Resource;
use crate::report::AppId;
use crate::spelling::nearest;

const LIST_THEM: &str = "`affected --all` lists the known apps";

#[derive(Clone, Debug, Default)]
pub struct Filter {
    names: Vec<NamePattern>,
    selector: LabelSelector,
    projects: Vec<(String, Glob)>,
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
                .map(|project| (project.clone(), Glob::gobwas(project)))
                .collect(),
        }
    }

    pub fn has_names(&self) -> bool {
        !self.names.is_empty()
    }

    /// Whether an app that nobody knows of could be one that is asked for.
    pub fn is_open_ended(&self) -> bool {
        self.names.is_empty() || self.names.iter().any(NamePattern::is_glob)
    }

    /// Whether an `APP` argument that is no glob names the app.
    pub fn spells_out(&self, id: &AppId) -> bool {
        self.names.iter().any(|it| !it.is_glob() && it.matches(id))
    }

    /// Whether an `APP` argument names the node. Its descendants are kept with it.
    pub fn names(&self, id: &AppId) -> bool {
        self.names.is_empty() || self.names.iter().any(|pattern| pattern.matches(id))
    }

    /// Whether the labels and project fit.
    pub fn admits(&self, manifest: &Resource) -> bool {
        let mut projects = self.projects.iter();
        self.selector.matches(|key| manifest.label(key))
            && (self.projects.is_empty()
                || projects.any(|(_, glob)| glob.matches(project_of(manifest))))
    }

    /// A mistyped filter must not read as "no changes".
    pub fn check<'a>(&self, known: impl Iterator<Item = &'a Plan> + Clone) -> Result<()> {
        self.check_names(known.clone().map(|plan| &plan.id))?;
        let projects = || {
            known
                .clone()
                .flat_map(|plan| plan.definition.objects())
                .map(project_of)
        };
        let is_unused = |(_, glob): &&(String, Glob)| !projects().any(|name| glob.matches(name));
        if let Some((typed, _)) = self.projects.iter().find(is_unused) {
            return Err(
                Error::new(format!("no known app matches --project {typed}"))
                    .with_hint(suggestion(typed, projects())),
            );
        }
        let has_conditions = !self.selector.is_empty() || !self.projects.is_empty();
        if has_conditions && !known.clone().any(|plan| plan.is_wanted) {
            let flags = [
                ("APP", self.has_names()),
                ("--selector", !self.selector.is_empty()),
                ("--project", !self.projects.is_empty()),
            ];
            let given = Vec::from_iter(
                flags
                    .iter()
                    .filter(|(_, is_given)| *is_given)
                    .map(|(flag, _)| *flag),
            );
            return Err(
                Error::new(format!("no known app matches {}", given.join(" and ")))
                    .with_hint(LIST_THEM),
            );
        }
        Ok(())
    }

    fn check_names<'a>(&self, known: impl Iterator<Item = &'a AppId> + Clone) -> Result<()> {
        let unmatched = |pattern: &&NamePattern| !known.clone().any(|id| pattern.matches(id));
        let Some(NamePattern { typed, .. }) = self.names.iter().find(unmatched) else {
            return Ok(());
        };
        let hint = suggestion(typed, known.map(|id| id.name.as_str()));
        Err(Error::new(format!(
            "no Application or ApplicationSet matches `{typed}`"
        ))
        .with_hint(hint)
        .with_kind(ErrorKind::NotFound))
    }
}

fn suggestion<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> String {
    nearest(typed, known).map_or(LIST_THEM.to_owned(), |name| {
        format!("did you mean `{name}`?")
    })
}

/// A set's project is its template's.
pub fn project_of(manifest: &Resource) -> &str {
    let spec = &manifest.value()["spec"];
    let project = spec["project"]
        .as_str()
        .or(spec["template"]["spec"]["project"].as_str());
    project.filter(|name| !name.is_empty()).unwrap_or("default")
}

impl NamePattern {
    fn is_glob(&self) -> bool {
        self.typed.contains(['*', '?', '[', '{'])
    }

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
