//! `doctor --export`: writes what a preview needs from the cluster.

use std::fs;
use std::path::Path;

use crate::cli::args::SharedArgs;
use crate::cli::exit::Exit;
use crate::cli::progress::Spinner;
use crate::cli::{connect, console};
use crate::control_plane::export::{self, Written};
use crate::error::{Error, Result};
use crate::output;
use crate::wording::count;

pub fn run(args: &SharedArgs, folder: &Path) -> Result<Exit> {
    // Where --apps will look for it.
    let place = args.sides.locate(folder);
    check_holds_no_manifests(&place)?;
    let spinner = Spinner::start(&args.general, "Reading Argo CD");
    let written = write(args, &place, &spinner);
    spinner.clear();
    let written = written?;
    written.warnings.iter().for_each(|it| console::warning(it));
    output::print(&format!(
        "Exported {}, {} and {} to {folder}.\nPreview with: --no-cluster --apps {folder}\n",
        count(written.apps, "app"),
        count(written.projects, "project"),
        count(written.clusters, "cluster"),
        folder = folder.display(),
    ))?;
    Ok(Exit::Success)
}

fn write(args: &SharedArgs, folder: &Path, spinner: &Spinner) -> Result<Written> {
    let plane = connect::running(args, spinner)?.ok_or_else(|| {
        Error::new("an export is made from a cluster").with_hint("leave out --no-cluster")
    })?;
    export::write(&*plane, folder)
}

/// `--apps` would no longer read them.
fn check_holds_no_manifests(folder: &Path) -> Result<()> {
    let is_manifest = |path: &Path| {
        let extension = path.extension().unwrap_or_default();
        path.is_dir() || ["yaml", "yml", "json"].iter().any(|it| extension == *it)
    };
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    match entries.any(|it| is_manifest(&it.path())) {
        true => Err(Error::new(format!(
            "{} holds manifests or other folders",
            folder.display()
        ))
        .with_hint("give the export a folder of its own")),
        false => Ok(()),
    }
}
