//! A chart's folder, and the dependencies that it declares.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::vendored::{Vendored, vendored_charts};
use crate::cache::Key;
use crate::error::{Context, Error, Result};
use crate::git::Snapshot;
use crate::manifest::{decode_text, yaml};
use crate::render::located::LocatedSource;
use crate::render::reader::Reader;
use crate::render::reads::Reads;
use crate::render::redact::Secrets;
use crate::render::{Inputs, paths};

pub struct Chart {
    pub directory: String,
    /// The folder and the targets of its symlinks, without `file://` dependencies.
    pub reads: Arc<Reads>,
    /// Empty where `Chart.yaml` cannot be read, which helm will explain.
    pub name: String,
    /// The entries of `dependencies`, as written.
    pub dependencies: Vec<Value>,
    /// `Chart.yaml`, or `requirements.yaml` in an old chart.
    pub dependencies_file: String,
    problem: Option<Error>,
    vendored: OnceLock<Result<Vec<Vendored>>>,
    secrets: OnceLock<Secrets>,
}

impl Chart {
    /// `directory` must be free of symlinks.
    pub fn load(located: &LocatedSource<'_>, directory: &str) -> Arc<Self> {
        let snapshot = located.snapshot();
        let read = || Arc::new(Self::read(snapshot, directory));
        let charts = &located.renderer.helm.charts;
        charts.get_or_compute((snapshot.id(), directory.to_owned()), read)
    }

    fn read(snapshot: &Snapshot, directory: &str) -> Self {
        let mut reads = Reads::default();
        let problem = Reader::new(snapshot, &mut reads).tree(directory).err();
        let document = |name| {
            let path = paths::child(directory, name);
            let value = read_yaml(snapshot, &path).ok().flatten();
            (path, value.unwrap_or_default())
        };
        let metadata = document("Chart.yaml");
        let name = metadata.1["name"].as_str().unwrap_or_default().to_owned();
        let requirements = document("requirements.yaml");
        let (dependencies_file, declaring) = match requirements.1["dependencies"].is_array() {
            true => requirements,
            false => metadata,
        };
        Self {
            directory: directory.to_owned(),
            reads: Arc::new(reads),
            name,
            dependencies: declaring["dependencies"]
                .as_array()
                .cloned()
                .unwrap_or_default(),
            dependencies_file,
            problem,
            vendored: OnceLock::new(),
            secrets: OnceLock::new(),
        }
    }

    /// Covers every file of the chart. Fails if one of its symlinks cannot be followed.
    pub fn key(&self) -> Result<Key> {
        self.problem
            .clone()
            .map_or_else(|| Ok(self.reads.key()), Err)
    }

    pub fn vendored(&self, snapshot: &Snapshot) -> Result<&[Vendored]> {
        let vendored = self
            .vendored
            .get_or_init(|| vendored_charts(snapshot, &self.directory));
        vendored.as_deref().map_err(Error::clone)
    }

    /// What its files may hold of secrets. A broken chart fails every app that shares it.
    pub fn secrets(&self, snapshot: &Snapshot) -> &Secrets {
        self.secrets.get_or_init(|| {
            let mut secrets = Secrets::default();
            secrets.find_in_files(snapshot, &self.reads);
            secrets
        })
    }

    pub fn lock(&self, snapshot: &Snapshot) -> Result<Option<Value>> {
        let read = |name| read_yaml(snapshot, &paths::child(&self.directory, name));
        Ok(read("requirements.lock")?.or(read("Chart.lock")?))
    }

    /// The chart that a `file://` repository names.
    pub fn local_dependency(
        &self,
        located: &LocatedSource<'_>,
        repository: &str,
        reads: &mut Reads,
    ) -> Result<Arc<Self>> {
        let relative = repository.trim_start_matches("file://");
        let path = paths::join(&self.directory, relative).context(&self.dependencies_file)?;
        let mut reader = Reader::new(located.snapshot(), reads).named_by(&self.dependencies_file);
        match reader.find(&path)? {
            Some(found) if found.entry.is_dir() => {
                reader.watch_all(&found.path);
                Ok(Self::load(located, &found.path))
            }
            _ => {
                reader.watch_all(&path);
                let file = &self.dependencies_file;
                Err(
                    Error::new(format!("{file}: the directory {path} does not exist"))
                        .with_hint(format!("correct the repository {repository}")),
                )
            }
        }
    }

    /// Adds this chart and its `file://` dependencies, to any depth.
    pub fn add_inputs(self: Arc<Self>, located: &LocatedSource<'_>, inputs: &mut Inputs) {
        let mut seen = HashSet::from([self.directory.clone()]);
        let mut pending = vec![self];
        while let Some(chart) = pending.pop() {
            inputs.reads.share(&chart.reads);
            for repository in chart.dependencies.iter().map(repository) {
                if !is_local(repository) {
                    inputs.reads_elsewhere |= !repository.is_empty();
                } else if let Ok(local) =
                    chart.local_dependency(located, repository, &mut inputs.reads)
                    && seen.insert(local.directory.clone())
                {
                    pending.push(local);
                }
            }
        }
    }
}

pub fn repository(dependency: &Value) -> &str {
    dependency["repository"].as_str().unwrap_or_default()
}

pub fn is_local(repository: &str) -> bool {
    repository.starts_with("file://")
}

pub fn read_yaml(snapshot: &Snapshot, path: &str) -> Result<Option<Value>> {
    let bytes = Reader::new(snapshot, &mut Reads::default()).read(path)?;
    let parse = |bytes: Vec<u8>| yaml::parse_first(&decode_text(&bytes)?).context(path);
    bytes.map(parse).transpose()
}
