//! A repository in memory, and a renderer that has no cluster and no cache.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::argocd::{Application, Capabilities, Project, Settings, Source};
use crate::cache::Cache;
use crate::error::Result;
use crate::fetch::{FetchOptions, Fetcher};
use crate::git::Snapshot;
use crate::manifest::{Resource, yaml};
use crate::render::{Checkout, Inputs, Job, Plugin, RenderOptions, Rendered, Renderer};
use crate::side::Side;

pub const REPO_URL: &str = "https://git.example.test/org/gitops.git";

pub struct Fixture {
    pub snapshot: Snapshot,
    pub settings: Settings,
    pub options: RenderOptions,
}

impl Fixture {
    /// A content of the form `-> target` makes a symlink.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (path, content) in files {
            let path = folder.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            match content.strip_prefix("-> ") {
                Some(target) => std::os::unix::fs::symlink(target, path).unwrap(),
                None => std::fs::write(path, content).unwrap(),
            }
        }
        Self {
            snapshot: Snapshot::from_directory(folder.path()).unwrap(),
            settings: Settings::default(),
            options: RenderOptions::default(),
        }
    }

    pub fn with_config(mut self, key: &str, value: &str) -> Self {
        self.settings
            .config
            .insert(key.to_owned(), value.to_owned());
        self
    }

    fn renderer(&self) -> Renderer {
        let fetcher = Arc::new(Fetcher::new(FetchOptions::anonymous()));
        let settings = Arc::new(self.settings.clone());
        Renderer::new(self.options.clone(), settings, Cache::disabled(), fetcher)
    }

    fn local(&self, source: &Source) -> Option<Snapshot> {
        (source.repo_url == REPO_URL).then(|| self.snapshot.clone())
    }

    pub fn inputs(&self, app: &Application) -> Inputs {
        self.renderer().inputs(app, &|source| self.local(source))
    }

    /// Only for what needs no tool, or fails before one starts.
    pub fn render(&self, app: &Application) -> Result<Rendered> {
        let locate = |source: &Source| {
            Ok(Checkout {
                snapshot: self.snapshot.clone(),
                revision: source.target_revision.clone(),
                repo_url: source.repo_url.clone(),
            })
        };
        self.renderer().render(&Job {
            app,
            project: &Project::unknown("default"),
            side: Side::Target,
            capabilities: &Capabilities::default(),
            left_out: &[],
            locate: &locate,
            local: &|source| self.local(source),
        })
    }

    #[track_caller]
    pub fn assert_fails(&self, app: &Application, expected: &str) {
        let message = self.render(app).expect_err(expected).message;
        assert!(
            message.contains(expected),
            "expected {expected:?} in {message:?}"
        );
    }
}

/// The app `web`, from a source or a list of them. Each is in this repository by default.
pub fn app(source: &str) -> Application {
    app_declaring("", source)
}

pub fn app_declaring(paths: &str, source: &str) -> Application {
    let in_this_repository = |fields: &Value| {
        let mut source = json!({"repoURL": REPO_URL});
        json_patch::merge(&mut source, fields);
        source
    };
    let spec = match yaml::parse_first(source).unwrap() {
        Value::Array(sources) => {
            json!({"sources": Vec::from_iter(sources.iter().map(in_this_repository))})
        }
        source => json!({"source": in_this_repository(&source)}),
    };
    let annotations = json!({"argocd.argoproj.io/manifest-generate-paths": paths});
    let object = json!({"metadata": {"name": "web", "annotations": annotations}, "spec": spec});
    Application::parse(&Resource::new(object)).unwrap()
}

/// The plugin `p`, as if found in the cluster, with the given discovery rule.
pub fn cluster_plugin(discover: &str) -> Vec<Plugin> {
    let definition = format!(
        "kind: ConfigManagementPlugin
metadata: {{name: p}}
spec: {{generate: {{command: [x]}}, discover: {discover}}}"
    );
    Plugin::in_config_map(&Resource::new(json!({"data": {"plugin.yaml": definition}})))
}

/// A gzipped tar archive of the given files.
pub fn archive(files: &[(&str, &[u8])]) -> Vec<u8> {
    let gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let mut builder = tar::Builder::new(gzip);
    for (path, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        builder.append_data(&mut header, path, *content).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}
