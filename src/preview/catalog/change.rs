//! The checkout that is previewed: its two sides, and the files that differ between them.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::scan::Found;
use crate::argocd::{Source, SourceOrigin, repo_url};
use crate::error::{Error, Result};
use crate::git::{self, Repository, Sides, Snapshot};
use crate::once::OnceMap;
use crate::report::{Hides, Revision, Warning, WarningCode};
use crate::side::{Pair, Side};

#[derive(Clone)]
pub struct Change {
    /// `None` outside a checkout, where `generate` can still read a file.
    pub repository: Option<Repository>,
    pub sides: Pair<git::Tip>,
    /// The branch that each side names, if it names one.
    pub branches: Pair<Option<String>>,
    /// Sorted.
    pub files: Vec<String>,
    pub warnings: Vec<Warning>,
    pub urls: Vec<String>,
    /// Those of `urls` that are a guess.
    pub mirrors: Vec<String>,
    identities: BTreeSet<String>,
    /// What the files at or below a path hold. Each environment's clone shares it.
    pub(super) scanned: Arc<OnceMap<String, Result<Pair<Found>>>>,
    /// `--with-repo`: the other checkouts that the change spans.
    pub linked: Vec<Change>,
    /// For one of those, the way to it from the main checkout, such as `../charts/`.
    prefix: String,
}

impl Change {
    /// `urls` are those by which apps know the repository, beside its remotes'.
    pub fn new(repository: Option<Repository>, sides: Sides, urls: &[String]) -> Result<Self> {
        let remotes = repository.iter().flat_map(Repository::remote_urls);
        let urls = Vec::from_iter(urls.iter().cloned().chain(remotes));
        Ok(Self {
            repository,
            files: sides.base.snapshot.changed_paths(&sides.target.snapshot)?,
            identities: urls.iter().map(|url| repo_url::identity(url)).collect(),
            urls,
            mirrors: Vec::new(),
            scanned: Arc::default(),
            branches: Pair {
                base: sides.base_branch,
                target: sides.target_branch,
            },
            sides: Pair {
                base: sides.base,
                target: sides.target,
            },
            warnings: sides.warnings,
            linked: Vec::new(),
            prefix: String::new(),
        })
    }

    /// Stands in outside a checkout: it has no files, and no URL names it.
    pub fn none() -> Result<Self> {
        let side = git::Tip {
            label: String::new(),
            commit: None,
            snapshot: Snapshot::from_files(std::iter::empty::<(&str, &str)>())?,
        };
        Ok(Self {
            repository: None,
            sides: Pair::both(side),
            branches: Pair::default(),
            files: Vec::new(),
            warnings: Vec::new(),
            urls: Vec::new(),
            mirrors: Vec::new(),
            scanned: Arc::default(),
            identities: BTreeSet::new(),
            linked: Vec::new(),
            prefix: String::new(),
        })
    }

    pub fn with_mirrors(mut self, urls: Vec<String>) -> Self {
        for url in urls {
            if self.identities.insert(repo_url::identity(&url)) {
                let shown = repo_url::without_credentials(&url);
                let message = format!(
                    "{shown} is taken to be this repository, since the folders that apps read in it are here"
                );
                let warning =
                    Warning::new(WarningCode::UnknownRepository, message).hiding(Hides::Apps);
                self.warnings
                    .push(warning.with_hint(format!("if that is right, pass --repo-url {shown}")));
                self.urls.push(url);
                self.mirrors.push(shown);
            }
        }
        self
    }

    /// Adds another checkout's part of the change.
    pub fn link(&mut self, mut other: Self) -> Result<()> {
        if other.urls.is_empty() {
            return Err(Error::new("it has no remote, so no app can name it")
                .with_hint("give it the URL that apps know it by, with `git remote add`"));
        }
        if let Some(url) = other.urls.iter().find(|it| self.named_by(it).is_some()) {
            let url = repo_url::without_credentials(url);
            return Err(Error::new(format!("{url} is already part of the preview"))
                .with_hint("name the checkout of another repository"));
        }
        if let Some((from, to)) = self.repository.as_ref().zip(other.repository.as_ref()) {
            other.prefix = way(from.root(), to.root());
        }
        for mut warning in std::mem::take(&mut other.warnings) {
            warning.message = format!("{}: {}", other.name(), warning.message);
            self.warnings.push(warning);
        }
        self.linked.push(other);
        Ok(())
    }

    /// This checkout, then the linked ones.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.linked)
    }

    pub fn named_by(&self, url: &str) -> Option<&Self> {
        self.all().find(|it| it.is_named_by(url))
    }

    /// What messages call a linked checkout.
    pub fn name(&self) -> &str {
        self.prefix.trim_end_matches('/')
    }

    /// What reports call one of its files.
    pub fn label(&self, path: &str) -> String {
        format!("{}{path}", self.prefix)
    }

    /// The checkout that has the file of this label, and its path there.
    pub fn locate<'a>(&self, label: &'a str) -> (&Self, &'a str) {
        let holders = self.all().filter(|it| label.starts_with(&it.prefix));
        let holder = holders.max_by_key(|it| it.prefix.len()).unwrap_or(self);
        (holder, &label[holder.prefix.len()..])
    }

    /// The labels of every checkout's changed files, sorted.
    pub fn all_files(&self) -> Vec<String> {
        let labels = |it: &Self| Vec::from_iter(it.files.iter().map(|path| it.label(path)));
        let mut all = Vec::from_iter(self.all().flat_map(labels));
        all.sort();
        all
    }

    pub fn snapshot(&self, side: Side) -> &Snapshot {
        &self.sides[side].snapshot
    }

    pub fn revisions(&self) -> Pair<Revision> {
        Pair::from_fn(|side| Revision {
            reference: self.sides[side].label.clone(),
            commit: self.sides[side].commit.clone(),
        })
    }

    pub fn touches(&self, path: &str) -> bool {
        let (holder, path) = self.locate(path);
        holder
            .files
            .binary_search_by(|file| file.as_str().cmp(path))
            .is_ok()
    }

    /// The host and path that all spellings of each URL share.
    pub fn identities(&self) -> impl Iterator<Item = &str> {
        self.identities.iter().map(String::as_str)
    }

    pub fn is_named_by(&self, url: &str) -> bool {
        self.identities.contains(&repo_url::identity(url))
    }

    pub fn holds(&self, source: &Source) -> bool {
        source.origin() == SourceOrigin::Git && self.is_named_by(&source.repo_url)
    }

    /// Whether a folder above `path` has a file of one of these names, on either side.
    pub fn is_below_any(&self, path: &str, names: &[&str]) -> bool {
        let (holder, path) = self.locate(path);
        let folders = path.match_indices('/').map(|(index, _)| &path[..=index]);
        let files = std::iter::once("").chain(folders);
        let mut files =
            files.flat_map(|folder| names.iter().map(move |name| format!("{folder}{name}")));
        files.any(|file| {
            (holder.sides.iter()).any(|side| matches!(side.snapshot.entry(&file), Ok(Some(_))))
        })
    }

    /// The out-of-bounds symlinks of one side, where the other side has none.
    pub fn decisive_links(&self) -> Result<Vec<String>> {
        let links = |side| self.snapshot(side).out_of_bounds_symlinks();
        let (base, target) = (links(Side::Base)?, links(Side::Target)?);
        Ok(match (base.is_empty(), target.is_empty()) {
            (true, _) => target,
            (false, true) => base,
            (false, false) => Vec::new(),
        })
    }

    /// The path from the repository's root, if it lies inside. It need not exist on disk.
    pub fn path_in_repo(&self, path: &Path) -> Option<String> {
        let root = self.repository.as_ref()?.root();
        let absolute = std::path::absolute(path).ok()?;
        let (existing, real) = absolute
            .ancestors()
            .find_map(|part| Some((part, part.canonicalize().ok()?)))?;
        let whole = real.join(absolute.strip_prefix(existing).ok()?);
        let names: Option<Vec<_>> = whole
            .strip_prefix(root)
            .ok()?
            .iter()
            .map(|name| name.to_str())
            .collect();
        Some(names?.join("/"))
    }
}

/// The relative path from one folder to another, with a slash at its end.
fn way(from: &Path, to: &Path) -> String {
    let common = std::iter::zip(from, to).take_while(|(a, b)| a == b).count();
    let down = to.iter().skip(common).map(|it| it.to_string_lossy() + "/");
    "../".repeat(from.iter().count() - common) + &String::from_iter(down)
}
