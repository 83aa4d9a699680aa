//! Reading refs, through the git binary when they are in a reftable.

use std::path::Path;

use gix::ObjectId;

use super::binary::git;
use super::store::Store;
use crate::error::Result;

pub struct Refs<'a> {
    pub store: &'a Store,
    pub dir: &'a Path,
    pub is_reftable: bool,
}

impl Refs<'_> {
    /// The checked-out commit; `None` before the first.
    pub fn head(&self) -> Result<Option<ObjectId>> {
        self.commit("HEAD")
    }

    /// The commit that a full ref name leads to.
    pub fn commit(&self, name: &str) -> Result<Option<ObjectId>> {
        if gix::refs::FullName::try_from(name).is_err() {
            return Ok(None);
        }
        if self.is_reftable {
            return self.parse_with_binary(name);
        }
        self.store.with_repository(|repository| {
            let mut name = name.to_owned();
            if let Some(target) = self.symbolic_target(&name)? {
                name = target;
            }
            let Some(mut reference) = repository.try_find_reference(name.as_str())? else {
                return Ok(None);
            };
            Ok(Some(reference.peel_to_commit()?.id))
        })
    }

    /// The commit that any of git's revision expressions names.
    pub fn parse(&self, revision: &str) -> Result<Option<ObjectId>> {
        if revision.is_empty() || revision.starts_with('-') {
            return Ok(None);
        }
        if self.is_reftable {
            return self.parse_with_binary(revision);
        }
        let found = self.store.with_repository(|repository| {
            let object = repository.rev_parse_single(revision)?.object()?;
            Ok(object.peel_to_commit()?.id)
        });
        Ok(found.inspect_err(|e| log::debug!("{revision}: {e}")).ok())
    }

    /// The full name that a symbolic ref stands for.
    pub fn symbolic_target(&self, name: &str) -> Result<Option<String>> {
        if self.is_reftable {
            return self.ask("symbolic-ref", &["--quiet", "--", name]);
        }
        self.store.with_repository(|repository| {
            let reference = repository.try_find_reference(name)?;
            Ok(reference.and_then(|r| Some(r.target().try_name()?.as_bstr().to_string())))
        })
    }

    /// The refs below a prefix such as `refs/tags/`, without it.
    pub fn names(&self, prefix: &str) -> Result<Vec<String>> {
        let full_names: Vec<String> = if self.is_reftable {
            let listing = self.ask("for-each-ref", &["--format=%(refname)", prefix])?;
            listing
                .unwrap_or_default()
                .lines()
                .map(Into::into)
                .collect()
        } else {
            self.store.with_repository(|repository| {
                let references = repository.references()?;
                let readable = references.prefixed(prefix)?.flatten();
                Ok(readable.map(|r| r.name().as_bstr().to_string()).collect())
            })?
        };
        let short_names = full_names.iter().filter_map(|n| n.strip_prefix(prefix));
        Ok(short_names.map(Into::into).collect())
    }

    fn parse_with_binary(&self, revision: &str) -> Result<Option<ObjectId>> {
        let revision = format!("{revision}^{{commit}}");
        let id = self.ask("rev-parse", &["--quiet", "--verify", &revision])?;
        Ok(id.map(|id| ObjectId::from_hex(id.as_bytes())).transpose()?)
    }

    /// These commands exit with 1 for "no such ref".
    fn ask(&self, subcommand: &str, args: &[&str]) -> Result<Option<String>> {
        let output = git(self.dir, subcommand).args(args).run()?;
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).trim().into())),
            Some(1) => Ok(None),
            _ => Err(output
                .failure(&format!("git {subcommand}"))
                .with_hint("this repository uses reftable, which needs git 2.45 or newer")),
        }
    }
}
