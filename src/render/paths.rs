//! The paths that specs and manifests name, which may not leave their repository.

use crate::error::{Error, Result};
use crate::git::paths::normalize;
pub use crate::git::paths::{file_name, join as child, parent};

/// Joins and cleans without looking at any file. Fails for a path that is absolute or climbs out.
pub fn join(directory: &str, relative: &str) -> Result<String> {
    if relative.starts_with('/') {
        return Err(outside(relative));
    }
    normalize(&child(directory, relative)).ok_or_else(|| outside(relative))
}

/// As [`join`], but a leading `/` means the root, as it does in an Application's spec.
pub fn join_rooted(directory: &str, path: &str) -> Result<String> {
    match path.starts_with('/') {
        true => join("", path.trim_start_matches('/')),
        false => join(directory, path),
    }
}

fn outside(path: &str) -> Error {
    Error::new(format!("{path} is outside the repository"))
        .with_hint("a source may only read files in its own repository")
}

/// The rest of `path` below `directory`: empty if they are equal, nothing if it lies elsewhere.
pub fn below<'a>(directory: &str, path: &'a str) -> Option<&'a str> {
    match path.strip_prefix(directory)? {
        rest if directory.is_empty() || rest.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

/// A path as a message names it.
pub fn display(path: &str) -> &str {
    if path.is_empty() { "." } else { path }
}

pub fn has_wildcard(path: &str) -> bool {
    path.contains(['*', '?', '['])
}

/// The deepest folder that holds every match of a pattern; a plain path is its own.
pub fn literal_prefix(pattern: &str) -> &str {
    match pattern.find(['*', '?', '[', '{', '\\']) {
        Some(wildcard) => parent(&pattern[..wildcard]),
        None => pattern,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joining_cleans() {
        assert_eq!(join("a/b", "./../c//d/").unwrap(), "a/c/d");
        assert_eq!(join("a", "..").unwrap(), "");
        assert_eq!(join_rooted("a", "//b/c").unwrap(), "b/c");
    }

    #[test]
    fn no_path_leaves_the_root_even_to_return() {
        for path in ["../..", "/etc/passwd", "../../repo/a"] {
            assert!(join("a", path).is_err(), "{path}");
        }
        assert!(join_rooted("a", "/../x").is_err());
    }

    #[test]
    fn below_respects_segments() {
        assert_eq!(below("a", "a/b"), Some("b"));
        assert_eq!(below("", "a/b"), Some("a/b"));
        assert_eq!(below("a", "a"), Some(""));
        assert_eq!(below("a", "ab/c"), None);
    }
}
