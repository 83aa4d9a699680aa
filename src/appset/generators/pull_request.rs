//! The pull request generator.

use serde::Deserialize;
use serde_json::Value as Json;

use super::condition::Condition;
use super::values::{Values, add_values};
use crate::appset::names;
use crate::appset::params::{self, Params};
use crate::appset::remote::{self, PullRequest};
use crate::appset::scope::Scope;
use crate::argocd::decode;
use crate::error::{Error, Result};
use crate::template::{Element, List, Value};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    filters: Vec<FilterSpec>,
    values: Values,
    continue_on_repo_not_found_error: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FilterSpec {
    branch_match: Option<String>,
    target_branch_match: Option<String>,
    title_match: Option<String>,
}

struct Filter {
    branch: Condition,
    target_branch: Condition,
    title: Condition,
}

pub fn generate(scope: &Scope, written: &Json) -> Result<Vec<Params>> {
    let spec: Spec = decode(written, "")?;
    let filters = spec
        .filters
        .iter()
        .map(Filter::new)
        .collect::<Result<Vec<_>>>()?;
    let provider = remote::provider(scope.asker(), written)?;
    let Some(mut pulls) = provider.pull_requests()? else {
        let missing = format!("the repository {} was not found", provider.subject());
        if !spec.continue_on_repo_not_found_error {
            return Err(
                Error::new(missing).with_hint("check its name, and that the token may read it")
            );
        }
        scope.warnings.warn(format!(
            "{missing}, so it counts as having no pull requests"
        ));
        return Ok(Vec::new());
    };
    pulls.retain(|pull| filters.is_empty() || filters.iter().any(|filter| filter.accepts(pull)));
    let sets: Vec<_> = pulls.iter().map(|pull| describe(scope, pull)).collect();
    add_values(scope, &spec.values, &sets)?;
    Ok(sets)
}

impl Filter {
    fn new(spec: &FilterSpec) -> Result<Self> {
        Ok(Self {
            branch: Condition::new(spec.branch_match.as_deref())?,
            target_branch: Condition::new(spec.target_branch_match.as_deref())?,
            title: Condition::new(spec.title_match.as_deref())?,
        })
    }

    fn accepts(&self, pull: &PullRequest) -> bool {
        self.branch.accepts(&pull.branch)
            && self.target_branch.accepts(&pull.target_branch)
            && self.title.accepts(&pull.title)
    }
}

fn describe(scope: &Scope, pull: &PullRequest) -> Params {
    let slug = |branch| names::cut_at_word(&names::slug(branch), names::SLUG_LENGTH).to_owned();
    let params = params::of_strings([
        ("number", pull.number.to_string().as_str()),
        ("title", &pull.title),
        ("author", &pull.author),
        ("branch", &pull.branch),
        ("branch_slug", &slug(&pull.branch)),
        ("target_branch", &pull.target_branch),
        ("target_branch_slug", &slug(&pull.target_branch)),
        ("head_sha", &pull.head_sha),
        ("head_short_sha", names::prefix(&pull.head_sha, 8)),
        ("head_short_sha_7", names::prefix(&pull.head_sha, 7)),
    ]);
    if scope.is_go() {
        let labels = match &pull.labels {
            Some(labels) => Value::string_list(labels.iter().map(String::as_str)),
            None => List::nil_if_empty(Element::String, Vec::new()).into(),
        };
        params.insert("labels", labels);
    }
    params
}
