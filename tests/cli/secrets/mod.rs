//! Encrypted files, stand-ins for plugins, and masking.

pub mod leaks;
mod sops;
mod stand_ins;

use crate::support::{Report, Sandbox, application, scenarios};

scenarios! {
    embedded_flow_secret,
    helm_secrets_without_keys,
    ksops_without_keys,
    password_in_flow_key,
    secret_value_in_child_spec,
    wrapper_plugin,
}

/// Adds an app on the folder of its own name. `options` are further fields of its source.
fn add_app(sandbox: &Sandbox, name: &str, options: &str) {
    let app = format!("{}    {options}\n", application(name, name));
    sandbox.repo.write(&format!("apps/{name}.yaml"), app);
}

fn add_chart(sandbox: &Sandbox, folder: &str, template: &str) {
    let metadata = "{apiVersion: v2, name: chart, version: 1.0.0}";
    let repo = &sandbox.repo;
    repo.write(&format!("{folder}/Chart.yaml"), metadata)
        .write(&format!("{folder}/templates/all.yaml"), template);
}

#[track_caller]
fn preview(sandbox: &Sandbox, args: &[&str]) -> Report {
    sandbox.command(args).args(["--no-cluster"]).report()
}

/// The JSON pointers of all changed fields, sorted.
fn pointers(report: &Report) -> Vec<&str> {
    let mut pointers = Vec::from_iter(report.fields().filter_map(|it| it["pointer"].as_str()));
    pointers.sort_unstable();
    pointers
}
