//! A remote's references, and which commit a revision means.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::fetch::failure::missing;
use crate::versions;

/// Whose rules read a revision.
#[derive(Clone, Copy)]
pub enum Naming<'a> {
    /// A branch beats a tag of the same name, and a constraint selects among tags.
    ArgoCd { tag_prefix: &'a str },
    /// Git's own, which Kustomize uses: a tag beats a branch.
    Git,
}

/// Something to fetch.
#[derive(Debug, PartialEq)]
pub struct Target {
    /// A commit id, perhaps shortened.
    pub commit: String,
    /// The reference that pointed to it.
    pub reference: Option<String>,
}

impl Target {
    pub fn commit(id: &str) -> Self {
        Self {
            commit: id.to_lowercase(),
            reference: None,
        }
    }
}

/// Commit ids by full reference name. An annotated tag maps to the commit that it tags.
pub struct Refs(BTreeMap<String, String>);

impl Refs {
    /// Reads the output of `git ls-remote`, where a tag's `^{}` line follows the tag's own.
    pub fn parse(listing: &str) -> Self {
        let pairs = listing.lines().filter_map(|line| line.split_once('\t'));
        let mut refs = BTreeMap::new();
        for (id, name) in pairs.filter(|(id, _)| is_commit_id(id)) {
            refs.insert(name.trim_end_matches("^{}").to_owned(), id.to_owned());
        }
        Self(refs)
    }

    pub fn resolve(&self, revision: &str, naming: Naming) -> Result<Target> {
        let revision = if revision.is_empty() {
            "HEAD"
        } else {
            revision
        };
        let (name, folders) = match naming {
            Naming::ArgoCd { tag_prefix } => (
                versions::tag_for(revision, tag_prefix, self.tags())
                    .unwrap_or_else(|| revision.to_owned()),
                ["", "refs/heads/", "refs/tags/", "refs/"],
            ),
            Naming::Git => (
                revision.to_owned(),
                ["", "refs/", "refs/tags/", "refs/heads/"],
            ),
        };
        let found = folders
            .iter()
            .find_map(|folder| self.0.get_key_value(&format!("{folder}{name}")));
        match found {
            Some((reference, commit)) => Ok(Target {
                commit: commit.clone(),
                reference: Some(reference.clone()),
            }),
            None if matches!(naming, Naming::ArgoCd { .. }) && is_short_commit_id(&name) => {
                Ok(Target::commit(&name))
            }
            None if versions::is_constraint(revision) => {
                Err(missing(format!("no tag meets the constraint {revision:?}")))
            }
            None => Err(
                missing(format!("the repository has no branch or tag {name:?}"))
                    .with_hint("check the revision, and that it has been pushed"),
            ),
        }
    }

    fn tags(&self) -> impl Iterator<Item = &str> {
        self.0.keys().filter_map(|it| it.strip_prefix("refs/tags/"))
    }
}

pub fn is_commit_id(revision: &str) -> bool {
    revision.len() == 40 && is_short_commit_id(revision)
}

fn is_short_commit_id(revision: &str) -> bool {
    revision.len() >= 7 && revision.bytes().all(|byte| byte.is_ascii_hexdigit())
}

#[cfg(test)]
mod tests {
    use super::*;

    const ARGO_CD: Naming = Naming::ArgoCd { tag_prefix: "" };

    /// Each commit id is one digit, repeated.
    fn resolve(revision: &str, naming: Naming) -> Result<String> {
        let listing: String = [
            ("1", "HEAD"),
            ("1", "refs/heads/main"),
            ("2", "refs/heads/both"),
            ("3", "refs/tags/both"),
            ("f", "refs/tags/v1.2.0"),
            ("4", "refs/tags/v1.2.0^{}"),
            ("5", "refs/tags/v1.10.0"),
            ("6", "refs/tags/v2.0.0-rc.1"),
            ("7", "refs/tags/web/1.3.0"),
            ("8", "refs/pull/1/head"),
            ("9", "refs/heads/3.x"),
        ]
        .map(|(digit, name)| format!("{}\t{name}\n", digit.repeat(40)))
        .concat();
        Ok(Refs::parse(&listing).resolve(revision, naming)?.commit[..1].to_owned())
    }

    #[test]
    fn revisions_mean_what_they_do_to_argo_cd() {
        for (revision, commit) in [
            ("", "1"),
            ("HEAD", "1"),
            ("main", "1"),
            ("both", "2"),
            ("refs/tags/both", "3"),
            ("v1.2.0", "4"),
            ("1.x", "5"),
            (">=1.0.0", "5"),
            (">=1.0.0-0", "6"),
            ("refs/pull/1/head", "8"),
            ("3.x", "9"),
            ("ABCDEF0", "a"),
        ] {
            assert_eq!(resolve(revision, ARGO_CD).unwrap(), commit, "{revision}");
        }
    }

    #[test]
    fn a_version_is_a_name_and_never_a_range() {
        for revision in ["1.2.0", "v1.2", "4.x", "missing", "--upload-pack=program"] {
            assert!(resolve(revision, ARGO_CD).is_err(), "{revision}");
        }
    }

    #[test]
    fn a_tag_prefix_applies_to_versions_and_constraints() {
        let naming = Naming::ArgoCd { tag_prefix: "web/" };
        assert_eq!(resolve("1.x", naming).unwrap(), "7");
        assert_eq!(resolve("1.3.0", naming).unwrap(), "7");
        assert_eq!(resolve("main", naming).unwrap(), "1");
    }

    #[test]
    fn to_git_a_tag_wins_and_there_are_no_constraints() {
        assert_eq!(resolve("both", Naming::Git).unwrap(), "3");
        assert!(resolve("1.x", Naming::Git).is_err());
        assert!(resolve("abcdef0", Naming::Git).is_err());
    }
}
