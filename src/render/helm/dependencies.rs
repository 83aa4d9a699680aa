//! Puts a chart on disk with its dependencies, as `helm dependency build` would leave it.
//!
//! Remote charts come from the fetcher, which holds the credentials and the download cache, so
//! helm itself never reaches the network.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};

use super::chart::{self, Chart};
use super::scan;
use super::vendored::archived_chart_name;
use crate::cache::Key;
use crate::error::{Context, Error, Result};
use crate::fetch::ChartArchive;
use crate::process::TempDir;
use crate::render::Task;
use crate::render::located::LocatedSource;
use crate::render::reads::Reads;
use crate::render::rendered::Traits;
use crate::render::tools::{self, Tool};

/// What has to be added to `charts/`. Nothing, if every dependency is there already.
#[derive(Default)]
pub struct Dependencies {
    pub remote: Vec<ChartArchive>,
    pub local: Vec<LocalDependency>,
    /// Archives in `charts/` that a build deletes.
    pub outdated: Vec<String>,
}

pub struct LocalDependency {
    pub name: String,
    pub constraint: String,
    pub chart: Arc<Chart>,
    key: Key,
}

/// A chart on disk. Helm only reads it, so all renders share it.
pub struct BuiltChart {
    root: TempDir,
    pub directory: PathBuf,
    pub traits: Traits,
}

impl Dependencies {
    /// Like Argo CD, builds all of them if any is missing, and otherwise trusts what is vendored.
    pub fn resolve(task: &Task<'_>, chart: &Chart) -> Result<Self> {
        let located = task.located;
        if chart.dependencies.is_empty() {
            return Ok(Self::default());
        }
        let vendored = chart.vendored(located.snapshot())?;
        let is_vendored = |entry: &Value| vendored.iter().any(|chart| entry["name"] == chart.name);
        if chart.dependencies.iter().all(is_vendored) {
            return Ok(Self::default());
        }
        let lock = chart.lock(located.snapshot())?;
        let local = local_dependencies(located, chart, lock.as_ref())?;
        let fetcher = &located.renderer.fetcher;
        let remote = fetcher.chart_dependencies(&chart.dependencies, lock.as_ref(), task.scope());
        let is_kept = |name: &str| {
            let mut entries = chart.dependencies.iter();
            entries.any(|entry| entry["name"] == name && chart::repository(entry).is_empty())
        };
        let outdated = vendored.iter().filter(|chart| !is_kept(&chart.name));
        Ok(Self {
            remote: remote.context(&chart.dependencies_file)?,
            local,
            outdated: outdated.filter_map(|chart| chart.archive.clone()).collect(),
        })
    }

    pub fn key(&self) -> Key {
        Key::builder("helm-dependencies")
            .add_all(self.remote.iter().map(|archive| &archive.digest))
            .add_all(self.local.iter().map(|dependency| dependency.key))
            .finish()
    }

    pub fn build(
        &self,
        located: &LocatedSource<'_>,
        helm: &Tool,
        chart: &Chart,
    ) -> Result<BuiltChart> {
        let root = TempDir::new()?;
        chart.reads.export(located.snapshot(), root.path())?;
        let directory = root.path().join(&chart.directory);
        let charts = directory.join("charts");
        for archive in &self.outdated {
            fs::remove_file(charts.join(archive))?;
        }
        let mut archives: Vec<_> = self
            .remote
            .iter()
            .map(|chart| Arc::clone(&chart.bytes))
            .collect();
        for dependency in &self.local {
            archives.push(
                dependency
                    .package(located, helm)
                    .context(&chart.dependencies_file)?,
            );
        }
        // Helm goes by what is inside an archive; the file's name only serves messages.
        for (index, bytes) in archives.iter().enumerate() {
            let name = archived_chart_name(bytes).filter(|name| !name.contains('/'));
            fs::create_dir_all(&charts)?;
            fs::write(
                charts.join(format!("{}-{index}.tgz", name.unwrap_or_default())),
                bytes,
            )?;
        }
        Ok(BuiltChart {
            traits: scan::scan_folder(&directory, located.label())?,
            root,
            directory,
        })
    }
}

impl BuiltChart {
    /// Names files by their paths in the repository.
    pub fn rewrite_paths(&self, message: &str) -> String {
        message.replace(&format!("{}/", self.root.path().display()), "")
    }
}

fn local_dependencies(
    located: &LocatedSource<'_>,
    chart: &Chart,
    lock: Option<&Value>,
) -> Result<Vec<LocalDependency>> {
    let locked = lock.and_then(|lock| lock["dependencies"].as_array());
    let mut dependencies = Vec::new();
    let mut seen = HashSet::new();
    for entry in locked.unwrap_or(&chart.dependencies) {
        let repository = chart::repository(entry);
        if !chart::is_local(repository) {
            continue;
        }
        let chart = chart.local_dependency(located, repository, &mut Reads::default())?;
        let [name, constraint] = ["name", "version"].map(|field| scalar_text(&entry[field]));
        let key = Key::builder("helm-local")
            .add(chart.key()?)
            .add(&constraint)
            .finish();
        if seen.insert(key) {
            dependencies.push(LocalDependency {
                name,
                constraint,
                chart,
                key,
            });
        }
    }
    Ok(dependencies)
}

fn scalar_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

impl LocalDependency {
    /// Many charts share one library, so its archive is made once and cached.
    fn package(&self, located: &LocatedSource<'_>, helm: &Tool) -> Result<Arc<[u8]>> {
        let key = Key::builder("helm-package")
            .add(&helm.fingerprint)
            .add(self.key)
            .finish();
        let cache = &located.renderer.store.cache;
        located.renderer.helm.packaged.get_or_compute(key, || {
            if let Some(archive) = cache.get(&key) {
                return Ok(archive.into());
            }
            let archive = self.run_helm(located, helm)?;
            cache.put(&key, &archive);
            Ok(archive.into())
        })
    }

    /// Has helm build a stand-in chart with this one dependency, which checks its version and
    /// applies its `.helmignore`. `helm package` would also demand its own dependencies.
    fn run_helm(&self, located: &LocatedSource<'_>, helm: &Tool) -> Result<Vec<u8>> {
        let scratch = TempDir::new()?;
        let (files, parent) = (scratch.path().join("repo"), scratch.path().join("parent"));
        self.chart.reads.export(located.snapshot(), &files)?;
        let repository = format!("file://../repo/{}", self.chart.directory);
        let dependency =
            json!({"name": self.name, "version": self.constraint, "repository": repository});
        let metadata = json!({
            "apiVersion": "v2",
            "name": "parent",
            "version": "0.0.0",
            "dependencies": [dependency],
        });
        fs::create_dir(&parent)?;
        fs::write(parent.join("Chart.yaml"), metadata.to_string())?;
        let mut command = located.renderer.tools.command(&helm.path)?;
        command
            .args(["dependency", "build", "--skip-refresh"])
            .arg(&parent);
        tools::run(&mut command, "helm dependency build").map_err(|mut error| {
            let root = format!("{}/", files.display());
            error.message = error
                .message
                .replace(&root, "")
                .replace("file://../repo/", "");
            error.or_hint("check that the dependency's version meets the one asked for")
        })?;
        only_file(&parent.join("charts"))
    }
}

fn only_file(directory: &Path) -> Result<Vec<u8>> {
    let entry = fs::read_dir(directory)
        .ok()
        .and_then(|mut entries| entries.next());
    let entry = entry.ok_or_else(|| Error::new("helm dependency build left no archive"))?;
    Ok(fs::read(entry?.path())?)
}
