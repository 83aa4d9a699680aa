//! One helm or kustomize, and how its version compares with the one in Argo CD.

use std::path::PathBuf;

use semver::Version;

use crate::argocd::bundled::{Bundled, release_of};

/// A major and a minor version.
type Series = (u64, u64);

/// The patch releases that render differently from the one before them. Helm's changed how nulls
/// merge, numbers are read or documents are split, and Kustomize's how a namespace reaches a base.
const HELM_BREAKS: [Version; 6] = [
    Version::new(3, 17, 1),
    Version::new(3, 18, 1),
    Version::new(3, 19, 5),
    Version::new(3, 20, 1),
    Version::new(4, 1, 3),
    Version::new(4, 2, 4),
];
const KUSTOMIZE_BREAKS: [Version; 1] = [Version::new(5, 8, 1)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ToolKind {
    Helm,
    Kustomize,
    /// `kubectl kustomize`, which builds but cannot edit.
    Kubectl,
}

impl ToolKind {
    /// The renderer that it is or stands in for.
    pub fn name(self) -> &'static str {
        match self {
            Self::Helm => "helm",
            Self::Kustomize | Self::Kubectl => "kustomize",
        }
    }

    /// Says so if `version` can render differently from the one that this Argo CD bundles.
    pub fn mismatch(self, version: &str, argocd_version: &str) -> Option<String> {
        let bundled = Bundled::by(argocd_version)?;
        let (bundled, breaks) = match self {
            Self::Helm => (bundled.helm, HELM_BREAKS.to_vec()),
            Self::Kustomize | Self::Kubectl => (bundled.kustomize, KUSTOMIZE_BREAKS.to_vec()),
        };
        let behaviour = |version: &Version| {
            let passed = breaks.iter().filter(|release| *release <= version).count();
            (version.major, version.minor, passed)
        };
        let is_alike = release_of(version).is_some_and(|it| behaviour(&it) == behaviour(&bundled));
        let name = self.name();
        let version = version.split('+').next().unwrap_or_default();
        (!is_alike).then(|| {
            format!(
                "{name} is {version} here, but Argo CD {argocd_version} bundles {name} {bundled}, \
                 whose output can differ; name that one with --{name}"
            )
        })
    }
}

#[derive(Debug)]
pub struct Tool {
    pub kind: ToolKind,
    pub path: PathBuf,
    /// As the tool prints it, such as `v3.19.0+g3d8990f`.
    pub version: String,
    /// Keys what it renders: the version, and for a wrapper or shim also that file.
    pub fingerprint: String,
}

impl Tool {
    /// A tool whose version has no numbers is taken to be recent.
    pub fn is_older_than(&self, series: Series) -> bool {
        series_of(&self.version).is_some_and(|own| own < series)
    }

    pub fn mismatch(&self, argocd_version: &str) -> Option<String> {
        self.kind.mismatch(&self.version, argocd_version)
    }
}

pub fn series_of(version: &str) -> Option<Series> {
    release_of(version).map(|release| (release.major, release.minor))
}

#[cfg(test)]
mod tests {
    use super::ToolKind::{Helm, Kubectl};

    #[test]
    fn a_patch_release_is_a_mismatch_only_where_it_renders_differently() {
        for (kind, version, argocd, bundled) in [
            (Helm, "v3.19.0+g3d", "v3.4.2", None),
            (Helm, "v4.2.0", "v3.5.1", None),
            (Helm, "v3.18.6", "v3.2.0", None),
            (Helm, "v3.19.0", "v9.0.0", None),
            (Helm, "v3.19.0", "v3.5.1", Some("helm 4.2.1")),
            (Helm, "v3.19.5", "v3.4.2", Some("helm 3.19.4")),
            (Helm, "v4.2.4", "v3.5.1", Some("helm 4.2.1")),
            (Helm, "v3.18.0", "v3.2.0", Some("helm 3.18.4")),
            (Helm, "v3.17.0", "v3.0.9", Some("helm 3.17.1")),
            (Kubectl, "v5.7.1", "v3.2.0", None),
            (Kubectl, "v5.8.1", "v3.3.0", Some("kustomize 5.8.0")),
            (Kubectl, "(devel)", "v3.5.1", Some("kustomize 5.8.1")),
        ] {
            let message = kind.mismatch(version, argocd);
            let named = (message.as_deref())
                .and_then(|text| text.split_once("bundles ")?.1.split(',').next());
            assert_eq!(named, bundled, "{version} beside {argocd}");
        }
    }
}
