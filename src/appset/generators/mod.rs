//! The generators. Each turns its own spec into sets of parameters.

mod cluster_decision;
mod clusters;
pub mod git;
mod list;
mod matrix;
mod merge;
mod plugin;
mod pull_request;
mod scm_provider;

use std::collections::BTreeMap;

use regex::Regex;
use serde_json::Value as Json;

use super::budget::{self, BYTES_PER_VALUE};
use super::expansion::Scope;
use super::params::{self, Params};
use super::selector;
use crate::argocd::decode;
use crate::error::{Context, Error, Result};
use crate::template::{Value, compile_regexp};

/// A generator's `values`.
type Values = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    List,
    Clusters,
    Git,
    ScmProvider,
    ClusterDecision,
    PullRequest,
    Matrix,
    Merge,
    Plugin,
}

/// How many matrix or merge generators are around a generator.
#[derive(Clone, Copy)]
pub enum Level {
    Top,
    Nested,
    Innermost,
}

impl Kind {
    const ALL: [Self; 9] = [
        Self::List,
        Self::Clusters,
        Self::Git,
        Self::ScmProvider,
        Self::ClusterDecision,
        Self::PullRequest,
        Self::Matrix,
        Self::Merge,
        Self::Plugin,
    ];

    pub fn key(self) -> &'static str {
        match self {
            Self::List => "list",
            Self::Clusters => "clusters",
            Self::Git => "git",
            Self::ScmProvider => "scmProvider",
            Self::ClusterDecision => "clusterDecisionResource",
            Self::PullRequest => "pullRequest",
            Self::Matrix => "matrix",
            Self::Merge => "merge",
            Self::Plugin => "plugin",
        }
    }

    /// The generators that one entry of a `generators` list names.
    pub fn all_in(entry: &Json) -> Vec<Self> {
        let named = Self::ALL.into_iter();
        named.filter(|kind| !entry[kind.key()].is_null()).collect()
    }

    /// Whether it asks a server other than the cluster's or a git remote.
    pub fn calls_an_api(self) -> bool {
        matches!(self, Self::ScmProvider | Self::PullRequest | Self::Plugin)
    }
}

/// Every generator in the entries that is no matrix or merge, with its spec, at any depth.
pub fn leaves(entries: &[Json]) -> Vec<(Kind, &Json)> {
    let mut found = Vec::new();
    for entry in entries {
        for kind in Kind::all_in(entry) {
            let spec = &entry[kind.key()];
            match (kind, spec["generators"].as_array()) {
                (Kind::Matrix | Kind::Merge, Some(children)) => found.extend(leaves(children)),
                _ => found.push((kind, spec)),
            }
        }
    }
    found
}

/// Runs a generator, and keeps what the selector beside it (or null) accepts.
pub fn run(
    scope: &Scope,
    kind: Kind,
    spec: &Json,
    selector: &Json,
    level: Level,
) -> Result<Vec<Params>> {
    let mut sets = match kind {
        Kind::List => list::generate(scope, decode(spec, "")?),
        Kind::Clusters => clusters::generate(scope, decode(spec, "")?),
        Kind::Git => git::generate(scope, decode(spec, "")?),
        Kind::ScmProvider => scm_provider::generate(scope, spec),
        Kind::ClusterDecision => cluster_decision::generate(scope, spec),
        Kind::PullRequest => pull_request::generate(scope, spec),
        Kind::Matrix => matrix::generate(scope, decode(spec, "")?, level.below()?),
        Kind::Merge => merge::generate(scope, decode(spec, "")?, level.below()?),
        Kind::Plugin => plugin::generate(scope, decode(spec, "")?),
    }?;
    budget::check_count(sets.len())?;
    scope.budget.spend(sets.len() * BYTES_PER_VALUE)?;
    selector::filter(&decode(selector, "selector")?, &mut sets)?;
    Ok(sets)
}

/// Runs a child of a matrix or a merge.
fn run_child(scope: &Scope, entry: &Json, selector: &Json, level: Level) -> Result<Vec<Params>> {
    match Kind::all_in(entry)[..] {
        [kind] => run(scope, kind, &entry[kind.key()], selector, level).context(kind.key()),
        _ => Err(
            Error::new("a child generator must be of exactly one known type")
                .with_hint("check its spelling, and start each generator with a dash of its own"),
        ),
    }
}

impl Level {
    fn below(self) -> Result<Self> {
        match self {
            Self::Top => Ok(Self::Nested),
            Self::Nested => Ok(Self::Innermost),
            Self::Innermost => Err(Error::new("matrix and merge generators nest only two deep")
                .with_hint("flatten the generators, or split the set")),
        }
    }
}

/// Parameters that were parsed from a file or a reply. Legacy templates get them flattened.
fn parsed_params(scope: &Scope, object: &Json) -> Result<Params> {
    let params = params::from_object(object)?;
    if scope.is_go() {
        return Ok(params);
    }
    let flat = params::flatten(&params);
    Ok(params::of_strings(
        flat.iter().map(|(key, text)| (key.as_str(), text.as_str())),
    ))
}

/// Renders `values` with each set, and adds them to it. They never see each other.
fn add_values(scope: &Scope, values: &Values, sets: &[Params]) -> Result<()> {
    if sets.is_empty() || values.is_empty() {
        return Ok(());
    }
    let place = |key: &str| format!("values.{key}");
    let mut texts = Vec::new();
    for (key, source) in values {
        texts.push((
            key,
            scope.renderer.text(source).with_context(|| place(key))?,
        ));
    }
    for params in sets {
        let mut rendered = Values::new();
        for (key, text) in &texts {
            let value = scope
                .renderer
                .render(text, params)
                .with_context(|| place(key))?;
            rendered.insert((*key).clone(), value);
        }
        insert_strings(scope, params, "values", &rendered);
    }
    Ok(())
}

/// Adds a map of strings under `name`, or for legacy templates each entry as `name.key`.
fn insert_strings(scope: &Scope, params: &Params, name: &str, strings: &BTreeMap<String, String>) {
    let entries = strings
        .iter()
        .map(|(key, text)| (key.as_str(), text.as_str()));
    if !scope.is_go() {
        entries.for_each(|(key, text)| params.insert(format!("{name}.{key}"), text.into()));
    } else if !strings.is_empty() {
        params.insert(name, Value::string_map(entries));
    }
}

/// One optional, unanchored pattern of a provider's filter.
struct Condition(Option<Regex>);

impl Condition {
    fn new(pattern: Option<&str>) -> Result<Self> {
        let Some(pattern) = pattern else {
            return Ok(Self(None));
        };
        let regex = compile_regexp(pattern)?.ok_or_else(|| {
            Error::new(format!(
                "the filter {pattern:?} is not a regular expression"
            ))
            .with_hint("Go's syntax has no lookaround and no backreferences")
        })?;
        Ok(Self(Some(Regex::clone(&regex))))
    }

    fn is_set(&self) -> bool {
        self.0.is_some()
    }

    fn accepts(&self, text: &str) -> bool {
        self.0.as_ref().is_none_or(|regex| regex.is_match(text))
    }
}
