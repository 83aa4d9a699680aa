//! Chooses the kustomize binary and its arguments, and runs it.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::build_options::BuildOptions;
use super::edits::Edits;
use super::layout::{Extent, Layout, OWN_FOLDER};
use super::on_disk;
use crate::argocd::KustomizeOptions;
use crate::cache::Key;
use crate::error::{Error, ErrorKind, Result};
use crate::manifest::well_known::KUSTOMIZATIONS;
use crate::process::{Command, TempDir};
use crate::render::build_env::ClusterFacts;
use crate::render::rendered::Output;
use crate::render::store::Keep;
use crate::render::tools::{self, Tool};
use crate::render::{ConsentRequest, Rendered, Task, ToolKind, redact};
use crate::report::FindingCode;

pub struct Build<'a> {
    task: &'a Task<'a>,
    edits: &'a Edits,
    layout: &'a Layout,
    kustomize: Arc<Tool>,
    helm: Option<Arc<Tool>>,
    arguments: Vec<String>,
    /// Whether more than the known inputs can shape the output: a plugin, or a helm not our own.
    is_open_ended: bool,
}

impl<'a> Build<'a> {
    pub fn new(
        task: &'a Task<'a>,
        options: &KustomizeOptions,
        build_options: &BuildOptions,
        edits: &'a Edits,
        layout: &'a Layout,
        rendered: &mut Rendered,
    ) -> Result<Self> {
        let mut build = Self {
            task,
            edits,
            layout,
            kustomize: choose_binary(task, &options.version, rendered)?,
            helm: None,
            arguments: build_options.plain.clone(),
            is_open_ended: false,
        };
        if build.kustomize.kind == ToolKind::Kubectl && edits.need_kustomize_edit() {
            return Err(Error::new(
                "kustomize is not installed, and kubectl cannot apply the app's kustomize options",
            )
            .with_hint("install kustomize, or give its path with --kustomize"));
        }
        build.allow_plugins(build_options)?;
        let may_use_helm = layout
            .nodes()
            .any(|node| node.uses_helm() || node.unchecked.is_some());
        if build_options.enables_helm() && may_use_helm {
            build.set_up_helm(options, build_options, rendered)?;
        }
        Ok(build)
    }

    /// The options for plugins are passed only to a build that has one, so that an installation
    /// which enables them everywhere needs no permission for its ordinary apps.
    fn allow_plugins(&mut self, options: &BuildOptions) -> Result<()> {
        let ksops = self.layout.real_ksops().map(|it| it.description.clone());
        let others = self.layout.nodes().flat_map(|node| node.plugins.clone());
        let mut commands = Vec::from_iter(others.chain(ksops));
        let has_plugins = !commands.is_empty();
        if let (Some(plugin), true) = (commands.first(), options.for_plugins.is_empty()) {
            return Err(Error::new(format!(
                "external plugins are disabled, but the build has {plugin}"
            ))
            .with_hint(
                "enable them in argocd-cm or with --kustomize-build-options \
                     '--enable-alpha-plugins --enable-exec', and pass --allow-exec",
            ));
        }
        if let Some(unchecked) = self.layout.nodes().find_map(|node| node.unchecked.as_ref()) {
            self.is_open_ended = true;
            if !options.restricts_loading() {
                commands.push(format!("{unchecked}, which can then read any file"));
            }
        }
        if !commands.is_empty() {
            self.ask(commands)?;
        }
        let permissions = &self.task.located.renderer.permissions;
        if has_plugins || (self.is_open_ended && permissions.allows_everything()) {
            self.arguments.extend(options.for_plugins.iter().cloned());
        }
        Ok(())
    }

    fn ask(&mut self, commands: Vec<String>) -> Result<()> {
        let request = ConsentRequest {
            subject: format!("the kustomization in {}", self.task.located.label()),
            commands,
        };
        self.is_open_ended = true;
        if self.task.located.renderer.permissions.allows(&request) {
            return Ok(());
        }
        let ConsentRequest { subject, commands } = request;
        Err(Error::new(format!(
            "{subject} needs permission to run: {}",
            commands.join("; ")
        ))
        .with_hint("pass --allow-exec if you trust both sides of the change")
        .with_kind(ErrorKind::Unavailable))
    }

    fn set_up_helm(
        &mut self,
        options: &KustomizeOptions,
        build_options: &BuildOptions,
        rendered: &mut Rendered,
    ) -> Result<()> {
        let job = self.task.job;
        if let Some(command) = &build_options.helm_command {
            let option = format!("--helm-command={command}");
            self.ask(vec![option.clone()])?;
            self.arguments.push(option);
        } else {
            let helm = self.task.located.renderer.tools.helm(job.side)?;
            self.task.check_version(&helm, rendered);
            self.helm = Some(helm);
        }
        if !self.kustomize.is_older_than((5, 3)) {
            let cluster = ClusterFacts::new(
                job.capabilities,
                &options.kube_version,
                &options.api_versions,
            )?;
            let version = cluster
                .kube_version
                .map(|version| format!("--helm-kube-version={version}"));
            let apis = cluster
                .api_versions
                .iter()
                .map(|api| format!("--helm-api-versions={api}"));
            self.arguments.extend(version.into_iter().chain(apis));
        }
        Ok(())
    }

    pub fn output(&self, extent: Extent) -> Result<Arc<Output>> {
        let located = self.task.located;
        let mut key = Key::builder("kustomize");
        key.add(&self.kustomize.fingerprint)
            .add_all(self.helm.iter().map(|helm| &helm.fingerprint))
            .add_all(&self.arguments)
            .add(serde_json::to_vec(self.edits)?)
            .add(&located.directory)
            .add(self.layout.key(extent));
        if self.sees_environment() {
            key.add(serde_json::to_vec(located.env.variables())?);
        }
        let keep = if self.is_open_ended {
            Keep::ThisRun
        } else {
            Keep::AcrossRuns
        };
        let render = || {
            let root = TempDir::new()?;
            self.run(root.path(), extent)
                .map_err(|error| self.clean_up(error, root.path()))
        };
        located
            .renderer
            .store
            .output(key.finish(), keep, self.task.attempt, render)
    }

    /// Before version 5, a name without a value in an env file is read from the environment.
    fn sees_environment(&self) -> bool {
        self.is_open_ended || self.kustomize.is_older_than((5, 0))
    }

    fn run(&self, root: &Path, extent: Extent) -> Result<Output> {
        let located = self.task.located;
        self.layout.write(root, extent, &located.renderer.fetcher)?;
        let repository = root.join(OWN_FOLDER);
        let directory = repository.join(&located.directory);
        self.edit(root, &directory)?;

        let verb = if self.kustomize.kind == ToolKind::Kubectl {
            "kustomize"
        } else {
            "build"
        };
        let helm = self
            .helm
            .iter()
            .map(|helm| format!("--helm-command={}", helm.path.display()));
        let mut traits = self.layout.scan_charts(root)?;
        traits.check_schemas()?;
        let temporary = root.join("tmp");
        fs::create_dir(&temporary)?;
        let mut command = self.command()?;
        // Only where programs are allowed: a version manager takes its choice from this folder.
        if self.is_open_ended {
            command.current_dir(&repository);
        }
        command.env("TMPDIR", temporary);
        command
            .arg(verb)
            .arg(&directory)
            .args(&self.arguments)
            .args(helm);
        let stdout = tools::run(
            &mut command,
            &format!("kustomize build of {}", located.label()),
        )?;
        traits.may_vary |= self.is_open_ended;
        Output::from_stdout(stdout, traits)
    }

    fn edit(&self, root: &Path, directory: &Path) -> Result<()> {
        let edit = |arguments: &Vec<String>| {
            tools::edit(
                &mut self.command()?,
                arguments,
                root,
                directory,
                &KUSTOMIZATIONS,
            )
        };
        self.edits.commands.iter().try_for_each(edit)?;
        if !self.edits.patches.is_empty() {
            on_disk::rewrite_in(directory, |it| self.edits.append_patches(it))?;
        }
        self.edits.component_command().iter().try_for_each(edit)
    }

    fn command(&self) -> Result<Command> {
        let located = self.task.located;
        let mut command = located.renderer.tools.command(&self.kustomize.path)?;
        if self.sees_environment() && !self.is_open_ended {
            let others = std::env::vars_os().map(|(name, _)| name);
            for name in others.filter(|name| !["PATH", "HOME", "TZ"].iter().any(|it| name == it)) {
                command.env_remove(name);
            }
        }
        if !self.is_open_ended {
            // Every remote base is on disk by now, so a clone would be one that was not checked.
            command.env("GIT_ALLOW_PROTOCOL", "none");
        }
        if self.sees_environment() {
            command.envs(located.env.variables().iter().cloned());
        }
        Ok(command)
    }

    fn clean_up(&self, error: Error, root: &Path) -> Error {
        let mut secrets = redact::Secrets::default();
        for patch in self
            .edits
            .patches
            .iter()
            .filter_map(|patch| patch["patch"].as_str())
        {
            secrets.find_in("", patch.as_bytes());
        }
        let error = self.layout.clean_up(secrets.hide(error), root);
        error.or_hint("correct the file that kustomize names")
    }
}

/// A binary's path is never taken from `argocd-cm`; it only says which versions exist.
fn choose_binary(task: &Task<'_>, version: &str, rendered: &mut Rendered) -> Result<Arc<Tool>> {
    let renderer = task.located.renderer;
    if version.is_empty() {
        let kustomize = renderer.tools.kustomize(task.job.side)?;
        task.check_version(&kustomize, rendered);
        return Ok(kustomize);
    }
    if let Some(named) = renderer.tools.named_kustomize(version) {
        return named;
    }
    let config = &renderer.settings.config;
    let keys = ["path", "version"].map(|kind| format!("kustomize.{kind}.{version}"));
    // Without any setting at all, `argocd-cm` was most likely not read.
    if !config.is_empty() && !keys.iter().any(|key| config.contains_key(key)) {
        return Err(Error::new(format!(
            "kustomize version {version} is not registered with Argo CD"
        ))
        .with_hint(format!(
            "add kustomize.path.{version} to argocd-cm, or correct kustomize.version"
        )));
    }
    let kustomize = renderer.tools.kustomize(task.job.side)?;
    let message = format!(
        "the app asks for kustomize {version}, but was rendered with {}; \
         name that binary with --kustomize-version {version}=PATH",
        kustomize.version
    );
    rendered.note(FindingCode::ToolVersion, message);
    Ok(kustomize)
}
