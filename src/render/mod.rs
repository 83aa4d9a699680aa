//! Turns an Application's sources into manifests, as Argo CD's repo server does.
//!
//! Each source type answers two questions with the same code. [`Renderer::inputs`] says which
//! files it reads, with no network and no tool; [`Renderer::render`] hands only those files to its
//! tool, and keys the cache on them.

mod build_env;
mod declared;
mod directory;
mod helm;
mod inputs;
mod jsonnet;
mod kustomize;
mod located;
mod options;
mod overrides;
mod paths;
mod permission;
mod plugin;
mod reader;
mod reads;
mod redact;
mod rendered;
mod shared;
mod source_types;
mod store;
#[cfg(test)]
mod tests;
mod tools;

use std::sync::Arc;

use crate::argocd::{Application, Capabilities, Project, Settings, Source};
use crate::cache::Cache;
use crate::error::{Context, Result};
use crate::fetch::{Fetcher, Scope};
use crate::git::Snapshot;
use crate::report::FindingCode;
use crate::side::Side;

pub use helm::{ChartInUse, Detail};
pub use inputs::{Inputs, Reason, ToolUse};
pub use jsonnet::serve_jsonnet;
pub use kustomize::without_new_programs;
pub use options::{HelmEngine, KustomizeFlags, RenderOptions, ToolPaths};
pub use permission::{Consent, ConsentRequest};
pub use plugin::Plugin;
pub use rendered::Rendered;
pub use shared::SharedRenders;
pub use source_types::{names as source_type_names, of_files as source_type_of_files};
pub use tools::{ToolKind, Tools};

use located::LocatedSource;
use permission::Permissions;
use store::{Attempt, Store};

/// A source's files at one revision.
#[derive(Clone)]
pub struct Checkout {
    pub snapshot: Snapshot,
    /// The commit, chart version or digest, as `ARGOCD_APP_REVISION` gives it.
    pub revision: String,
    /// As `ARGOCD_APP_SOURCE_REPO_URL` gives it.
    pub repo_url: String,
}

/// Gives the files of a source that follows the change, and nothing for any other.
pub type Local<'a> = &'a dyn Fn(&Source) -> Option<Snapshot>;

/// One app on one side.
pub struct Job<'a> {
    pub app: &'a Application,
    pub project: &'a Project,
    pub side: Side,
    pub capabilities: &'a Capabilities,
    /// The positions of the sources that are not to be rendered.
    pub left_out: &'a [usize],
    /// Finds or fetches a source of the app. A `ref` source is asked for only if a file names it.
    pub locate: &'a dyn Fn(&Source) -> Result<Checkout>,
    /// As for [`Renderer::inputs`]: a remote Kustomize base may name the repository under review.
    pub local: Local<'a>,
}

/// Shared by all threads of a run. It owns temporary folders, so drop it before exiting.
pub struct Renderer {
    options: RenderOptions,
    settings: Arc<Settings>,
    fetcher: Arc<Fetcher>,
    tools: Arc<Tools>,
    permissions: Arc<Permissions>,
    store: Arc<Store>,
    helm: helm::Memo,
    kustomize: Arc<kustomize::Memo>,
    jsonnet: Arc<jsonnet::Memo>,
    plugins: plugin::Memo,
}

impl Renderer {
    pub fn new(
        mut options: RenderOptions,
        settings: Arc<Settings>,
        cache: Cache,
        fetcher: Arc<Fetcher>,
    ) -> Self {
        plugin::sort_for_discovery(&mut options.plugins);
        Self {
            tools: Tools::new(options.tools.clone(), cache.clone()).into(),
            permissions: Permissions::new(options.allow_exec, options.consent.clone()).into(),
            store: Store::new(cache).sharing(&options.renders.outputs).into(),
            helm: options.renders.helm.with_same_charts(),
            kustomize: Arc::clone(&options.renders.kustomize),
            jsonnet: Arc::clone(&options.renders.jsonnet),
            plugins: Default::default(),
            options,
            settings,
            fetcher,
        }
    }

    /// One for other settings. What they leave as it is, the two render only once between them.
    pub fn under(&self, settings: &Arc<Settings>) -> Self {
        Self {
            options: self.options.clone(),
            settings: Arc::clone(settings),
            fetcher: Arc::clone(&self.fetcher),
            tools: Arc::clone(&self.tools),
            permissions: Arc::clone(&self.permissions),
            store: Arc::clone(&self.store),
            helm: self.helm.with_same_charts(),
            kustomize: Arc::clone(&self.kustomize),
            jsonnet: Arc::clone(&self.jsonnet),
            plugins: Default::default(),
        }
    }

    /// What the app reads in this repository. While none of it changes, neither does the render.
    pub fn inputs(&self, app: &Application, local: Local<'_>) -> Inputs {
        inputs::collect(self, app, local)
    }

    /// Renders every source in order. Identical renders happen once per run.
    pub fn render(&self, job: &Job<'_>) -> Result<Rendered> {
        self.render_sources(job, Attempt::First)
    }

    /// Renders whatever may vary a second time, to tell random values from real changes.
    pub fn render_again(&self, job: &Job<'_>) -> Result<Rendered> {
        self.render_sources(job, Attempt::Second)
    }

    fn render_sources(&self, job: &Job<'_>, attempt: Attempt) -> Result<Rendered> {
        helm::check_refs(job.app)?;
        let mut rendered = Rendered::default();
        for (index, source) in job.app.sources().iter().enumerate() {
            if !source.yields_manifests() || job.left_out.contains(&index) {
                continue;
            }
            let result = self.render_source(job, source, attempt, &mut rendered);
            match job.app.sources().len() {
                1 => result?,
                _ => result.with_context(|| format!("spec.sources[{index}]"))?,
            }
        }
        Ok(rendered)
    }

    fn render_source(
        &self,
        job: &Job<'_>,
        source: &Source,
        attempt: Attempt,
        rendered: &mut Rendered,
    ) -> Result<()> {
        let checkout = (job.locate)(source)?;
        located::check_symlinks(&checkout.snapshot, &self.settings)?;
        let mut reads = reads::Reads::default();
        let located = LocatedSource::open(self, job.app, source, &checkout, &mut reads)?;
        let task = Task {
            located: &located,
            job,
            attempt,
        };
        if let Some(plugin) = plugin::choose(&task, rendered)? {
            // It is told the version in a variable.
            rendered.checks_kube_version = true;
            return plugin::render(&task, plugin, rendered);
        }
        let source_type = source_types::of(&located, &mut reads)?;
        (source_type.render)(&task, rendered)?;
        rendered.tools.insert(source_type.name);
        rendered.checks_kube_version |= match source_type.name == source_types::HELM.name {
            true => located.has_kube_version_constraint(),
            // The charts that a kustomization inflates are not looked into.
            false => rendered.tools.contains(source_types::HELM.name),
        };
        Ok(())
    }
}

/// One source of a job, ready for its tool.
struct Task<'a> {
    located: &'a LocatedSource<'a>,
    job: &'a Job<'a>,
    attempt: Attempt,
}

impl Task<'_> {
    /// Raises `tool-version` for a tool of another series than the one that Argo CD bundles.
    fn check_version(&self, tool: &tools::Tool, rendered: &mut Rendered) {
        let argocd = self.located.renderer.settings.version.as_deref();
        rendered.tools.insert(tool.kind.name());
        if let Some(message) = argocd.and_then(|argocd| tool.mismatch(argocd)) {
            rendered.unbundled_tools.insert(tool.kind.name());
            rendered.note(FindingCode::ToolVersion, message);
        }
    }

    /// On whose behalf something is fetched.
    fn scope(&self) -> Scope<'_> {
        Scope {
            project: self.job.project,
            source: &self.located.source,
        }
    }
}
