//! `--comment`: names the preview from its flags, and hands the outcome to [`crate::comment`].

use std::io::Write;
use std::path::{Path, PathBuf};

use super::args::{ReportArgs, SharedArgs};
use super::console;
use super::environments::Chosen;
use super::values::Switch;
use crate::comment::{Commenter, Content, Identity, Job};
use crate::error::{Error, Result};
use crate::git::Repository;
use crate::mask::Masked;
use crate::report::Report;
use crate::{cluster, output};

pub struct Comment(Commenter);

impl Comment {
    /// Finds the pull request before the preview starts, so that a mistake costs no time.
    pub fn prepare(
        shared: &SharedArgs,
        args: &ReportArgs,
        names: &[String],
        chosen: &Chosen,
    ) -> Result<Option<Self>> {
        let Some(address) = args.comment.as_ref().and_then(Switch::on) else {
            return Ok(None);
        };
        if shared.general.show_secrets {
            return Err(Error::new("--comment would publish the Secrets' values")
                .with_hint("leave out --show-secrets"));
        }
        let job = Job::current()?;
        let repository = Repository::discover(shared.sides.directory())?;
        let identity = match &args.comment_name {
            Some(name) => Identity::new(std::slice::from_ref(name), &[]),
            None => identity(shared, args, names, chosen, &job, repository.root()),
        };
        let target = shared.sides.target.clone();
        let commenter = Commenter::new(job, address, identity, repository, target)?;
        Ok(Some(Self(commenter)))
    }

    pub fn post(&self, report: &Masked<Report>, options: &output::Options) -> Result<()> {
        let posted = self.0.post(&Content::Report(report, options));
        // The runner reads both streams, and stdout may be JSON on its way to a file.
        for annotation in self.0.annotations(report)? {
            let _ = writeln!(std::io::stderr(), "{annotation}");
        }
        posted
    }

    /// Replaces the report on an earlier commit, which would otherwise pass for this one's.
    pub fn post_failure(&self) {
        if let Err(error) = self.0.post(&Content::Failure) {
            console::warning(&error.message);
        }
    }
}

/// The job, and whatever chooses the cluster, the apps or the kind of comparison.
fn identity(
    shared: &SharedArgs,
    args: &ReportArgs,
    names: &[String],
    chosen: &Chosen,
    job: &Job,
    root: &Path,
) -> Identity {
    let SharedArgs { apps, cluster, .. } = shared;
    let in_use = || match super::connect::argocd_login(cluster) {
        Ok(Some(login)) => Some((login.name.clone(), login.server.to_string())),
        _ => cluster::chosen_context(&cluster.connect_options()),
    };
    // Environments bring their own. A run of all keeps its comments when the file gains one.
    let (context, server) = (!cluster.no_cluster && chosen.is_empty())
        .then(in_use)
        .flatten()
        .unzip();
    let picked = Vec::from_iter(chosen.names().filter(|_| !cluster.env.is_empty()).cloned());
    // The checkout is somewhere else on each runner.
    let in_repository = |path: &PathBuf| {
        let path = shared.sides.locate(path);
        let whole = std::path::absolute(&path).unwrap_or(path);
        let parts = whole.strip_prefix(root).unwrap_or(&whole).components();
        PathBuf::from_iter(parts).display().to_string()
    };
    let other_checkout = |path: &PathBuf| {
        let whole = path.canonicalize().unwrap_or_else(|_| path.clone());
        format!("with {}", whole.file_name().unwrap_or_default().display())
    };
    let upgrade = shared.rendering.target_kube_version.iter();
    let shown: [Vec<String>; 12] = [
        job.name.iter().cloned().collect(),
        picked,
        context
            .or(cluster.context.clone().filter(|_| chosen.is_empty()))
            .into_iter()
            .collect(),
        cluster.argocd_namespace.iter().cloned().collect(),
        apps.apps.iter().map(in_repository).collect(),
        [names, &apps.project, &cluster.namespace].concat(),
        Vec::from_iter(args.live.then(|| "live".to_owned())),
        Vec::from_iter(args.server_side.then(|| "server-side".to_owned())),
        Vec::from_iter(args.drift.then(|| "drift".to_owned())),
        Vec::from_iter(args.against.iter().map(|other| format!("against {other}"))),
        Vec::from_iter(upgrade.map(|version| format!("Kubernetes {version}"))),
        shared.sides.with_repo.iter().map(other_checkout).collect(),
    ];
    let hidden = [
        server.unwrap_or_default(),
        serde_json::json!(apps.selector).to_string(),
        cluster.application_namespaces.join(","),
        cluster.all_namespaces.to_string(),
        shared.rendering.kube_version.clone().unwrap_or_default(),
    ];
    Identity::new(&shown.concat(), &hidden)
}
