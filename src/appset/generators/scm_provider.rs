//! The SCM provider generator: the repositories of an organization, and their branches.

use serde::Deserialize;
use serde_json::Value as Json;

use super::condition::Condition;
use super::values::{Values, add_values};
use crate::appset::params::{self, Params};
use crate::appset::remote::{self, Branch, Provider, Repository};
use crate::appset::scope::Scope;
use crate::appset::{budget, names};
use crate::argocd::decode;
use crate::error::{Error, Result};
use crate::parallel;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    filters: Vec<FilterSpec>,
    clone_protocol: String,
    values: Values,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FilterSpec {
    repository_match: Option<String>,
    label_match: Option<String>,
    branch_match: Option<String>,
    paths_exist: Option<Vec<String>>,
    paths_do_not_exist: Option<Vec<String>>,
}

struct Filter<'a> {
    repository: Condition,
    label: Condition,
    branch: Condition,
    spec: &'a FilterSpec,
}

pub fn generate(scope: &Scope, written: &Json) -> Result<Vec<Params>> {
    let spec: Spec = decode(written, "")?;
    if !["", "ssh", "https"].contains(&spec.clone_protocol.as_str()) {
        return Err(
            Error::new(format!("unknown cloneProtocol {:?}", spec.clone_protocol))
                .with_hint("use ssh or https"),
        );
    }
    let filters = spec
        .filters
        .iter()
        .map(Filter::new)
        .collect::<Result<Vec<_>>>()?;
    // A result must pass one filter of each group that has any.
    let (for_branches, mut for_repositories): (Vec<_>, Vec<_>) =
        filters.into_iter().partition(Filter::is_for_branches);
    for_repositories.retain(|filter| filter.repository.is_set() || filter.label.is_set());

    let provider = remote::provider(scope.asker(), written)?;
    let mut repositories = provider.repositories()?;
    repositories.retain(|it| {
        for_repositories.is_empty() || for_repositories.iter().any(|filter| filter.accepts(it))
    });
    let by_repository = budget::try_map(&repositories, parallel::WAITING, |repository| {
        let mut sets = Vec::new();
        for branch in provider.branches(repository)? {
            if any_accepts_branch(&for_branches, &*provider, repository, &branch)? {
                sets.push(describe(repository, &branch, &spec.clone_protocol));
            }
        }
        Ok(sets)
    })?;
    let sets: Vec<_> = by_repository.into_iter().flatten().collect();
    add_values(scope, &spec.values, &sets)?;
    Ok(sets)
}

fn any_accepts_branch(
    filters: &[Filter],
    provider: &dyn Provider,
    repository: &Repository,
    branch: &Branch,
) -> Result<bool> {
    for filter in filters {
        if filter.accepts(repository)
            && filter.branch.accepts(&branch.name)
            && filter.accepts_paths(|path| provider.has_path(repository, &branch.name, path))?
        {
            return Ok(true);
        }
    }
    Ok(filters.is_empty())
}

impl<'a> Filter<'a> {
    fn new(spec: &'a FilterSpec) -> Result<Self> {
        Ok(Self {
            repository: Condition::new(spec.repository_match.as_deref())?,
            label: Condition::new(spec.label_match.as_deref())?,
            branch: Condition::new(spec.branch_match.as_deref())?,
            spec,
        })
    }

    fn is_for_branches(&self) -> bool {
        self.branch.is_set()
            || self.spec.paths_exist.is_some()
            || self.spec.paths_do_not_exist.is_some()
    }

    fn accepts(&self, repository: &Repository) -> bool {
        let has_label = || {
            repository
                .labels
                .iter()
                .any(|label| self.label.accepts(label))
        };
        self.repository.accepts(&repository.name) && (!self.label.is_set() || has_label())
    }

    fn accepts_paths(&self, exists: impl Fn(&str) -> Result<bool>) -> Result<bool> {
        for (paths, wanted) in [
            (&self.spec.paths_exist, true),
            (&self.spec.paths_do_not_exist, false),
        ] {
            for path in paths.iter().flatten() {
                if exists(path.trim_end_matches('/'))? != wanted {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

fn describe(repository: &Repository, branch: &Branch, clone_protocol: &str) -> Params {
    let url = match clone_protocol {
        "https" => &repository.https_url,
        _ => &repository.ssh_url,
    };
    let params = params::of_strings([
        ("organization", repository.organization.as_str()),
        ("repository", &repository.name),
        ("url", url),
        ("labels", &repository.labels.join(",")),
        ("branch", &branch.name),
        ("branchNormalized", &names::normalize(&branch.name)),
        ("sha", &branch.sha),
        ("short_sha", names::prefix(&branch.sha, 8)),
        ("short_sha_7", names::prefix(&branch.sha, 7)),
    ]);
    params.insert("repository_id", repository.id.into());
    params
}
