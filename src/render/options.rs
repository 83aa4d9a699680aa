//! What the user may set about rendering.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Consent, Plugin};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Base,
    Target,
}

#[derive(Clone, Default)]
pub struct RenderOptions {
    pub tools: ToolPaths,
    pub kustomize: KustomizeFlags,
    /// Those given with `--plugin` and those found in the cluster, in any order.
    pub plugins: Vec<Plugin>,
    pub allow_exec: bool,
    /// Asks the user before a program is run. Without it, the answer is no.
    pub consent: Option<Consent>,
}

/// Where the tools are. Without a path, a tool is looked for on `PATH`.
#[derive(Clone, Debug, Default)]
pub struct ToolPaths {
    pub helm: Option<PathBuf>,
    pub kustomize: Option<PathBuf>,
    /// Replaces `helm` on the target side.
    pub target_helm: Option<PathBuf>,
    /// Replaces `kustomize` on the target side.
    pub target_kustomize: Option<PathBuf>,
    /// By the name that an app gives in `kustomize.version`.
    pub kustomize_versions: BTreeMap<String, PathBuf>,
}

#[derive(Clone, Debug, Default)]
pub struct KustomizeFlags {
    /// Replaces the build options of `argocd-cm`. The other two add to whichever apply.
    pub build_options: Option<String>,
    pub enable_helm: bool,
    pub load_restrictor: Option<String>,
}
