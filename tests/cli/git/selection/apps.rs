//! Generates apps that between them read files in every way that Argo CD allows.

use serde_json::{Value, json};

use super::layout::{Layout, MARK};
use crate::support::{REPO_URL, config_map};

pub const BUILD_OPTIONS: &str = "--enable-helm --load-restrictor LoadRestrictionsNone";
/// Nothing but running it says what it reads.
pub const PLUGIN_SCRIPT: &str = "cat ../../shared/plugin/*.yaml";
pub const NAMESPACE: &str = "default";

pub struct App {
    pub name: &'static str,
    /// The source that yields manifests.
    pub source: Value,
}

pub fn plugin_definition() -> String {
    let definition = json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "ConfigManagementPlugin",
        "metadata": {"name": "cat"},
        "spec": {"generate": {"command": ["sh", "-c", PLUGIN_SCRIPT]}},
    });
    definition.to_string()
}

pub fn generate(layout: &mut Layout<'_>) -> Vec<App> {
    let mut sources = vec![
        ("helm", helm(layout)),
        ("kustomize", kustomize(layout)),
        ("directory", directory(layout)),
    ];
    if layout.rng.bool() {
        sources.push(("jsonnet", jsonnet(layout)));
    }
    if layout.rng.u8(..4) == 0 {
        sources.push(("plugin", plugin(layout)));
    }
    layout.file("docs/unread.yaml", &manifest("unread"));
    let apps = sources
        .into_iter()
        .map(|(name, source)| App { name, source });
    let apps: Vec<App> = apps.collect();
    for app in &apps {
        let manifest = application(layout, app).to_string();
        layout
            .repo
            .write(&format!("argocd/{}.json", app.name), manifest);
    }
    apps
}

fn application(layout: &mut Layout<'_>, app: &App) -> Value {
    let mut source = app.source.clone();
    source["repoURL"] = json!(REPO_URL);
    let mut manifest = json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": {"name": app.name},
        "spec": {
            "project": "default",
            "destination": {"server": "https://kubernetes.default.svc", "namespace": NAMESPACE},
        },
    });
    match source.to_string().contains("$values") {
        true => {
            manifest["spec"]["sources"] = json!([source, {"repoURL": REPO_URL, "ref": "values"}])
        }
        false => manifest["spec"]["source"] = source,
    }
    // A plugin's app is the only kind that is taken at its word.
    if layout.rng.bool() && app.name != "plugin" {
        manifest["metadata"]["annotations"] =
            json!({"argocd.argoproj.io/manifest-generate-paths": "."});
    }
    manifest
}

fn manifest(name: &str) -> String {
    config_map(name, MARK)
}

/// `last` shows in which order the files were read.
fn values(name: &str) -> String {
    format!("{name}: {MARK}\nlast: {name}\n")
}

/// A chart whose ConfigMap shows all that it can see.
fn chart(layout: &mut Layout<'_>, folder: &str, name: &str, dependency: Option<&str>) {
    let mut metadata =
        json!({"apiVersion": "v2", "name": name, "version": "1.0.0", "appVersion": MARK});
    if let Some(path) = dependency {
        let name = path.rsplit('/').next();
        metadata["dependencies"] =
            json!([{"name": name, "version": "1.0.0", "repository": format!("file://{path}")}]);
    }
    let shown =
        r#"{{ list .Chart.AppVersion .Values (.Files.Get "notes.txt") | toJson | sha256sum }}"#;
    layout.file(&format!("{folder}/Chart.yaml"), &metadata.to_string());
    layout.file(
        &format!("{folder}/templates/map.yaml"),
        &config_map(name, &format!("{MARK} {shown}")),
    );
    layout.optional_file(&format!("{folder}/values.yaml"), &values(name));
    layout.optional_file(&format!("{folder}/notes.txt"), MARK);
    layout.vacancy(
        &format!("{folder}/templates/new.yaml"),
        &manifest(&format!("{name}-new")),
    );
}

fn helm(layout: &mut Layout<'_>) -> Value {
    let has_dependency = layout.maybe();
    chart(
        layout,
        "apps/helm",
        "web",
        has_dependency.then_some("../../charts/middle"),
    );
    if has_dependency {
        chart(layout, "charts/middle", "middle", Some("../bottom"));
        let bottom = layout.folder("charts/bottom");
        chart(layout, &bottom, "bottom", None);
    }
    layout.vacancy("apps/helm/.helmignore", "notes.txt\n");

    let mut options = json!({"valueFiles": value_files(layout)});
    if layout.maybe() {
        options["ignoreMissingValueFiles"] = json!(true);
        push(&mut options["valueFiles"], json!("/envs/optional.yaml"));
        layout.optional_file("envs/optional.yaml", &values("optional"));
    }
    if layout.maybe() {
        options["fileParameters"] = json!([{"name": "banner", "path": "../../envs/banner.txt"}]);
        layout.file("envs/banner.txt", MARK);
    }
    for (file, name) in [
        (".argocd-source.yaml", "any"),
        (".argocd-source-helm.yaml", "own"),
    ] {
        let content = json!({"helm": {"parameters": [{"name": name, "value": MARK}]}});
        layout.optional_file(&format!("apps/helm/{file}"), &content.to_string());
    }
    json!({"path": "apps/helm", "helm": options})
}

fn value_files(layout: &mut Layout<'_>) -> Vec<&'static str> {
    let mut entries = Vec::new();
    for (name, entry, path) in [
        ("inside", "inside.yaml", "apps/helm/inside.yaml"),
        ("relative", "../../envs/relative.yaml", "envs/relative.yaml"),
        ("absolute", "/envs/absolute.yaml", "envs/absolute.yaml"),
        ("ref", "$values/envs/ref.yaml", "envs/ref.yaml"),
        ("named", "/envs/$ARGOCD_APP_NAME.yaml", "envs/helm.yaml"),
        ("glob", "../../envs/parts/*.yaml", "envs/parts/b.yaml"),
    ] {
        if layout.maybe() {
            entries.push(entry);
            layout.file(path, &values(name));
        }
    }
    layout.optional_file("envs/parts/c.yaml", &values("matched"));
    layout.rng.shuffle(&mut entries);
    entries
}

fn kustomize(layout: &mut Layout<'_>) -> Value {
    let deep = layout.folder("shared/deep");
    layout.file(&format!("{deep}/map.yaml"), &manifest("deep"));
    layout.file(
        &format!("{deep}/kustomization.yml"),
        "resources: [map.yaml]\n",
    );
    layout.file("shared/base/map.yaml", &manifest("base"));
    layout.file(
        "shared/base/Kustomization",
        "resources: [map.yaml, ../deep]\n",
    );
    layout.vacancy("shared/base/kustomization.yaml", "resources: [map.yaml]\n");

    let mut kustomization =
        json!({"resources": ["../../shared/base"], "commonAnnotations": {"note": MARK}});
    for (field, item, files) in kustomization_fields() {
        if layout.rng.bool() {
            push(&mut kustomization[field], item);
            for (name, content) in files {
                layout.file(&format!("shared/parts/{name}"), &content);
            }
        }
    }
    if layout.rng.u8(..4) == 0 {
        inflate_chart(layout, &mut kustomization);
    }
    let text = kustomization
        .to_string()
        .replace('@', "../../shared/parts/");
    layout.file("apps/kustomize/kustomization.yaml", &text);
    let prefix = format!("kustomize: {{namePrefix: {MARK}-}}\n");
    layout.optional_file("apps/kustomize/.argocd-source.yaml", &prefix);

    let mut source = json!({"path": "apps/kustomize"});
    if layout.maybe() {
        let folder = layout.folder("shared/added");
        layout.file(&format!("{folder}/kustomization.yaml"), COMPONENT);
        layout.file(&format!("{folder}/map.yaml"), &manifest("added"));
        source["kustomize"] = json!({"components": ["../../shared/added"]});
    }
    source
}

const COMPONENT: &str =
    "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [map.yaml]\n";

/// A field, an item for it in which `@` leads to a folder, and the files that go in that folder.
type Field = (&'static str, Value, Vec<(&'static str, String)>);

fn kustomization_fields() -> Vec<Field> {
    let target = json!({"version": "v1", "kind": "ConfigMap", "name": "base"});
    let patch = |field: &str| {
        let patch = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "base"}, "data": {field: MARK}});
        patch.to_string()
    };
    let builtin = |kind: &str, setting: &str| {
        format!("apiVersion: builtin\nkind: {kind}\nmetadata: {{name: builtin}}\n{setting}\n")
    };
    let operations = format!("- {{op: add, path: /data/operation, value: {MARK}}}\n");
    let replacement = format!(
        "source: {{name: deep, fieldPath: data.value}}\n\
         targets: [{{select: {{name: base}}, fieldPaths: [data.{MARK}], options: {{create: true}}}}]\n"
    );
    let configuration =
        format!("commonAnnotations: [{{path: {MARK}, kind: ConfigMap, create: true}}]\n");
    let mut fields = Vec::new();
    let mut add = |field, item, files: &[(&'static str, &str)]| {
        let files = files
            .iter()
            .map(|(name, content)| (*name, content.to_string()));
        fields.push((field, item, files.collect()));
    };
    add(
        "resources",
        json!("@loose.yaml"),
        &[("loose.yaml", &manifest("loose"))],
    );
    add(
        "components",
        json!("@part"),
        &[
            ("part/kustomization.yaml", COMPONENT),
            ("part/map.yaml", &manifest("part")),
        ],
    );
    add(
        "patches",
        json!({"path": "@patch.yaml"}),
        &[("patch.yaml", &patch("patch"))],
    );
    add(
        "patchesStrategicMerge",
        json!("@merge.yaml"),
        &[("merge.yaml", &patch("merge"))],
    );
    add(
        "patchesJson6902",
        json!({"path": "@operations.yaml", "target": target}),
        &[("operations.yaml", &operations)],
    );
    add(
        "replacements",
        json!({"path": "@replacement.yaml"}),
        &[("replacement.yaml", &replacement)],
    );
    add(
        "configurations",
        json!("@configuration.yaml"),
        &[("configuration.yaml", &configuration)],
    );
    add(
        "configMapGenerator",
        json!({"name": "files", "files": ["text=@file.txt"]}),
        &[("file.txt", MARK)],
    );
    add(
        "configMapGenerator",
        json!({"name": "envs", "envs": ["@a.env"]}),
        &[("a.env", &format!("A={MARK}\n"))],
    );
    let generator = builtin(
        "ConfigMapGenerator",
        "files: [../../shared/parts/generated.txt]",
    );
    add(
        "generators",
        json!("@generator.yaml"),
        &[("generator.yaml", &generator), ("generated.txt", MARK)],
    );
    let transformer = builtin("PatchTransformer", "path: ../../shared/parts/late.yaml");
    add(
        "transformers",
        json!("@transformer.yaml"),
        &[
            ("transformer.yaml", &transformer),
            ("late.yaml", &patch("late")),
        ],
    );
    fields
}

fn inflate_chart(layout: &mut Layout<'_>, kustomization: &mut Value) {
    chart(layout, "charts/inflated", "inflated", None);
    layout.file("shared/parts/values.yaml", &values("first"));
    layout.file("shared/parts/more-values.yaml", &values("more"));
    kustomization["helmGlobals"] = json!({"chartHome": "../../charts"});
    kustomization["helmCharts"] = json!([{
        "name": "inflated",
        "releaseName": "inflated",
        "valuesFile": "@values.yaml",
        "additionalValuesFiles": ["@more-values.yaml"],
    }]);
}

fn directory(layout: &mut Layout<'_>) -> Value {
    layout.file("apps/directory/top.yaml", &manifest("top"));
    for name in ["other", "skipped", "nested/inner", "nested/skipped"] {
        let content = manifest(&name.replace('/', "-"));
        layout.optional_file(&format!("apps/directory/{name}.yml"), &content);
    }
    let mut source = json!({"path": "apps/directory"});
    for (option, value) in [
        ("recurse", json!(true)),
        ("include", json!("{top.yaml,nested/*,skipped.yml}")),
        ("exclude", json!("*skipped*")),
    ] {
        if layout.rng.bool() {
            source["directory"][option] = value;
        }
    }
    layout.vacancy(
        "apps/directory/kustomization.yaml",
        "resources: [top.yaml]\nnamePrefix: k-\n",
    );
    source
}

fn jsonnet(layout: &mut Layout<'_>) -> Value {
    let main = format!(
        "{{apiVersion: 'v1', kind: 'ConfigMap', metadata: {{name: 'jsonnet'}}, data: {{
            own: '{MARK}',
            near: import '../../shared/jsonnet/near.libsonnet',
            library: import 'library.libsonnet',
        }}}}"
    );
    let text = |name: &str| format!("'{name} {MARK}'");
    layout.repo.write("apps/jsonnet/main.jsonnet", main);
    layout.files.push("apps/jsonnet/main.jsonnet".to_owned());
    layout.file(
        "shared/jsonnet/near.libsonnet",
        &format!("{} + importstr 'text.txt'", text("near")),
    );
    layout.file("libs/first/text.txt", MARK);
    layout.file("libs/first/library.libsonnet", &text("first"));
    // Either of these hides the one above.
    layout.optional_file("libs/second/library.libsonnet", &text("second"));
    layout.vacancy("apps/jsonnet/library.libsonnet", &text("beside"));
    json!({"path": "apps/jsonnet", "directory": {"jsonnet": {"libs": ["libs/first", "libs/second"]}}})
}

fn plugin(layout: &mut Layout<'_>) -> Value {
    layout
        .repo
        .write("apps/plugin/README.md", "Rendered by a plugin\n");
    layout.file("shared/plugin/a.yaml", &manifest("a"));
    layout.optional_file("shared/plugin/b.yaml", &manifest("b"));
    json!({"path": "apps/plugin", "plugin": {"name": "cat"}})
}

/// Appends to a list that may not exist yet.
fn push(list: &mut Value, item: Value) {
    match list.as_array_mut() {
        Some(items) => items.push(item),
        None => *list = json!([item]),
    }
}
