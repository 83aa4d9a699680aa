//! Turns flags into the plain options of the other modules.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::args::{
    AppArgs, ClusterArgs, GeneralArgs, HelmEngine, RenderingArgs, RepoCreds, ReportArgs,
    SharedArgs, SideArgs,
};
use crate::cache::Cache;
use crate::cluster::{ConnectOptions, DestinationOptions, Detail, InstallationOptions};
use crate::control_plane::export;
use crate::preview::{CapabilityOptions, CompareOptions, Filter};
use crate::render::{KustomizeFlags, ToolPaths};
use crate::report::Mode;
use crate::{diff, fetch, output, parallel, render};

impl SideArgs {
    pub fn directory(&self) -> &Path {
        self.repo_dir.as_deref().unwrap_or(Path::new("."))
    }

    /// A path to a file of apps starts in `--repo-dir`, unless only the current folder has it.
    pub fn locate(&self, path: &Path) -> PathBuf {
        match self.repo_dir.as_ref().map(|directory| directory.join(path)) {
            Some(inside) if inside.exists() || !path.exists() => inside,
            _ => path.to_owned(),
        }
    }
}

impl AppArgs {
    pub fn filter(&self, names: &[String]) -> Filter {
        Filter::new(names, self.selector.clone(), &self.project)
    }

    pub fn depth(&self) -> usize {
        if self.no_recursive { 0 } else { self.max_depth }
    }
}

impl ClusterArgs {
    pub fn connect_options(&self) -> ConnectOptions {
        ConnectOptions {
            kubeconfig: self.kubeconfig.clone(),
            context: self.context.clone(),
            impersonate: self.as_user.clone(),
            impersonate_groups: self.as_group.clone(),
            request_timeout: self.request_timeout,
            ..ConnectOptions::default()
        }
    }

    /// The list that replaces Argo CD's own, if the user gave one.
    fn namespaces(&self) -> Option<Vec<String>> {
        match [self.namespace.as_slice(), &self.application_namespaces].concat() {
            _ if self.all_namespaces => Some(vec!["*".to_owned()]),
            listed if listed.is_empty() => None,
            listed => Some(listed),
        }
    }
}

impl RenderingArgs {
    pub fn cache_dir(&self) -> Option<PathBuf> {
        self.cache_dir.clone().or_else(Cache::default_dir)
    }

    pub fn cache(&self) -> Cache {
        self.cache_dir()
            .filter(|_| !self.no_cache)
            .map_or_else(Cache::disabled, Cache::open)
    }

    pub fn concurrency(&self) -> usize {
        self.concurrency.map_or_else(parallel::cpus, usize::from)
    }

    pub fn tool_paths(&self) -> ToolPaths {
        let versions = self.kustomize_version.iter();
        ToolPaths {
            helm: self.helm.clone(),
            kustomize: self.kustomize.clone(),
            target_helm: self.target_helm.clone(),
            target_kustomize: self.target_kustomize.clone(),
            kustomize_versions: versions
                .map(|(name, path)| (name.clone(), path.into()))
                .collect(),
        }
    }

    pub fn kustomize_flags(&self) -> KustomizeFlags {
        KustomizeFlags {
            build_options: self.kustomize_build_options.clone(),
            enable_helm: self.kustomize_enable_helm,
            load_restrictor: self.kustomize_load_restrictor.clone(),
        }
    }

    pub fn capability_options(&self) -> CapabilityOptions {
        CapabilityOptions {
            kube_version: self.kube_version.clone(),
            target_kube_version: self.target_kube_version.clone(),
            api_versions: self.api_versions.clone(),
            no_api_versions: self.no_api_versions,
        }
    }

    pub fn repo_creds(&self) -> Vec<fetch::RepoCreds> {
        let mode = |mode: &RepoCreds| match mode {
            RepoCreds::Cluster => fetch::RepoCreds::Cluster,
            RepoCreds::Local => fetch::RepoCreds::Local,
            RepoCreds::None => fetch::RepoCreds::None,
        };
        self.repo_creds.iter().map(mode).collect()
    }

    /// Naming a helm program asks for it, unless the built-in one was asked for too.
    pub fn helm_engine(&self) -> render::HelmEngine {
        match self.helm_engine {
            HelmEngine::Auto if self.helm.is_none() && self.target_helm.is_none() => {
                render::HelmEngine::Auto
            }
            HelmEngine::Auto | HelmEngine::Binary => render::HelmEngine::Binary,
            HelmEngine::Builtin => render::HelmEngine::Builtin,
        }
    }
}

impl SharedArgs {
    pub fn app_paths(&self) -> Vec<PathBuf> {
        let paths = self.apps.apps.iter();
        paths.map(|path| self.sides.locate(path)).collect()
    }

    pub fn installation_options(&self) -> InstallationOptions {
        InstallationOptions {
            namespace: self.cluster.argocd_namespace.clone(),
            application_namespaces: self.cluster.namespaces(),
            apps: if self.app_paths().iter().all(|path| export::is_at(path)) {
                Detail::Whole
            } else {
                Detail::Nothing
            },
        }
    }

    pub fn destination_options(&self) -> DestinationOptions {
        DestinationOptions {
            contexts: self.cluster.destination.clone(),
            use_cluster_secrets: self.cluster.use_cluster_secrets,
            allow_exec: self.rendering.allow_exec,
        }
    }
}

impl ReportArgs {
    pub fn mode(&self) -> Mode {
        match (self.server_side, self.live) {
            _ if self.drift => Mode::Drift,
            _ if self.against.is_some() => Mode::Against,
            (true, _) => Mode::ServerSide,
            (false, true) => Mode::Live,
            (false, false) => Mode::Git,
        }
    }

    pub fn compare_options(&self, general: &GeneralArgs) -> CompareOptions {
        CompareOptions {
            mode: self.mode(),
            diff: diff::Options {
                ignore: self.ignore.clone(),
                show_hidden: self.show_hidden,
                show_secrets: general.show_secrets,
                ..diff::Options::default()
            },
            lint: self.lint.clone(),
            explains: self.explain,
        }
    }

    pub fn output_options(&self) -> output::Options {
        let columns = || usize::from(console::Term::stdout().size().1);
        output::Options {
            color: super::console::colors_stdout(),
            width: std::io::stdout().is_terminal().then(columns),
            context_lines: self.context_lines,
            unfold: self.unfold.clone(),
            show_hidden: self.show_hidden,
        }
    }
}
