//! The Helm and Kustomize that each release of Argo CD bundles.

use semver::Version;

/// The renderers in one Argo CD image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundled {
    pub helm: Version,
    pub kustomize: Version,
}

type Release = (u64, u64, u64);

/// From Argo CD's `hack/tool-versions.sh`: the first release with each pair, Helm, Kustomize.
/// A row holds until the next one of its series.
const RELEASES: [(Release, Release, Release); 8] = [
    ((2, 14, 0), (3, 16, 3), (5, 4, 3)),
    ((3, 0, 0), (3, 17, 1), (5, 6, 0)),
    ((3, 1, 0), (3, 18, 4), (5, 7, 0)),
    ((3, 2, 0), (3, 18, 4), (5, 7, 0)),
    ((3, 3, 0), (3, 19, 4), (5, 8, 0)),
    ((3, 3, 1), (3, 19, 4), (5, 8, 1)),
    ((3, 4, 0), (3, 19, 4), (5, 8, 1)),
    ((3, 5, 0), (4, 2, 1), (5, 8, 1)),
];

impl Bundled {
    /// For a version as Argo CD states it, such as `v3.5.1+0123abc`. `None` for an unknown series.
    pub fn by(argocd_version: &str) -> Option<Self> {
        let argocd = release_of(argocd_version)?;
        let holds = |(major, minor, patch): Release| {
            (major, minor) == (argocd.major, argocd.minor) && patch <= argocd.patch
        };
        RELEASES.into_iter().rfind(|row| holds(row.0)).map(Self::of)
    }

    /// What the newest known Argo CD bundles.
    pub fn newest() -> Self {
        Self::of(RELEASES[RELEASES.len() - 1])
    }

    fn of((_, helm, kustomize): (Release, Release, Release)) -> Self {
        let version = |(major, minor, patch)| Version::new(major, minor, patch);
        Self {
            helm: version(helm),
            kustomize: version(kustomize),
        }
    }
}

/// Says so if this Argo CD is older or newer than those whose behaviour is known.
pub fn unknown_version(argocd_version: &str) -> Option<String> {
    release_of(argocd_version).filter(|_| Bundled::by(argocd_version).is_none())?;
    let [(oldest, ..), .., (newest, ..)] = RELEASES;
    Some(format!(
        "Argo CD {argocd_version} is outside the versions that this program knows ({}.{} to \
         {}.{}), so it may render or sync differently, and its helm and kustomize are unknown",
        oldest.0, oldest.1, newest.0, newest.1
    ))
}

/// The three numbers of `v3.19.0+g3d8990f`, `3.5.0-rc1` or `v3.5`, without what follows them.
pub fn release_of(version: &str) -> Option<Version> {
    let numbers = version.trim_start_matches('v').split(['-', '+']).next()?;
    let mut numbers = numbers.split('.').map(|number| number.parse().ok());
    let (major, minor) = (numbers.next()??, numbers.next()??);
    Some(Version::new(
        major,
        minor,
        numbers.next().flatten().unwrap_or(0),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_bundles_what_the_last_change_in_its_series_brought() {
        let tools = |argocd| Bundled::by(argocd).map(|it| format!("{} {}", it.helm, it.kustomize));
        assert_eq!(tools("v2.14.21+206a6ee").unwrap(), "3.16.3 5.4.3");
        assert_eq!(tools("v3.3.0").unwrap(), "3.19.4 5.8.0");
        assert_eq!(tools("v3.3.14").unwrap(), "3.19.4 5.8.1");
        assert_eq!(tools("3.5.0-rc1").unwrap(), "4.2.1 5.8.1");
        assert_eq!(Bundled::by("v3.5"), Some(Bundled::newest()));
        for unknown in ["v2.13.9", "v3.6.0", "latest", ""] {
            assert_eq!(tools(unknown), None);
        }
    }

    #[test]
    fn only_a_numbered_release_of_another_series_is_unknown() {
        assert!(unknown_version("v3.6.0").unwrap().contains("2.14 to 3.5"));
        assert!(unknown_version("v2.13.9").is_some());
        assert_eq!(unknown_version("v3.5.7"), None);
        assert_eq!(unknown_version("latest"), None);
    }
}
