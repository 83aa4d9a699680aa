//! A source in its checkout: its folder, its options after overrides, and its type.

use super::build_env::BuildEnv;
use super::reader::Reader;
use super::reads::Reads;
use super::{Checkout, Renderer, kustomize, overrides, paths};
use crate::argocd::{Application, Settings, Source, SourceOrigin};
use crate::error::{Error, Result};
use crate::git::{EntryKind, Snapshot};

/// The types that Argo CD renders itself. A plugin can claim a source before any of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceType {
    Helm,
    Kustomize,
    Directory,
}

pub struct Site<'a> {
    pub renderer: &'a Renderer,
    pub app: &'a Application,
    pub checkout: &'a Checkout,
    pub source: Source,
    /// The source's path as written, cleaned. Argo CD joins value files onto this one.
    pub path: String,
    /// The same with symlinks followed, which is where a tool finds itself.
    pub directory: String,
    pub env: BuildEnv,
}

impl<'a> Site<'a> {
    /// A source of which only the spec is known.
    pub fn unopened(
        renderer: &'a Renderer,
        app: &'a Application,
        source: &Source,
        checkout: &'a Checkout,
    ) -> Self {
        let instance = app.instance_name(&renderer.settings.namespace);
        Self {
            renderer,
            app,
            checkout,
            source: source.clone(),
            path: String::new(),
            directory: String::new(),
            env: BuildEnv::new(app, &instance, source, checkout),
        }
    }

    pub fn open(
        renderer: &'a Renderer,
        app: &'a Application,
        source: &Source,
        checkout: &'a Checkout,
        reads: &mut Reads,
    ) -> Result<Self> {
        let mut site = Self::unopened(renderer, app, source, checkout);
        let mut reader = Reader::new(&checkout.snapshot, reads);
        if source.origin() != SourceOrigin::Chart {
            site.path = paths::join("", &source.path)?;
            site.directory = find_directory(&mut reader, &site.path)?;
        }
        let instance = app.instance_name(&renderer.settings.namespace);
        overrides::apply(&mut reader, &site.directory, &instance, &mut site.source)?;
        check_one_type(&site.source)?;
        Ok(site)
    }

    pub fn snapshot(&self) -> &'a Snapshot {
        &self.checkout.snapshot
    }

    /// What messages call the source: its folder, or its chart.
    pub fn label(&self) -> &str {
        match self.source.origin() {
            SourceOrigin::Chart => &self.source.chart,
            _ => paths::display(&self.directory),
        }
    }

    /// Argo CD's walks do not enter such a path: they detect no type and find no manifests there.
    pub fn is_symlink(&self) -> Result<bool> {
        let entry = self.snapshot().entry(&self.path)?;
        Ok(entry.is_some_and(|entry| entry.kind == EntryKind::Symlink))
    }

    /// Whether `helm.enable` or one of its siblings in `argocd-cm` leaves a tool on.
    pub fn is_enabled(&self, key: &str) -> bool {
        matches!(self.renderer.settings.config(key), "" | "true")
    }

    pub fn native_type(&self, reads: &mut Reads) -> Result<SourceType> {
        let is_enabled = |source_type: &SourceType| match source_type {
            SourceType::Helm => self.is_enabled("helm.enable"),
            SourceType::Kustomize => self.is_enabled("kustomize.enable"),
            SourceType::Directory => true,
        };
        if let Some(explicit) = explicit_type(&self.source) {
            return Ok(Some(explicit)
                .filter(is_enabled)
                .unwrap_or(SourceType::Directory));
        }
        if self.is_symlink()? {
            return Ok(SourceType::Directory);
        }
        let mut reader = Reader::new(self.snapshot(), reads);
        let is_marker = |name: &str| !name.contains('/') && marked_type(name).is_some();
        let markers = reader.names_below(&self.directory, false, is_marker)?;
        let last_in_byte_order = markers
            .iter()
            .filter_map(|name| marked_type(name))
            .rfind(is_enabled);
        Ok(last_in_byte_order.unwrap_or(SourceType::Directory))
    }
}

/// The type that a block of options fixes, even an empty one.
pub fn explicit_type(source: &Source) -> Option<SourceType> {
    let helm = source.helm.as_ref().map(|_| SourceType::Helm);
    let kustomize = source.kustomize.as_ref().map(|_| SourceType::Kustomize);
    let directory = source.directory.as_ref().map(|_| SourceType::Directory);
    helm.or(kustomize).or(directory)
}

fn marked_type(file_name: &str) -> Option<SourceType> {
    if kustomize::FILE_NAMES.contains(&file_name) {
        Some(SourceType::Kustomize)
    } else {
        file_name
            .ends_with("Chart.yaml")
            .then_some(SourceType::Helm)
    }
}

fn check_one_type(source: &Source) -> Result<()> {
    let blocks = [
        source.helm.as_ref().map(|_| "helm"),
        source.kustomize.as_ref().map(|_| "kustomize"),
        source.directory.as_ref().map(|_| "directory"),
        source.plugin.as_ref().map(|_| "plugin"),
    ];
    let present: Vec<_> = blocks.into_iter().flatten().collect();
    if present.len() <= 1 {
        return Ok(());
    }
    let message = format!(
        "the source has options for several types: {}",
        present.join(", ")
    );
    Err(Error::new(message).with_hint("keep one, counting those in .argocd-source*.yaml files"))
}

fn find_directory(reader: &mut Reader<'_>, path: &str) -> Result<String> {
    let problem = match reader.find(path)? {
        Some(found) if found.entry.is_dir() => return Ok(found.path),
        Some(file) => {
            reader.watch_all(&file.path);
            "is not a directory"
        }
        None => "does not exist",
    };
    Err(Error::new(format!("the app path {path} {problem}"))
        .with_hint("correct the source's path, or remove the Application along with its files"))
}

/// Argo CD refuses a whole repository for one such link, wherever it is.
pub fn check_symlinks(snapshot: &Snapshot, settings: &Settings) -> Result<()> {
    if settings.param_flag("reposerver.allow.oob.symlinks") == Some(true) {
        return Ok(());
    }
    match snapshot.out_of_bounds_symlinks()?.first() {
        None => Ok(()),
        Some(link) => Err(Error::new(format!(
            "{link} is an out-of-bounds symlink, for which Argo CD refuses the whole repository"
        ))
        .with_hint("make it a relative link that stays inside the repository, or remove it")),
    }
}
