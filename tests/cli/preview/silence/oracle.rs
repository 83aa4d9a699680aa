//! Renders everything below the root with the plain tools, and selects nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::Sandbox;

pub struct Render {
    pub parent: Option<String>,
    /// `None` if it fails.
    pub objects: Option<BTreeSet<String>>,
}

/// Each app and set by its name.
pub fn render_all(sandbox: &Sandbox) -> BTreeMap<String, Render> {
    let mut renders = BTreeMap::new();
    let mut pending = vec![(
        parse(&sandbox.read("repo/boot/root.yaml"))
            .unwrap()
            .remove(0),
        None,
    )];
    while let Some((app, parent)) = pending.pop() {
        let name = text(&app["metadata"]["name"]).to_owned();
        if renders.contains_key(&name) {
            continue;
        }
        let objects = match text(&app["kind"]) {
            "ApplicationSet" => Some(generate(sandbox, &app)),
            _ => render(sandbox, &app["spec"]["source"]),
        };
        let children = objects
            .iter()
            .flatten()
            .filter(|it| text(&it["kind"]).starts_with("Application"));
        pending.extend(children.map(|child| (child.clone(), Some(name.clone()))));
        let objects = objects.map(|all| all.iter().map(gist).collect());
        renders.insert(name, Render { parent, objects });
    }
    renders
}

/// What tells the generated objects apart, without what Argo CD fills in.
pub fn gist(object: &Value) -> String {
    json!([
        object["kind"],
        object["metadata"]["name"],
        object["data"],
        object["spec"]["source"]["path"]
    ])
    .to_string()
}

fn generate(sandbox: &Sandbox, set: &Value) -> Vec<Value> {
    let pattern = text(&set["spec"]["generators"][0]["git"]["directories"][0]["path"]);
    let folder = pattern.trim_end_matches("/*");
    let members = names_in(sandbox, folder)
        .into_iter()
        .map(|name| (format!("{folder}/{name}"), name));
    let app = |(path, name): (String, String)| json!({"kind": "Application", "metadata": {"name": name}, "spec": {"source": {"path": path}}});
    members
        .filter(|(path, _)| !names_in(sandbox, path).is_empty())
        .map(app)
        .collect()
}

fn render(sandbox: &Sandbox, source: &Value) -> Option<Vec<Value>> {
    let folder = text(&source["path"]);
    let names = names_in(sandbox, folder);
    let run = |program, args: &[&str]| {
        let output = sandbox.program(program, args).run();
        parse(Some(&output.stdout).filter(|_| output.code == Some(0))?)
    };
    if names.is_empty() {
        None
    } else if let Some(values) = source["helm"]["valueFiles"][0].as_str() {
        run("helm", &["template", folder, "--values", &values[1..]])
    } else if names.contains("Chart.yaml") {
        run("helm", &["template", folder])
    } else if names.contains("kustomization.yaml") {
        run("kustomize", &["build", folder])
    } else {
        let files = names.iter().filter(|name| name.ends_with(".yaml"));
        let objects = files.map(|name| parse(&sandbox.read(&format!("repo/{folder}/{name}"))));
        Some(objects.collect::<Option<Vec<_>>>()?.concat())
    }
}

fn names_in(sandbox: &Sandbox, folder: &str) -> BTreeSet<String> {
    let entries = fs::read_dir(sandbox.repo.root().join(folder))
        .into_iter()
        .flatten();
    entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect()
}

fn parse(yaml: &str) -> Option<Vec<Value>> {
    let documents = serde_yaml::Deserializer::from_str(yaml).map(|it| Value::deserialize(it).ok());
    let objects = documents.collect::<Option<Vec<_>>>()?;
    Some(objects.into_iter().filter(|it| !it.is_null()).collect())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
