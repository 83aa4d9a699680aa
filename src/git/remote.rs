//! What a remote has now, asked with the user's own git and credentials.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use gix::ObjectId;

use super::binary::{git, without_prompts};
use crate::error::Result;
use crate::once::OnceMap;

/// The clone's own copy can stand in, so a network that hangs is not waited for.
const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Listing {
    pub default_branch: Option<String>,
    /// By full ref name. An annotated tag gives the commit that it tags.
    pub commits: BTreeMap<String, ObjectId>,
}

type CloneAndRemote = (PathBuf, String);

/// A remote is asked once in a run, however often its clone is opened.
pub fn list(clone: &Path, remote: &str) -> Result<Arc<Listing>> {
    static ASKED: LazyLock<OnceMap<CloneAndRemote, Result<Arc<Listing>>>> =
        LazyLock::new(OnceMap::default);
    ASKED.get_or_compute((clone.to_owned(), remote.to_owned()), || {
        log::info!("asking {remote} for its branches and tags");
        let output = without_prompts(&mut git(clone, "ls-remote"))
            .args(["--symref", "--", remote])
            .timeout(TIMEOUT)
            .run_checked()?;
        Ok(Arc::new(parse(&String::from_utf8_lossy(&output.stdout))))
    })
}

/// A tag's `^{}` line follows the tag's own.
fn parse(text: &str) -> Listing {
    let mut listing = Listing::default();
    for (value, name) in text.lines().filter_map(|line| line.split_once('\t')) {
        if let Ok(commit) = ObjectId::from_hex(value.as_bytes()) {
            let name = name.trim_end_matches("^{}");
            listing.commits.insert(name.to_owned(), commit);
        } else if name == "HEAD" {
            listing.default_branch = value.strip_prefix("ref: refs/heads/").map(Into::into);
        }
    }
    listing
}
