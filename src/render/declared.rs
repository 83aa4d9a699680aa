//! The `manifest-generate-paths` annotation: the paths on which Argo CD refreshes an app.

use super::paths;
use crate::argocd::glob::Glob;
use crate::argocd::{Application, Source};

const ANNOTATION: &str = "argocd.argoproj.io/manifest-generate-paths";

/// One entry of the annotation, from the repository's root.
#[derive(Clone, Debug)]
pub struct DeclaredPath {
    pub path: String,
    pub glob: Glob,
}

impl DeclaredPath {
    pub fn covers(&self, file: &str) -> bool {
        paths::below(&self.path, file).is_some() || self.glob.matches(file)
    }
}

/// The entries as they apply to one source. One that leaves the repository matches nothing.
pub fn declared_paths(app: &Application, source: &Source) -> Vec<DeclaredPath> {
    let annotation = app.object.annotation(ANNOTATION).unwrap_or_default();
    annotation
        .split(';')
        .map(str::trim)
        .filter(|entry| !entry.is_empty())
        .filter_map(|entry| paths::join_rooted(&source.path, entry).ok())
        .map(|path| DeclaredPath {
            glob: Glob::path_match(&path),
            path,
        })
        .collect()
}
