//! A source in its checkout: its folder, and its options after overrides.

use super::build_env::BuildEnv;
use super::reader::Reader;
use super::reads::Reads;
use super::{Checkout, Renderer, overrides, paths, source_types};
use crate::argocd::{Application, Settings, Source, SourceOrigin};
use crate::error::{Error, Result};
use crate::git::{EntryKind, Snapshot};

pub struct LocatedSource<'a> {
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

impl<'a> LocatedSource<'a> {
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
        let mut located = Self::unopened(renderer, app, source, checkout);
        let mut reader = Reader::new(&checkout.snapshot, reads);
        if source.origin() != SourceOrigin::Chart {
            located.path = paths::join("", &source.path)?;
            located.directory = find_directory(&mut reader, &located.path)?;
        }
        let instance = app.instance_name(&renderer.settings.namespace);
        overrides::apply(
            &mut reader,
            &located.directory,
            &instance,
            &mut located.source,
        )?;
        check_one_type(&located.source)?;
        Ok(located)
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

    /// Whether the folder's `Chart.yaml` may refuse some versions of Kubernetes.
    pub fn has_kube_version_constraint(&self) -> bool {
        let text = self
            .snapshot()
            .read(&paths::child(&self.directory, "Chart.yaml"));
        !text.is_ok_and(|it| memchr::memmem::find(&it, b"kubeVersion").is_none())
    }

    /// Whether `helm.enable` or one of its siblings in `argocd-cm` leaves a tool on.
    pub fn is_enabled(&self, key: &str) -> bool {
        matches!(self.renderer.settings.config(key), "" | "true")
    }
}

fn check_one_type(source: &Source) -> Result<()> {
    let native = source_types::with_options(source).map(|it| it.name);
    let present = Vec::from_iter(native.chain(source.plugin.as_ref().map(|_| "plugin")));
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
