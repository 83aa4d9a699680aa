//! ApplicationSets that generate 5,000 apps, of which an edit changes one.

use serde_json::{Value, json};

use crate::Options;
use crate::fleet::{add_chart, application};
use crate::rig::{Files, Rig};
use crate::support::REPO_URL;
use crate::table::Row;

const APPS: usize = 5000;
const SET_FILE: &str = "argocd/tenants.yaml";

pub fn expand(options: &Options) -> Vec<Row> {
    let tenants =
        (0..APPS).map(|n| json!({"name": format!("Tenant-{n}"), "version": format!("1.{n}.0")}));

    let list = json!({"list": {"elements": Vec::from_iter(tenants.clone())}});
    let from_list = Rig::new(options, &with_set(Files::new(), list));
    from_list.commit_edit(SET_FILE, "1.7.0", "2.0.0");

    let files = tenants
        .enumerate()
        .map(|(n, tenant)| (format!("tenants/{n}/config.json"), tenant.to_string()));
    let git = json!({"git": {"repoURL": REPO_URL, "revision": "HEAD", "files": [{"path": "tenants/*/config.json"}]}});
    let from_files = Rig::new(options, &with_set(files.collect(), git));
    from_files.commit_edit("tenants/7/config.json", "1.7.0", "2.0.0");

    vec![
        row("A set of 5,000 apps from a list, empty cache", &from_list),
        row("A set of 5,000 apps from files, empty cache", &from_files),
    ]
}

fn row(run: &str, rig: &Rig) -> Row {
    // The set changes, and one app.
    let (cold, _) = rig.cold_and_warm(&["--no-cluster"], 2);
    Row::new(run, cold)
        .within(1.0)
        .within_memory()
        .starting_at_most(0)
}

fn with_set(mut files: Files, generator: Value) -> Files {
    let parameter = json!({"name": "image", "value": "web:{{ .version }}"});
    let source = json!({"path": "charts/shared", "helm": {"parameters": [parameter]}});
    let app = application(
        "{{ .name | lower }}",
        "{{ .name | lower | trunc 63 }}",
        source,
    );
    let set = json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "ApplicationSet",
        "metadata": {"name": "tenants"},
        "spec": {
            "goTemplate": true,
            "generators": [generator],
            "template": {"metadata": app["metadata"], "spec": app["spec"]},
        },
    });
    files.insert(SET_FILE.to_owned(), serde_yaml::to_string(&set).unwrap());
    add_chart(&mut files, "shared");
    files
}
