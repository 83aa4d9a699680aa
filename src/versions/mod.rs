//! Versions and version ranges as Helm and Argo CD read them (Masterminds semver 3.4).
//!
//! These are not Cargo's rules: a bare version means equality, `v1.2` is a version, and a
//! prerelease matches only a range that itself names one.

mod constraint;
#[cfg(test)]
mod tests;
mod version;

pub use constraint::Constraint;
pub use version::Version;

/// Whether `revision` is a range to resolve against tags, rather than one version or a name.
pub fn is_constraint(revision: &str) -> bool {
    Version::parse_loose(revision).is_err() && Constraint::parse(revision).is_ok()
}

/// The tag that a git `targetRevision` stands for, if it is a version or a range that a tag meets.
/// Argo CD tries this before it looks for a branch.
pub fn tag_for<'a>(
    revision: &str,
    prefix: &str,
    tags: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    if Version::parse_loose(revision).is_ok() {
        return Some(format!("{prefix}{revision}"));
    }
    let tags = tags.into_iter().filter_map(|it| it.strip_prefix(prefix));
    let highest = highest_matching(&Constraint::parse(revision).ok()?, tags)?;
    Some(format!("{prefix}{highest}"))
}

/// The tag with the highest version that meets `constraint`, as it was written.
///
/// Tags that are not versions are passed over. Of equal versions the first wins.
pub fn highest_matching<'a>(
    constraint: &Constraint,
    tags: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    tags.into_iter()
        .filter_map(|tag| Some((Version::parse_loose(tag).ok()?, tag)))
        .filter(|(version, _)| constraint.matches(version))
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, tag)| tag)
}
