//! What the user may set about rendering.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::shared::SharedRenders;
use super::{Consent, Plugin};

#[derive(Clone, Default)]
pub struct RenderOptions {
    pub tools: ToolPaths,
    pub helm_engine: HelmEngine,
    /// The Helm that the built-in one behaves as.
    pub helm_version: Option<String>,
    /// Whether the built-in Helm makes real random values, for manifests that are not compared.
    pub has_real_chance: bool,
    pub kustomize: KustomizeFlags,
    /// Those given with `--plugin` and those found in the cluster, in any order.
    pub plugins: Vec<Plugin>,
    /// The source type that each of these plugins is, by its name.
    pub plugin_as: BTreeMap<String, String>,
    pub allow_exec: bool,
    /// Asks the user before a program is run. Without it, the answer is no.
    pub consent: Option<Consent>,
    pub renders: SharedRenders,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HelmEngine {
    /// The built-in Helm, which hands to the real one whatever it cannot vouch for.
    #[default]
    Auto,
    Builtin,
    Binary,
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
