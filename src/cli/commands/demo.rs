//! `demo`: the real pipeline on a built-in sample repository.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::cli::args::{Cli, DemoArgs, SharedArgs};
use crate::cli::exit::Exit;
use crate::cli::{console, parse};
use crate::error::{Context, Error, Result};
use crate::manifest::yaml;
use crate::process::{Command, TempDir};

const SAMPLE: &str = include_str!("demo.yaml");
const SAMPLE_URL: &str = "https://git.example.com/shop/gitops.git";

pub fn run(shared: &SharedArgs, args: &DemoArgs) -> Result<Exit> {
    let temporary = TempDir::new()?;
    let directory = args.dir.as_deref().unwrap_or(temporary.path());
    let shared = sample_args(shared, directory);
    create(directory)
        .with_context(|| format!("cannot create the sample in {}", directory.display()))?;
    // A job's ARGOCD_DIFF_COMMENT is not meant for the sample.
    let mut report = args.report.clone();
    report.comment = None;
    let exit = super::preview::run(&shared, &report, &[], &Default::default())?;
    if !shared.general.quiet {
        let program = parse::program_name();
        console::note(&match &args.dir {
            Some(kept) => format!(
                "edit the files in {0}, then run `{program} -C {0} --no-cluster`",
                kept.display()
            ),
            None => format!("`{program} demo DIR` keeps the sample, so that you can edit it"),
        });
    }
    Ok(Exit::failed_if(exit == Exit::Failed))
}

/// The user's settings for their own repository and cluster do not apply to the sample.
fn sample_args(shared: &SharedArgs, directory: &Path) -> SharedArgs {
    let mut sample = <Cli as clap::Parser>::parse_from(["demo", "--no-cluster"]).shared;
    sample.sides.repo_dir = Some(directory.to_owned());
    sample.rendering = shared.rendering.clone();
    sample.rendering.no_cache = true;
    sample.general = shared.general.clone();
    sample
}

fn create(directory: &Path) -> Result<()> {
    fs::create_dir_all(directory)?;
    if fs::read_dir(directory)?.next().is_some() {
        return Err(Error::new("the folder is not empty").with_hint("name a new or empty folder"));
    }
    let sample = yaml::parse_first(SAMPLE)?;
    git(directory, &["init", "--template="])?;
    git(directory, &["symbolic-ref", "HEAD", "refs/heads/main"])?;
    git(directory, &["remote", "add", "origin", SAMPLE_URL])?;
    write_files(directory, &sample["files"])?;
    git(directory, &["add", "--all", "--force"])?;
    git(directory, &["commit", "--message", "Deploy the shop"])?;
    apply_edits(directory, &sample["edits"])
}

fn write_files(directory: &Path, files: &Value) -> Result<()> {
    for (name, text) in files.as_object().into_iter().flatten() {
        let path = directory.join(name);
        fs::create_dir_all(path.parent().unwrap_or(directory))?;
        fs::write(path, text.as_str().unwrap_or_default())?;
    }
    Ok(())
}

/// Each edit is a file, a text in it, and what replaces that text.
fn apply_edits(directory: &Path, edits: &Value) -> Result<()> {
    let edits: Vec<(String, String, String)> = serde_json::from_value(edits.clone())?;
    for (name, old, new) in edits {
        let path = directory.join(name);
        fs::write(&path, fs::read_to_string(&path)?.replace(&old, &new))?;
    }
    Ok(())
}

/// Runs git without the user's hooks, signing or identity.
fn git(directory: &Path, args: &[&str]) -> Result<()> {
    let mut git = Command::new("git");
    git.env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    git.env("GIT_CONFIG_NOSYSTEM", "1").current_dir(directory);
    git.args(["-c", "user.name=demo", "-c", "user.email=demo@example.com"]);
    git.args(args).run_checked().map(drop)
}
