//! ApplicationSets, from their generators down to the resources of their apps.

mod clusters;
mod generate;
mod gitea;
mod github;
mod gitlab;
mod plugin;
mod preview;
mod tokens;

use serde_json::Value;

use crate::support::{ArgoCd, Output, REPO_URL, Sandbox};

/// The set `fleet`, whose apps deploy `path`. `$REPO` is the sandbox's repository.
///
/// More fields of its spec can be appended, indented by two spaces.
fn set(generator: &str, name: &str, path: &str) -> String {
    let set = format!(
        "---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {{name: fleet}}
spec:
  goTemplate: true
  generators: [{{{generator}}}]
  template:
    metadata: {{name: '{name}'}}
    spec:
      project: default
      destination: {{server: 'https://kubernetes.default.svc', namespace: default}}
      source: {{repoURL: $REPO, targetRevision: HEAD, path: '{path}'}}
"
    );
    set.replace("$REPO", &format!("'{REPO_URL}'"))
}

/// A sandbox with a first commit, and an Argo CD.
fn with_cluster() -> (Sandbox, ArgoCd) {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    sandbox.repo.write("README.md", "").commit();
    (sandbox, argocd)
}

fn store_secret(argocd: &ArgoCd, name: &str, token: &str) {
    argocd.store(&format!(
        "{{apiVersion: v1, kind: Secret, metadata: {{name: {name}}}, stringData: {{token: '{token}'}}}}"
    ));
}

/// Runs `generate` on a set whose apps' names show the parameters of interest.
fn generate(sandbox: &Sandbox, generator: &str, name: &str, args: &[&str]) -> Output {
    let file = sandbox.write("set.yaml", set(generator, name, "web"));
    sandbox.run(&[&["generate", &file, "-o", "json"], args].concat())
}

/// The names of the apps that a successful `generate -o json` printed.
#[track_caller]
fn names(output: &Output) -> Vec<String> {
    let list: Value = serde_json::from_str(&output.assert_code(0).stdout).unwrap();
    let name = |app: &Value| app["metadata"]["name"].as_str().unwrap().to_owned();
    list["items"].as_array().unwrap().iter().map(name).collect()
}
