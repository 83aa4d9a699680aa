//! Everything that a build reads, gathered in one folder.
//!
//! Remote bases, files and charts come from the fetcher and are put where kustomize finds them
//! without a network. That way they are checked, cached and part of the key like any other input.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::graph::Graph;
use super::node::Node;
use super::remote::{Remote, RemoteBase};
use super::{fields, ksops, on_disk};
use crate::argocd::{Source, repo_url};
use crate::cache::Key;
use crate::error::{Context, Error, Result};
use crate::fetch::{ChartArchive, Fetcher};
use crate::git::Snapshot;
use crate::manifest::{decode_text, parse_resources, yaml};
use crate::render::rendered::Traits;
use crate::render::{Task, helm, paths, redact};
use crate::sops::Encrypted;

/// The folder of the app's own repository. Remote bases lie beside it.
pub const OWN_FOLDER: &str = "repo";
const PIPED_FILE: &str = ".piped.yaml";
const REMOTE_BASE_LIMIT: usize = 500;

/// How much of each repository is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Inputs,
    WholeTree,
}

/// One repository in the layout.
struct Mount {
    folder: String,
    /// What messages put in front of its paths.
    label: String,
    graph: Graph,
}

#[derive(Default)]
pub struct Layout {
    mounts: Vec<Mount>,
    /// The folder that stands for each remote base.
    bases: HashMap<RemoteBase, String>,
    files: BTreeMap<String, Arc<[u8]>>,
    charts: BTreeMap<String, ChartArchive>,
    /// For each kustomization file, the relative path that replaces each of its URLs.
    replacements: BTreeMap<String, BTreeMap<String, String>>,
    /// The same for the URLs in the app's own options.
    pub replacements_in_options: BTreeMap<String, String>,
    /// The ksops generators that are not to run, each with its repository's folder and its objects.
    opened: Vec<(String, ksops::Generator, Vec<Value>)>,
    pub piped: Option<Piped>,
}

/// Manifests from another tool, which a wrapper plugin adds to the kustomization in `directory`.
pub struct Piped {
    pub directory: String,
    pub manifests: String,
    pub may_vary: bool,
}

impl Piped {
    /// They take the place of the file that the wrapper would have written, if that is listed.
    fn write(&self, repository: &Path) -> Result<()> {
        let directory = repository.join(&self.directory);
        fs::write(directory.join(PIPED_FILE), &self.manifests)?;
        on_disk::rewrite_in(&directory, |kustomization| {
            let resources = fields::list_mut(kustomization, "resources");
            let is_absent = |path: &str| !directory.join(path).exists();
            let awaited = resources
                .iter()
                .position(|it| it.as_str().is_some_and(is_absent));
            match awaited {
                Some(index) => resources[index] = PIPED_FILE.into(),
                None => resources.push(PIPED_FILE.into()),
            }
            Ok(())
        })
    }
}

impl Layout {
    pub fn gather(task: &Task<'_>, graph: Graph) -> Result<Self> {
        let mut layout = Self::default();
        layout.mounts.push(Mount {
            folder: OWN_FOLDER.to_owned(),
            label: String::new(),
            graph,
        });
        let mut next = 0;
        while let Some(Mount {
            folder,
            label,
            graph,
        }) = layout.mounts.get(next)
        {
            let (folder, label, snapshot) = (folder.clone(), label.clone(), graph.snapshot.clone());
            graph.check().map_err(|error| Error {
                message: format!("{label}{}", error.message),
                ..error
            })?;
            for node in graph.nodes.clone() {
                let file = Some(node.file.as_str()).filter(|file| !file.is_empty());
                let added = layout.add_node(task, &folder, &snapshot, &node);
                added.with_context(|| {
                    format!("{label}{}", file.unwrap_or("the app's kustomize options"))
                })?;
            }
            next += 1;
        }
        Ok(layout)
    }

    fn add_node(
        &mut self,
        task: &Task<'_>,
        folder: &str,
        snapshot: &Snapshot,
        node: &Node,
    ) -> Result<()> {
        for (url, remote) in &node.remotes {
            let replacement =
                self.add_remote(task, &paths::join(folder, &node.directory)?, url, remote)?;
            let replacements = match node.file.as_str() {
                "" => &mut self.replacements_in_options,
                file => self
                    .replacements
                    .entry(paths::child(folder, file))
                    .or_default(),
            };
            replacements.insert(url.clone(), replacement);
        }
        for (path, chart) in &node.pulled_charts {
            let fetcher = &task.located.renderer.fetcher;
            let archive = fetcher.pull_chart(
                &chart.repo,
                &chart.name,
                &chart.version,
                chart.devel,
                task.scope(),
            )?;
            let path = paths::child(folder, &snapshot.resolve(path)?.path);
            self.charts.entry(path).or_insert(archive);
        }
        Ok(())
    }

    /// Fetches what a URL names, and returns the path to it from `directory`.
    fn add_remote(
        &mut self,
        task: &Task<'_>,
        directory: &str,
        url: &str,
        remote: &Remote,
    ) -> Result<String> {
        let download = || task.located.renderer.fetcher.remote_file(url);
        let content = match &remote.base {
            None => download()?,
            Some(base) => {
                let file = remote.may_be_file.then(download).and_then(Result::ok);
                let Some(content) = file.filter(|content| holds_manifests(content)) else {
                    let up = "../".repeat(directory.split('/').count());
                    return Ok(up + &self.add_base(task, base)?);
                };
                content
            }
        };
        // It must lie below the kustomization, and a generator takes its key from the last name.
        let name = paths::file_name(url.split(['?', '#']).next().unwrap_or(url));
        let name = if matches!(name, "" | "." | "..") {
            "file"
        } else {
            name
        };
        let relative = format!(
            ".remote-{}/{name}",
            Key::builder("url").add(url).add(&content).finish()
        );
        self.files
            .insert(paths::child(directory, &relative), content);
        Ok(relative)
    }

    fn add_base(&mut self, task: &Task<'_>, base: &RemoteBase) -> Result<String> {
        if let Some(path) = self.bases.get(base) {
            return Ok(path.clone());
        }
        if self.bases.len() >= REMOTE_BASE_LIMIT {
            return Err(Error::new(format!(
                "there are more than {REMOTE_BASE_LIMIT} remote bases"
            )));
        }
        let renderer = task.located.renderer;
        let snapshot = match (task.job.local)(&source_of(base)) {
            Some(snapshot) => snapshot,
            None => {
                let (url, revision) = (&base.repo_url, &base.revision);
                renderer
                    .fetcher
                    .remote_base(url, revision, base.submodules, task.scope())?
                    .snapshot
            }
        };
        let directory = paths::join("", &base.path)?;
        let folder = format!("remote-{}", self.bases.len());
        let path = paths::child(&folder, &directory);
        self.mounts.push(Mount {
            folder,
            label: format!("{}//", repo_url::without_credentials(&base.repo_url)),
            graph: Graph::explore(&renderer.kustomize, &snapshot, &directory, None),
        });
        self.bases.insert(base.clone(), path.clone());
        Ok(path)
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        let nodes = self.mounts.iter().flat_map(|mount| &mount.graph.nodes);
        nodes.map(Arc::as_ref)
    }

    /// Puts what the ksops generators yield in their place, and returns its encrypted values.
    pub fn stand_in_for_ksops(&mut self) -> Result<Encrypted> {
        let mut encrypted = Encrypted::default();
        for Mount {
            folder,
            label,
            graph,
        } in &self.mounts
        {
            for generator in graph.nodes.iter().flat_map(|node| &node.ksops) {
                let objects = generator.objects(&graph.snapshot, &mut encrypted);
                let objects = objects.with_context(|| format!("{label}{}", generator.file))?;
                self.opened
                    .push((folder.clone(), generator.clone(), objects));
            }
        }
        Ok(encrypted)
    }

    /// The values among `manifests` that the real ksops has decrypted.
    pub fn decrypted_in(&self, manifests: &str) -> Result<Encrypted> {
        let mut decrypted = Encrypted::default();
        let built = yaml::parse_documents(manifests).context("kustomize's output")?;
        for Mount { graph, .. } in &self.mounts {
            for generator in graph.nodes.iter().flat_map(|node| &node.ksops) {
                generator
                    .note_decrypted(&graph.snapshot, &built, &mut decrypted)
                    .context(&generator.file)?;
            }
        }
        Ok(decrypted)
    }

    /// The ksops generators that the real program is to run.
    pub fn real_ksops(&self) -> impl Iterator<Item = &ksops::Generator> {
        let generators = self.nodes().flat_map(|node| &node.ksops);
        generators.filter(|_| self.opened.is_empty())
    }

    pub fn key(&self, extent: Extent) -> Key {
        let mut key = Key::builder("kustomize-layout");
        key.add_all(self.opened.iter().map(|(_, generator, _)| &generator.file))
            .add_all(self.piped.iter().map(|piped| &piped.manifests));
        for Mount { graph, .. } in &self.mounts {
            match extent {
                Extent::Inputs => key.add(graph.reads().key()),
                Extent::WholeTree => key.add(graph.snapshot.id()),
            };
        }
        key.add_all(self.files.keys())
            .add_all(self.charts.values().map(|archive| &archive.digest))
            .finish()
    }

    pub fn write(&self, root: &Path, extent: Extent, fetcher: &Fetcher) -> Result<()> {
        for Mount { folder, graph, .. } in &self.mounts {
            match extent {
                Extent::Inputs => graph.reads().export(&graph.snapshot, &root.join(folder))?,
                Extent::WholeTree => graph.snapshot.export([""], &root.join(folder))?,
            }
        }
        for (path, content) in &self.files {
            fs::create_dir_all(root.join(paths::parent(path)))?;
            fs::write(root.join(path), content)?;
        }
        for (path, archive) in &self.charts {
            fetcher
                .unpack_chart(archive)?
                .export([""], &root.join(path))?;
        }
        for (path, replacements) in &self.replacements {
            on_disk::rewrite(&root.join(path), |kustomization| {
                replace_urls(kustomization, replacements);
                Ok(())
            })?;
        }
        for (folder, generator, objects) in &self.opened {
            generator.replace(&root.join(folder), objects)?;
        }
        let mut piped = self.piped.iter();
        piped.try_for_each(|piped| piped.write(&root.join(OWN_FOLDER)))
    }

    /// What the charts that were written to `root` call.
    pub fn scan_charts(&self, root: &Path) -> Result<Traits> {
        let local = self.mounts.iter().flat_map(|Mount { folder, graph, .. }| {
            let charts = graph.nodes.iter().flat_map(|node| &node.local_charts);
            charts.map(|chart| paths::child(folder, chart))
        });
        let mut traits = Traits {
            may_vary: self.piped.as_ref().is_some_and(|piped| piped.may_vary),
            ..Traits::default()
        };
        for path in local.chain(self.charts.keys().cloned()) {
            let label = path
                .split_once('/')
                .map_or(path.as_str(), |(_, inner)| inner);
            traits.merge(helm::scan_folder(&root.join(&path), label)?);
        }
        Ok(traits)
    }

    /// Gives an error the repository's paths for those under `root`, and hides secret values.
    pub fn clean_up(&self, mut error: Error, root: &Path) -> Error {
        let mut secrets = redact::Secrets::default();
        // Backwards, since `remote-1` is the start of `remote-10`.
        for Mount {
            folder,
            label,
            graph,
        } in self.mounts.iter().rev()
        {
            let on_disk = root.join(folder).display().to_string();
            let message = error.message.replace(&format!("{on_disk}/"), label);
            error.message = message.replace(&on_disk, paths::display(label));
            secrets.find_in_files(&graph.snapshot, &graph.reads());
            for file in graph.nodes.iter().flat_map(|node| &node.secret_files) {
                secrets.add_lines(&graph.snapshot.read(file).unwrap_or_default());
            }
        }
        if let Some(piped) = &self.piped {
            secrets.find_in("", piped.manifests.as_bytes());
        }
        error.message = error.message.replace(&format!("{}/", root.display()), "");
        secrets.hide(error)
    }
}

/// A remote base as the source that it would be in an Application.
pub fn source_of(base: &RemoteBase) -> Source {
    Source {
        repo_url: base.repo_url.clone(),
        target_revision: base.revision.clone(),
        path: paths::display(&base.path).to_owned(),
        ..Source::default()
    }
}

fn holds_manifests(content: &[u8]) -> bool {
    let resources = decode_text(content).and_then(|text| parse_resources(&text));
    resources.is_ok_and(|resources| !resources.is_empty())
}

pub fn replace_urls(kustomization: &mut Value, replacements: &BTreeMap<String, String>) {
    fields::visit_kustomization(kustomization, &mut |_, reference| {
        if let Some(path) = replacements.get(reference) {
            reference.clone_from(path);
        }
    });
}
