//! Posts a report on a pull request, and shows it in a GitHub Actions job.
//!
//! Each preview has one set of comments, which it knows by their author and by a hidden marker
//! that holds its [`Identity`] and commit.

mod annotations;
mod api;
mod job;
mod pull_request;
mod text;
mod thread;

use std::fs::OpenOptions;
use std::io::Write;

use self::api::{Api, Failure};
pub use self::job::Job;
use self::pull_request::PullRequest;
use self::text::Frame;
pub use self::text::{Content, Identity};
use self::thread::Thread;
use crate::error::{Context, Error, Result};
use crate::git::{Repository, Tip};
use crate::process::variable;
use crate::report::{AppReport, Report};

/// GitHub drops a step's whole summary if it passes 1 MiB.
const SUMMARY_BYTES: usize = 1024 * 1024;

/// One preview, and the pull request that it is for.
pub struct Commenter {
    job: Job,
    pull_request: PullRequest,
    identity: Identity,
    repository: Repository,
    /// `--target`; `None` is the working tree.
    target: Option<String>,
    /// The commit that is previewed, or the branch's own if that is the service's trial merge.
    commit: String,
}

impl Commenter {
    /// Without an `address`, the pull request is the job's. This sends nothing yet.
    pub fn new(
        job: Job,
        address: Option<&str>,
        identity: Identity,
        repository: Repository,
        target: Option<String>,
    ) -> Result<Self> {
        let pull_request = match address {
            Some(address) => PullRequest::at(address, job.server.as_ref())?,
            None => job.pull_request.clone().ok_or_else(no_pull_request)?,
        };
        let previewed = Tip::target(&repository, Some(target.as_deref().unwrap_or("HEAD")))?;
        let commit = match (&job.merge, previewed.commit.unwrap_or_default()) {
            (Some((merge, branch)), commit) if *merge == commit => branch.clone(),
            (_, commit) => commit,
        };
        Ok(Self {
            job,
            pull_request,
            identity,
            repository,
            target,
            commit,
        })
    }

    /// Fails if the comments cannot be written, unless the job was never meant to write.
    pub fn post(&self, content: &Content) -> Result<()> {
        let updated = self.update_comments(content);
        let is_doubted = updated.is_err() && is_base_alone(content, &self.commit);
        let has_summary = !is_doubted
            && self.write_summary(content).unwrap_or_else(|error| {
                log::warn!("{error}");
                false
            });
        let place = if has_summary {
            "the job's log and summary"
        } else {
            "the output"
        };
        match updated {
            Ok(()) => Ok(()),
            Err(Failure::Denied(error)) if self.job.is_untrusted => {
                log::warn!(
                    "cannot comment, since a job for a fork or Dependabot gets no token that can \
                     write ({error}); the report is only in {place}"
                );
                Ok(())
            }
            Err(Failure::Denied(error) | Failure::Unsure(error) | Failure::Other(error)) => {
                Err(error.context(format!("cannot comment, so the report is only in {place}")))
            }
        }
    }

    /// The lines that a GitHub Actions runner turns into annotations; none in any other job.
    pub fn annotations(&self, report: &Report) -> Result<Vec<String>> {
        let has_any = |app: &AppReport| app.errors.len() + app.findings.len() > 0;
        if variable("GITHUB_ACTIONS").is_none() || !report.applications.iter().any(has_any) {
            return Ok(Vec::new());
        }
        let target = Tip::target(&self.repository, self.target.as_deref())?;
        Ok(annotations::commands(report, &target.snapshot))
    }

    fn update_comments(&self, content: &Content) -> Result<(), Failure> {
        let api = Api::new(&self.pull_request)?;
        Thread::open(&api, &self.identity)?.update(&|posted| {
            let head = api.head()?;
            let commit = self.commit_for(&head);
            if commit != head && posted != Some(commit) && is_base_alone(content, commit) {
                return Err(wrong_checkout(&head).into());
            }
            if let Some(posted) = posted.filter(|it| !self.may_replace(commit, it, &head)) {
                log::warn!(
                    "the comment for {posted:.7} is left as it is: this preview is of \
                     {commit:.7}, and the pull request is at {head:.7}"
                );
                return Ok(None);
            }
            let bytes = self.pull_request.server.service.comment_bytes();
            let frame = self.frame(commit, commit != head);
            Ok(Some(frame.comments(content, bytes)))
        })
    }

    /// Other CI systems make a trial merge too, without saying so. One of its parents is `head`.
    fn commit_for<'a>(&'a self, head: &'a str) -> &'a str {
        let parent = |number| {
            let revision = format!("{}^{number}", self.commit);
            Tip::target(&self.repository, Some(&revision)).ok()?.commit
        };
        let is_trial_merge = self.commit != head
            && parent(2).is_some_and(|it| it == head || parent(1).as_deref() == Some(head));
        if is_trial_merge { head } else { &self.commit }
    }

    /// Only the service knows which commit is the latest, since a branch can be rewritten.
    fn may_replace(&self, commit: &str, posted: &str, head: &str) -> bool {
        commit == head
            || commit == posted
            || (posted != head && self.repository.is_ancestor(posted, commit))
    }

    /// Whether the job has a summary.
    fn write_summary(&self, content: &Content) -> Result<bool> {
        let Some(path) = variable("GITHUB_STEP_SUMMARY") else {
            return Ok(false);
        };
        let append = || {
            let mut file = OpenOptions::new().create(true).append(true).open(&path)?;
            let room = SUMMARY_BYTES.saturating_sub(file.metadata()?.len() as usize);
            let text = self.frame(&self.commit, false).at_most(1, content, room);
            let text = format!("{}\n", text.concat());
            if text.len() > room {
                return Err(Error::new("it is full"));
            }
            Ok(file.write_all(text.as_bytes())?)
        };
        append().with_context(|| format!("cannot write the job summary {path}"))?;
        Ok(true)
    }

    fn frame<'a>(&'a self, commit: &'a str, is_outdated: bool) -> Frame<'a> {
        Frame {
            identity: &self.identity,
            commit,
            is_outdated,
            log_url: self.job.log_url.as_deref(),
        }
    }
}

/// As in a `pull_request_target` job, whose "No changes" would say nothing of the pull request.
fn is_base_alone(content: &Content, commit: &str) -> bool {
    matches!(content, Content::Report(report, _)
        if !report.has_differences() && report.base.commit.as_deref() == Some(commit))
}

fn wrong_checkout(head: &str) -> Error {
    Error::new("the base was compared with itself, and not with the pull request")
        .with_hint(format!("check out {head}, or name it with --target"))
}

fn no_pull_request() -> Error {
    Error::new("--comment: this is not a CI job for a pull request").with_hint(
        "run it on `pull_request` in GitHub, Gitea or Forgejo Actions, or in a GitLab merge \
         request pipeline; anywhere else, give the pull request's address as --comment=URL",
    )
}
