//! What the user asks of the engine.

use std::path::PathBuf;
use std::sync::Arc;

use super::destination::CapabilityOptions;
use super::progress::Progress;
use crate::cache::Cache;
use crate::fetch::RepoCreds;
use crate::preview::graph::Filter;
use crate::render::RenderOptions;

pub struct Options {
    /// `--apps`.
    pub app_paths: Vec<PathBuf>,
    /// `--track`.
    pub tracked: Vec<String>,
    /// Argo CD's namespace when there is no cluster to ask.
    pub argocd_namespace: Option<String>,
    pub filter: Filter,
    pub scope: Scope,
    pub max_depth: usize,
    pub concurrency: usize,
    pub capabilities: CapabilityOptions,
    pub render: RenderOptions,
    pub repo_creds: Vec<RepoCreds>,
    pub allowed_hosts: Vec<String>,
    pub cache: Cache,
    pub progress: Arc<dyn Progress>,
}

/// Which apps are selected even though the change does not reach them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Reached,
    /// Those whose names are spelled out, which can differ from the cluster all the same.
    Named,
    /// None, for a command that only looks up what the target defines, and so can do without a
    /// base or a checkout.
    Definitions,
    /// Those that name this repository, and their descendants.
    ThisRepo,
    All,
    /// Every app, each as git defines it, with the base on both sides.
    Audit,
}

impl Scope {
    /// Whether the answer is about the change, rather than about what there is.
    pub fn is_about_change(self) -> bool {
        matches!(self, Self::Reached | Self::Named)
    }
}
