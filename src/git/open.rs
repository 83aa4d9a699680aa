//! Opening a repository, if git would trust it.

use std::path::Path;

use gix::sec::Trust;

use super::binary::git;
use crate::error::{Context, Error, ErrorKind, Result};

fn options() -> gix::open::Options {
    let mut permissions = gix::open::Permissions::default();
    // In a hook these describe one repository, and gix would apply them to every other too.
    if ["GIT_INDEX_FILE", "GIT_WORK_TREE"]
        .iter()
        .any(|name| std::env::var_os(name).is_some())
    {
        permissions.env.git_prefix = gix::sec::Permission::Deny;
    }
    gix::open::Options::default()
        .permissions(permissions)
        .config_overrides([
            // A small commit can hold a blob that inflates to more than the machine's memory.
            "gitoxide.objects.allocLimit=256m",
            // Like git, do not hash the whole index on every read.
            "index.skipHash=true",
            // Otherwise every file written in the same second as the index is hashed on every run.
            "gitoxide.core.useNsec=true",
            // These would hide new files, and refuse some over their line endings.
            "status.showUntrackedFiles=all",
            "core.safecrlf=false",
            // Argo CD does not fetch `refs/replace`.
            "core.useReplaceRefs=false",
        ])
}

/// The repository that holds `dir`.
pub fn discover(dir: &Path) -> Result<gix::Repository> {
    let hint = "run this in a checkout of the GitOps repository, or name one with -C";
    let opening = || format!("cannot open a git repository at {}", dir.display());
    let found = dir.canonicalize().with_context(opening).and_then(|dir| {
        gix::discover_opts(dir, Default::default(), options()).with_context(opening)
    });
    trusted(found.map_err(|error| error.with_hint(hint))?)
}

pub fn open(path: &Path) -> Result<gix::Repository> {
    trusted(open_with(path, options())?)
}

fn open_with(path: &Path, options: gix::open::Options) -> Result<gix::Repository> {
    gix::open_opts(path, options)
        .with_context(|| format!("cannot open the git repository {}", path.display()))
}

/// gix reads `safe.directory` from fewer places than git, and goes on without the settings of a
/// repository that it distrusts. So git has the last word on another user's checkout.
fn trusted(repository: gix::Repository) -> Result<gix::Repository> {
    // gix also distrusts the clone of a removed submodule, whose working tree is gone.
    let is_own_clone = repository.workdir().is_none()
        && Trust::from_path_ownership(repository.git_dir()).is_ok_and(|it| it == Trust::Full);
    if repository.git_dir_trust() == Trust::Full || is_own_clone {
        return Ok(repository);
    }
    let root = repository.workdir().unwrap_or(repository.git_dir());
    let verdict = git(root, "rev-parse").arg("--git-dir").run();
    if verdict.is_ok_and(|output| output.status.success()) {
        return open_with(root, options().with_enforced_trust(Trust::Full));
    }
    let root = root.to_string_lossy();
    Err(Error::new(format!(
        "git does not trust the repository at {root}, because of its ownership: another user owns it"
    ))
    .with_hint(format!(
        "if you trust it, run `git config --global --add safe.directory {}`",
        shell_words::quote(&root)
    ))
    .with_kind(ErrorKind::Unavailable))
}

/// Forgets, in memory, the configured programs that would write to the repository.
pub fn drop_writing_drivers(repository: &mut gix::Repository) -> Result<()> {
    let mut config = repository.config_snapshot_mut();
    // The LFS filter stores what it cleans under `.git`. Merge drivers put files in the checkout,
    // and git hosts merge without them.
    while config.remove_section("filter", "lfs").is_some() {}
    let drivers: Vec<_> = (config.sections_by_name("merge").into_iter().flatten())
        .filter(|section| section.header().subsection_name().is_some())
        .map(|section| section.id())
        .collect();
    for driver in drivers {
        config.remove_section_by_id(driver);
    }
    config.commit()?;
    Ok(())
}
