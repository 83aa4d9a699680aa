//! Renders every app on a whole checkout with the plain tools, as Argo CD's repo server does.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::apps::{App, BUILD_OPTIONS, NAMESPACE, PLUGIN_SCRIPT};
use crate::support::Sandbox;
use crate::support::manifests::documents;
use crate::support::sandbox::BINARY;

/// Manifests in the form that [`comparable`] gives.
pub type Objects = BTreeSet<String>;
pub type Renders = BTreeMap<String, Result<Objects, String>>;

/// Renders the working tree as it stands, in a copy, since the tools write to it.
pub fn render_all(sandbox: &Sandbox, apps: &[App]) -> Renders {
    let root = sandbox.path("checkout");
    let copy = sandbox.program("cp", &["-RPp", "."]).args([&root]);
    copy.run().assert_code(0);
    let render = |app: &App| {
        let checkout = Checkout {
            sandbox,
            root: &root,
            folder: root.join(text(&app.source["path"])),
            app,
        };
        let objects = documents(&checkout.render()?);
        Ok(objects.iter().map(comparable).collect())
    };
    let renders = apps.iter().map(|app| (app.name.to_owned(), render(app)));
    let renders = renders.collect();
    fs::remove_dir_all(&root).unwrap();
    renders
}

/// An object without the namespace, which the plain tools do not fill in.
pub fn comparable(object: &Value) -> String {
    let mut object = object.clone();
    object["metadata"]["namespace"].take();
    object.to_string()
}

struct Checkout<'a> {
    sandbox: &'a Sandbox,
    root: &'a Path,
    folder: PathBuf,
    app: &'a App,
}

impl Checkout<'_> {
    fn render(&self) -> Result<String, String> {
        let source = self.with_overrides();
        let has = |field| source.get(field).is_some();
        let kustomization = self.folder.join("kustomization.yaml");
        let is_detected = !has("directory") && kustomization.symlink_metadata().is_ok();
        if has("plugin") {
            self.run("sh", &["-c", PLUGIN_SCRIPT])
        } else if has("helm") {
            self.helm(&source["helm"])
        } else if has("kustomize") || is_detected {
            self.kustomize(&source["kustomize"])
        } else {
            // No other program renders these, so only selection and the cache are on trial.
            self.run(BINARY, &["render", "--all", "--no-cache", self.app.name])
        }
    }

    fn with_overrides(&self) -> Value {
        let mut source = self.app.source.clone();
        for suffix in [String::new(), format!("-{}", self.app.name)] {
            let file = self.folder.join(format!(".argocd-source{suffix}.yaml"));
            if let Ok(content) = fs::read_to_string(file) {
                json_patch::merge(&mut source, &documents(&content)[0]);
            }
        }
        source
    }

    fn helm(&self, options: &Value) -> Result<String, String> {
        let mut args = vec![format!("--name-template={}", self.app.name)];
        for parameter in list(&options["parameters"]) {
            args.push(format!(
                "--set={}={}",
                text(&parameter["name"]),
                text(&parameter["value"])
            ));
        }
        for parameter in list(&options["fileParameters"]) {
            args.push(format!(
                "--set-file={}={}",
                text(&parameter["name"]),
                text(&parameter["path"])
            ));
        }
        for entry in list(&options["valueFiles"]) {
            let files = self.value_files(text(entry));
            if files.is_empty() && options["ignoreMissingValueFiles"] != true {
                return Err(format!("nothing is at {entry}"));
            }
            args.extend(
                files
                    .iter()
                    .map(|file| format!("--values={}", file.display())),
            );
        }
        let mut command = vec!["template", ".", "--namespace", NAMESPACE];
        command.extend(args.iter().map(String::as_str));
        let chart = fs::read_to_string(self.folder.join("Chart.yaml"));
        if chart.is_ok_and(|chart| chart.contains("dependencies")) {
            self.run("helm", &["dependency", "build"])?;
        }
        self.run("helm", &command)
    }

    /// The existing files that one entry of `valueFiles` names.
    fn value_files(&self, entry: &str) -> Vec<PathBuf> {
        let entry = entry.replace("$ARGOCD_APP_NAME", self.app.name);
        let path = match entry.trim_start_matches("$values").strip_prefix('/') {
            Some(from_root) => self.root.join(from_root),
            None => self.folder.join(entry),
        };
        if !path.ends_with("*.yaml") {
            return Vec::from_iter(path.exists().then_some(path));
        }
        let entries = fs::read_dir(path.parent().unwrap()).into_iter().flatten();
        let sorted: BTreeSet<_> = entries.map(|entry| entry.unwrap().path()).collect();
        Vec::from_iter(sorted)
    }

    fn kustomize(&self, options: &Value) -> Result<String, String> {
        if let Some(prefix) = options["namePrefix"].as_str() {
            self.run("kustomize", &["edit", "set", "nameprefix", "--", prefix])?;
        }
        for component in list(&options["components"]) {
            self.run("kustomize", &["edit", "add", "component", text(component)])?;
        }
        let args = ["build", "."].into_iter().chain(BUILD_OPTIONS.split(' '));
        self.run("kustomize", &Vec::from_iter(args))
    }

    fn run(&self, program: &str, args: &[&str]) -> Result<String, String> {
        // Git does not record an empty folder.
        if !fs::read_dir(&self.folder).is_ok_and(|mut files| files.next().is_some()) {
            return Err("the app's path does not exist".to_owned());
        }
        let command = self.sandbox.program(program, args);
        let output = command.current_dir(&self.folder).run();
        match output.code {
            Some(0) => Ok(output.stdout),
            _ => Err(output.stderr),
        }
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
