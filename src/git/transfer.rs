//! Fetching objects that the clone lacks. Git would add them to `.git`; here they pass through a
//! temporary folder into memory.

use std::path::PathBuf;

use gix::objs::{FindExt, Kind};

use super::binary::{git_with, without_prompts};
use super::entry::HASH;
use crate::error::{Error, ErrorKind, Result};
use crate::process::TempDir;

/// A ref with more new history than this is better fetched by itself, one commit deep.
const MAX_BYTES: usize = 256 << 20;

/// A clone's link to one of its remotes.
pub struct Transfer {
    pub remote: String,
    dir: PathBuf,
    objects_dir: PathBuf,
}

/// What to ask the remote for.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    /// These objects of a partial clone.
    Objects(&'a [gix::ObjectId]),
    /// A full ref name, with the history that the clone lacks.
    Reference(&'a str),
}

impl Transfer {
    pub fn new(repository: &gix::Repository, remote: &str) -> Self {
        let dir = repository.workdir().unwrap_or(repository.git_dir());
        Self {
            remote: remote.to_owned(),
            dir: dir.to_owned(),
            objects_dir: repository.common_dir().join("objects"),
        }
    }

    /// With the remote that has promised a partial clone its absent objects.
    pub fn with_promisor(repository: &gix::Repository) -> Option<Self> {
        let config = repository.config_snapshot();
        let remote = (repository.remote_names().iter())
            .map(ToString::to_string)
            .find(|name| config.boolean(format!("remote.{name}.promisor").as_str()) == Some(true))
            .or_else(|| Some(config.string("extensions.partialClone")?.to_string()))?;
        Some(Self::new(repository, &remote))
    }

    pub fn fetch(&self, wanted: Wanted<'_>) -> Result<Vec<(Kind, Vec<u8>)>> {
        let scratch = TempDir::new()?;
        let info = scratch.path().join("info");
        std::fs::create_dir(&info)?;
        let alternate = self.objects_dir.as_os_str().as_encoded_bytes();
        std::fs::write(info.join("alternates"), alternate)?;
        let (settings, flag, lines): (&[&str], _, String) = match wanted {
            Wanted::Objects(ids) => (
                &["fetch.negotiationAlgorithm=noop"],
                "--filter=blob:none",
                ids.iter().map(|id| format!("{id}\n")).collect(),
            ),
            // Otherwise git moves the remote-tracking branch.
            Wanted::Reference(name) => (&[], "--refmap=", format!("{name}\n")),
        };
        without_prompts(&mut git_with(&self.dir, settings, "fetch"))
            .args(["--quiet", "--no-tags", "--no-write-fetch-head", "--stdin"])
            .args(["--no-prune", "--recurse-submodules=no", flag])
            .args(["--", &self.remote])
            .env("GIT_OBJECT_DIRECTORY", scratch.path())
            .stdin(lines)
            .run_checked()
            .map_err(|error| error.with_kind(ErrorKind::Unreachable))?;

        // Without the link to the clone's own objects, the folder lists only what arrived.
        std::fs::remove_dir_all(info)?;
        let fetched = gix::odb::at(scratch.path(), HASH)?;
        let (mut objects, mut bytes, mut buffer) = (Vec::new(), 0, Vec::new());
        for id in fetched.iter()? {
            let object = fetched.find(&id?, &mut buffer)?;
            bytes += object.data.len();
            if bytes > MAX_BYTES && matches!(wanted, Wanted::Reference(_)) {
                let message = "what the clone lacks is larger than the limit of 256 MB";
                return Err(Error::new(message).with_kind(ErrorKind::Limit));
            }
            objects.push((object.kind, object.data.to_vec()));
        }
        Ok(objects)
    }
}
