//! The ways in which a kustomization names something outside its repository.

use crate::error::{Error, Result};

/// A folder of another git repository.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RemoteBase {
    pub repo_url: String,
    /// Empty for the default branch.
    pub revision: String,
    pub path: String,
    pub submodules: bool,
}

/// Kustomize tries a URL as a file and then as a repository; most can only be one of the two.
#[derive(Clone, Debug, PartialEq)]
pub struct Remote {
    pub may_be_file: bool,
    pub base: Option<RemoteBase>,
}

pub fn is_http(reference: &str) -> bool {
    strip_prefix(reference, "https://")
        .or(strip_prefix(reference, "http://"))
        .is_some()
}

impl Remote {
    pub const FILE: Self = Self {
        may_be_file: true,
        base: None,
    };

    /// Nothing for a reference that is a path.
    pub fn parse(reference: &str) -> Result<Option<Self>> {
        let (location, query) = reference.split_once('?').unwrap_or((reference, ""));
        let location = strip_prefix(location, "git::").unwrap_or(location);
        if strip_prefix(location, "file://").is_some() {
            return Err(Error::new(format!("{reference} is outside the repository"))
                .with_hint("name it by a relative path"));
        }
        let Some((host, rest)) = split_host(location) else {
            return Ok(None);
        };
        let (repository, path, is_marked) = split_repository(rest);
        let is_manifest = [".yaml", ".yml", ".json"]
            .iter()
            .any(|end| rest.ends_with(end));
        let is_http = is_http(reference);
        if is_http && is_manifest {
            return Ok(Some(Self::FILE));
        }
        let parameter = |name: &str| {
            let mut pairs = url::form_urlencoded::parse(query.as_bytes());
            pairs
                .find(|(key, _)| key == name)
                .filter(|(_, value)| !value.is_empty())
                .map(|(_, value)| value.into_owned())
        };
        let base = RemoteBase {
            repo_url: format!("{host}{repository}"),
            revision: parameter("ref")
                .or_else(|| parameter("version"))
                .unwrap_or_default(),
            path: path.trim_matches('/').to_owned(),
            submodules: !matches!(
                parameter("submodules").as_deref(),
                Some("0" | "f" | "F" | "false" | "False" | "FALSE")
            ),
        };
        let is_github_tree = host == "https://github.com/" && !path.starts_with("releases/");
        Ok(Some(Self {
            may_be_file: is_http && !is_marked && !is_github_tree,
            base: Some(base),
        }))
    }
}

fn strip_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// The start of the clone URL up to the repository's path, and the rest.
fn split_host(location: &str) -> Option<(String, &str)> {
    for scheme in ["https://", "http://", "ssh://"] {
        if let Some(rest) = strip_prefix(location, scheme) {
            let (host, rest) = rest.split_once('/').unwrap_or((rest, ""));
            return Some((format!("{scheme}{host}/"), rest));
        }
    }
    if let Some(rest) =
        strip_prefix(location, "github.com/").or(strip_prefix(location, "github.com:"))
    {
        return Some(("https://github.com/".to_owned(), rest));
    }
    let (user, address) = location.split_once('@')?;
    let is_user = user.starts_with(|c: char| c.is_ascii_alphabetic())
        && user.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let (host, rest) = address.split_once([':', '/']).filter(|_| is_user)?;
    Some((format!("{user}@{host}:"), rest))
}

/// The repository, the folder in it, and whether the URL itself marks where one ends.
fn split_repository(rest: &str) -> (&str, &str, bool) {
    let next_slash = |from: usize| rest[from..].find('/').map_or(rest.len(), |at| from + at);
    let marked = (rest.find("_git/").map(|at| next_slash(at + "_git/".len())))
        .or_else(|| rest.find("//"))
        .or_else(|| rest.find(".git/").map(|at| at + ".git".len()))
        .or_else(|| rest.ends_with(".git").then_some(rest.len()));
    let two_segments = || {
        rest.find('/')
            .map_or(rest.len(), |first| next_slash(first + 1))
    };
    let (repository, path) = rest.split_at(marked.unwrap_or_else(two_segments));
    (repository, path.trim_start_matches('/'), marked.is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_remote_base_is_understood() {
        for (reference, expected) in [
            (
                "github.com/org/repo/a/b?ref=v1",
                "https://github.com/org/repo a/b v1",
            ),
            (
                "https://github.com/org/repo?version=v1",
                "https://github.com/org/repo  v1",
            ),
            (
                "https://host/a/b/c.git/d?timeout=9&ref=x%2Fy",
                "https://host/a/b/c.git d x/y",
            ),
            ("git::https://host/a/b/c//d/", "https://host/a/b/c d "),
            ("git@host:org/repo.git//d", "git@host:org/repo.git d "),
            (
                "ssh://git@host:22/org/repo/d",
                "ssh://git@host:22/org/repo d ",
            ),
            (
                "https://dev.azure.com/o/p/_git/r/d",
                "https://dev.azure.com/o/p/_git/r d ",
            ),
        ] {
            let remote = Remote::parse(reference).unwrap().unwrap();
            let base = remote.base.unwrap();
            assert_eq!(
                format!("{} {} {}", base.repo_url, base.path, base.revision),
                expected
            );
            assert!(!remote.may_be_file, "{reference}");
        }
    }

    #[test]
    fn the_query_is_read_as_kustomize_reads_it() {
        let remote = Remote::parse("github.com/o/r?ref=&version=v1&submodules=False");
        let base = remote.unwrap().unwrap().base.unwrap();
        assert_eq!((base.revision.as_str(), base.submodules), ("v1", false));
    }

    #[test]
    fn files_and_paths_are_told_from_bases() {
        let parse = |reference| Remote::parse(reference).unwrap();
        assert_eq!(
            parse("https://github.com/o/r/raw/v1/a.yaml"),
            Some(Remote::FILE)
        );
        let either = parse("https://example.test/install/latest").unwrap();
        assert!(either.may_be_file && either.base.is_some());
        assert_eq!(parse("../base"), None);
        assert_eq!(parse("app@v2"), None);
    }

    #[test]
    fn repositories_on_this_machine_are_refused() {
        for reference in ["file:///srv/repo//base", "git::FILE:///srv/repo"] {
            assert!(Remote::parse(reference).is_err(), "{reference}");
        }
    }
}
