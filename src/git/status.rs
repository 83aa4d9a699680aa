//! Which paths of the working tree may differ from HEAD.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::dir::EntryRef;
use gix::dir::walk::{Action, Delegate, EmissionMode, ForDeletionMode};
use gix::index::entry::{Flags, Stage};
use gix::objs::tree::EntryMode;
use gix::status::index_worktree::iter::Summary;
use rustix::fs::{Access, AtFlags, CWD};

use super::binary::git;
use super::edit::Edits;
use super::entry::Entry;
use super::snapshot::Snapshot;
use super::{names, paths};
use crate::error::{Error, Result};
use crate::parallel;

#[derive(Default)]
pub struct Status {
    /// What is known without reading a file: staged changes, and files that are gone.
    pub edits: Edits,
    /// Modified, conflicted and untracked paths, whose content has to be read from disk.
    pub to_read: Vec<String>,
    /// Whether git complained, as it does of a folder that it cannot read.
    has_complained: bool,
    /// The folders that cannot be read, each with the reason.
    pub unreadable: Vec<(String, std::io::Error)>,
}

impl Status {
    pub fn of(
        repository: &gix::Repository,
        root: &Path,
        head: &Snapshot,
        is_reftable: bool,
    ) -> Result<Self> {
        let index = repository.index_or_empty().ok();
        let is_plain = |index: &gix::worktree::Index| !index.entries().iter().any(is_overlooked);
        let mut status = if index.as_ref().is_some_and(is_plain) && !is_reftable {
            Self::from_gix(repository, root, head).or_else(|error| {
                log::debug!("asking git for the status, because gix failed: {error}");
                Self::from_binary(root)
            })?
        } else {
            Self::from_binary(root)?
        };
        let Some(index) = index else {
            return Ok(status);
        };
        let is_sparse = repository.config_snapshot().boolean("core.sparseCheckout") == Some(true);
        for entry in index
            .entries()
            .iter()
            .filter(|it| is_overlooked(it) && !it.mode.is_sparse())
        {
            let path = names::to_text(entry.path(&index));
            let may_be_absent = is_sparse && entry.flags.contains(Flags::SKIP_WORKTREE);
            if !may_be_absent || root.join(names::to_path(&path)).symlink_metadata().is_ok() {
                status.to_read.push(path);
            }
        }
        if status.has_complained {
            status.search(repository, root, &index)?;
        }
        Ok(status)
    }

    /// Adds the untracked files, and the folders that cannot be read with what is tracked in them.
    ///
    /// gix's own search would not name those folders, and a deep tree overflows its thread's stack.
    fn search(
        &mut self,
        repository: &gix::Repository,
        root: &Path,
        index: &gix::index::State,
    ) -> Result<()> {
        let options = repository
            .dirwalk_options()?
            .emit_untracked(EmissionMode::Matching);
        let (mut search, never) = (Search { root, status: self }, AtomicBool::new(false));
        repository.dirwalk(index, None::<&str>, &never, options, &mut search)?;
        for (dir, _) in &self.unreadable {
            let prefix = names::to_bytes(&format!("{dir}/"));
            let tracked = index.prefixed_entries(prefix.as_bstr()).unwrap_or_default();
            let tracked = tracked
                .iter()
                .filter(|entry| !entry.flags.contains(Flags::SKIP_WORKTREE));
            self.to_read
                .extend(tracked.map(|entry| names::to_text(entry.path(index))));
        }
        Ok(())
    }

    pub fn from_gix(repository: &gix::Repository, root: &Path, head: &Snapshot) -> Result<Self> {
        let index = repository.index_or_empty()?;
        let mut status = Self {
            edits: staged_edits(&index, head)?,
            ..Self::default()
        };
        let submodules = gix::status::Submodule::Given {
            ignore: gix::submodule::config::Ignore::All,
            check_dirty: false,
        };
        // The search for untracked files is the longer job and has one thread, so it gets a core.
        let stat_threads = (parallel::cpus() - 1).max(1);
        let items = repository
            .status(gix::utils::progress::Discard)?
            .untracked_files(gix::status::UntrackedFiles::None)
            .index_worktree_submodules(submodules)
            .index_worktree_rewrites(None)
            .index_worktree_options_mut(|options| options.thread_limit = Some(stat_threads))
            .into_index_worktree_iter(None)?;
        // The tracked files are compared in the background meanwhile.
        status.search(repository, root, &index)?;
        for item in items {
            let item = item?;
            let path = names::to_text(item.rela_path());
            match item.summary() {
                None => {}
                Some(Summary::Removed) => drop(status.edits.insert(path, None)),
                Some(_) => status.to_read.push(path),
            }
        }
        Ok(status)
    }

    fn from_binary(root: &Path) -> Result<Self> {
        let output = git(root, "status")
            .args(["--porcelain=v2", "-z", "--no-renames"])
            .args(["--untracked-files=all", "--ignore-submodules=dirty"])
            .run_checked()?;
        let mut status = Self {
            has_complained: !output.stderr.is_empty(),
            ..Self::default()
        };
        for record in output.stdout.split_str("\0").map(names::to_text) {
            status
                .add_record(&record)
                .ok_or_else(|| Error::new(format!("cannot understand git status: {record:?}")))?;
        }
        Ok(status)
    }

    fn add_record(&mut self, record: &str) -> Option<()> {
        match record.split_once(' ').unwrap_or((record, "")) {
            ("" | "#", _) => {}
            ("?", path) => self.to_read.push(path.trim_end_matches('/').to_owned()),
            ("u", fields) => self.to_read.push(fields.splitn(10, ' ').nth(9)?.to_owned()),
            ("1", fields) => {
                let fields: Vec<_> = fields.splitn(8, ' ').collect();
                let [states, _, _, staged_mode, _, _, staged_id, path] = fields[..] else {
                    return None;
                };
                let is_gone = states.contains('D');
                let staged = parse_entry(staged_mode, staged_id).filter(|_| !is_gone);
                self.edits.insert(path.to_owned(), staged);
                if !is_gone && !states.ends_with('.') {
                    self.to_read.push(path.to_owned());
                }
            }
            _ => return None,
        }
        Some(())
    }
}

/// Whether git is told not to look at the file, by hand or by a sparse checkout.
fn is_overlooked(entry: &gix::index::Entry) -> bool {
    entry
        .flags
        .intersects(Flags::ASSUME_VALID | Flags::SKIP_WORKTREE)
}

struct Search<'a> {
    root: &'a Path,
    status: &'a mut Status,
}

impl Delegate for Search<'_> {
    fn emit(&mut self, entry: EntryRef<'_>, _: Option<gix::dir::entry::Status>) -> Action {
        if entry.status == gix::dir::entry::Status::Untracked {
            self.status.to_read.push(names::to_text(&entry.rela_path));
        }
        ControlFlow::Continue(())
    }

    fn can_recurse(
        &mut self,
        entry: EntryRef<'_>,
        mode: Option<ForDeletionMode>,
        is_root: bool,
    ) -> bool {
        if !(entry.status).can_recurse(entry.disk_kind, entry.pathspec_match, mode, is_root) {
            return false;
        }
        let dir = names::to_text(&entry.rela_path);
        let (on_disk, rights) = (
            self.root.join(names::to_path(&dir)),
            Access::READ_OK | Access::EXEC_OK,
        );
        let access = rustix::fs::accessat(CWD, on_disk, rights, AtFlags::EACCESS);
        if let Some(error) = access.err().filter(|it| *it != rustix::io::Errno::NOENT) {
            self.status.unreadable.push((dir, error.into()));
        }
        access.is_ok()
    }
}

/// `None` for the zeros of a path that is not in the index.
fn parse_entry(mode: &str, id: &str) -> Option<Entry> {
    let mode = EntryMode::try_from(u32::from_str_radix(mode, 8).ok()?).ok()?;
    let id = ObjectId::from_hex(id.as_bytes()).ok()?;
    (!id.is_null()).then(|| Entry::new(mode.kind(), id))
}

/// The edits that turn HEAD into the index.
fn staged_edits(index: &gix::index::File, head: &Snapshot) -> Result<Edits> {
    let mut unchanged = HashSet::new();
    let mut committed = HashMap::new();
    // The index records the tree id of each folder in which nothing has been staged since, so
    // usually no tree has to be read at all.
    let mut pending = vec![(String::new(), Entry::directory(head.root), index.tree())];
    while let Some((path, entry, recorded)) = pending.pop() {
        if !entry.is_dir() {
            committed.insert(path, entry);
        } else if recorded.is_some_and(|t| t.num_entries.is_some() && t.id == entry.object()) {
            if path.is_empty() {
                return Ok(Edits::new());
            }
            unchanged.insert(path);
        } else {
            let children = recorded.iter().flat_map(|tree| &tree.children);
            let children: HashMap<_, _> = children.map(|t| (names::to_text(&t.name), t)).collect();
            for (name, child) in head.tree_at(&path, entry)?.entries() {
                pending.push((
                    paths::join(&path, name),
                    *child,
                    children.get(name).copied(),
                ));
            }
        }
    }

    let mut edits = Edits::new();
    for staged in index.entries() {
        let path = names::to_text(staged.path(index));
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        if staged.stage() != Stage::Unconflicted || folders.any(|f| unchanged.contains(f)) {
            continue;
        }
        let mode = staged.mode.to_tree_entry_mode();
        let entry = mode.map(|mode| Entry::new(mode.kind(), staged.id));
        if committed.remove(&path) != entry {
            edits.insert(path, entry);
        }
    }
    edits.extend(committed.into_keys().map(|path| (path, None)));
    Ok(edits)
}
