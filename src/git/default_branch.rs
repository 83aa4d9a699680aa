//! The remote's default branch, which is the usual base and what `targetRevision: HEAD` means.

use std::collections::BTreeSet;
use std::env;

use serde_json::Value;

use super::remote;
use super::repository::{DefaultBranch, Repository};
use crate::error::Result;
use crate::report::{Hides, Warning, WarningCode};
use crate::wording::some_of;

const GUESSES: [&str; 2] = ["main", "master"];
/// Names that a default branch often has.
const USUAL_NAMES: [&str; 9] = [
    "main",
    "master",
    "develop",
    "development",
    "dev",
    "trunk",
    "default",
    "production",
    "prod",
];

/// The variables that hold the default branch and the repository's path: GitLab, Woodpecker,
/// Drone and Buildkite.
const CI_VARIABLES: [(&str, &str); 4] = [
    ("CI_DEFAULT_BRANCH", "CI_PROJECT_PATH"),
    ("CI_REPO_DEFAULT_BRANCH", "CI_REPO"),
    ("DRONE_REPO_BRANCH", "DRONE_REPO"),
    ("BUILDKITE_PIPELINE_DEFAULT_BRANCH", "BUILDKITE_REPO"),
];

impl Repository {
    /// As the CI job, the clone or the remote names it, or else `main` or `master`.
    pub fn default_branch(&self) -> Result<Option<String>> {
        Ok(self.settled_default()?.name)
    }

    /// A gap, if the default branch is a guess that could hide what a change to `base` does.
    /// `None` is a base that was left to the guess.
    pub(super) fn doubt_of_default(&self, base: Option<&str>) -> Result<Option<Warning>> {
        let DefaultBranch { name, mut rivals } = self.settled_default()?;
        rivals.retain(|rival| base.map_or(USUAL_NAMES.contains(&&**rival), |base| rival == base));
        let Some(guess) = name.filter(|_| !rivals.is_empty()) else {
            return Ok(None);
        };
        let remote = self.main_remote();
        let message = format!(
            "the default branch, which apps at HEAD follow, was guessed to be {guess}, but could \
             be {}: this clone has no {remote}/HEAD, and the remote could not be asked",
            some_of(&Vec::from_iter(rivals))
        );
        let warning = Warning::new(WarningCode::DefaultBranch, message).with_hint(format!(
            "name it with `git remote set-head {remote} BRANCH`"
        ));
        // Against the wrong base, even an empty list of changed files proves nothing.
        Ok(Some(
            warning.hiding(base.map_or(Hides::Differences, |_| Hides::Apps)),
        ))
    }

    fn settled_default(&self) -> Result<DefaultBranch> {
        self.memo()
            .default_branch
            .get_or_init(|| self.find_default())
            .clone()
    }

    fn find_default(&self) -> Result<DefaultBranch> {
        let known = |name| DefaultBranch {
            name: Some(name),
            rivals: BTreeSet::new(),
        };
        if let Some(name) = self
            .default_in_ci()
            .map_or_else(|| self.default_in_clone(), |it| Ok(Some(it)))?
        {
            return Ok(known(name));
        }
        let exists = |name: &&str| self.branch(name).is_ok_and(|found| found.is_some());
        let name = GUESSES.into_iter().find(exists).map(str::to_owned);
        let mut rivals = self.possible_defaults()?;
        rivals.retain(|rival| Some(rival) != name.as_ref());
        let asked = (!rivals.is_empty()).then(|| remote::list(self.root(), self.main_remote()));
        match asked.and_then(|listing| listing.ok()?.default_branch.clone()) {
            Some(name) => Ok(known(name)),
            None => Ok(DefaultBranch { name, rivals }),
        }
    }

    /// A job may check out other repositories beside the one that its variables describe.
    fn default_in_ci(&self) -> Option<String> {
        let variable = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
        let mut named = (CI_VARIABLES.iter())
            .filter_map(|(branch, path)| Some((variable(branch)?, variable(path))))
            .chain(variable("GITHUB_EVENT_PATH").and_then(|file| default_in_event(&file)));
        let tidy = |path: &str| {
            path.trim_end_matches('/')
                .trim_end_matches(".git")
                .to_lowercase()
        };
        let is_ours = |path: &String| {
            let mut urls = self.remote_urls().into_iter();
            urls.any(|url| {
                let rest = tidy(&url).strip_suffix(&tidy(path)).map(str::to_owned);
                rest.is_some_and(|rest| rest.is_empty() || rest.ends_with(['/', ':']))
            })
        };
        let found = named.find(|(_, path)| path.as_ref().is_none_or(is_ours));
        found.map(|(branch, _)| branch)
    }

    fn default_in_clone(&self) -> Result<Option<String>> {
        for remote in self.remotes() {
            let prefix = format!("refs/remotes/{remote}/");
            let target = self.refs().symbolic_target(&format!("{prefix}HEAD"))?;
            // The pointer outlives a branch that the remote has renamed.
            if let Some(name) = target.as_ref().and_then(|t| t.strip_prefix(&prefix))
                && self.branch(name)?.is_some()
            {
                return Ok(Some(name.to_owned()));
            }
        }
        Ok(None)
    }

    /// The remote's branches, and the local ones with a usual name. The one that is being worked
    /// on counts only with such a name.
    fn possible_defaults(&self) -> Result<BTreeSet<String>> {
        let Some(remote) = self.remotes().first() else {
            return Ok(BTreeSet::new());
        };
        let current = self.current_branch()?;
        let is_usual = |name: &String| USUAL_NAMES.contains(&name.as_str());
        let fetched = self
            .refs()
            .names(&format!("refs/remotes/{remote}/"))?
            .into_iter();
        let fetched = fetched
            .filter(|name| name != "HEAD" && (is_usual(name) || Some(name) != current.as_ref()));
        let local = self.refs().names("refs/heads/")?.into_iter();
        Ok(fetched.chain(local.filter(is_usual)).collect())
    }
}

/// GitHub, Gitea and Forgejo describe the repository in the event that started the job.
fn default_in_event(file: &str) -> Option<(String, Option<String>)> {
    let event: Value = serde_json::from_slice(&std::fs::read(file).ok()?).ok()?;
    let field = |name: &str| event["repository"][name].as_str().map(str::to_owned);
    Some((field("default_branch")?, field("full_name")))
}
