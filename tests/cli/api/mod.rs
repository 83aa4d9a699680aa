//! The two ways in without a kubeconfig: Argo CD's own API, and an export.
//!
//! `recorded/*.jsonl` are the replies of a real Argo CD v3.5.1 that had synced
//! `recorded/repository.yaml`, as `[path, status, body]`, less histories and token records. Its
//! project `shop` inherits a ban on ResourceQuotas, and its cluster `edge` has `env: prod`.
//! `readonly` has `role:readonly`, `project` has `applications, get, shop/*`, and `nobody` has no
//! right. `drifted` follows edits to web's Secret and ConfigMap.

mod export;
mod live;
mod login;
mod preview;

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::stub::Request;
use crate::support::{Reply, Sandbox, Stub};

const READONLY: &str = include_str!("recorded/readonly.jsonl");
const PROJECT: &str = include_str!("recorded/project.jsonl");
const TOKEN: &str = "token-of-the-test";

/// Later recordings replace the replies of earlier ones.
fn replay(recordings: &[&str]) -> impl Fn(&Request) -> Reply + use<> {
    let lines = recordings.iter().flat_map(|it| it.lines());
    let replies = lines.map(|it| serde_json::from_str::<(String, u16, Value)>(it).unwrap());
    let replies = BTreeMap::from_iter(replies.map(|(path, status, body)| (path, (status, body))));
    move |request| match replies.get(request.path.trim_start_matches("/root")) {
        Some((status, body)) => Reply::json(*status, body),
        None => Reply::new(404, "Not Found"),
    }
}

/// The synced repository, on a branch with no change yet.
fn checkout() -> Sandbox {
    let sandbox = Sandbox::new();
    let files = serde_yaml::from_str(include_str!("recorded/repository.yaml"));
    let files: BTreeMap<String, String> = files.unwrap();
    for (path, text) in files {
        sandbox.repo.write(&path, text);
    }
    sandbox.repo.commit().branch("change");
    sandbox.set_env("ARGOCD_DIFF_REPO_URL", "git://127.0.0.1/gitops.git");
    sandbox
}

/// The same, with a login in variables and no kubeconfig.
fn logged_in(recordings: &[&str]) -> (Sandbox, Stub) {
    let (sandbox, server) = (checkout(), Stub::start(replay(recordings)));
    sandbox.set_env("ARGOCD_SERVER", address(&server));
    sandbox.set_env("ARGOCD_OPTS", "--plaintext");
    sandbox.set_env("ARGOCD_AUTH_TOKEN", TOKEN);
    (sandbox, server)
}

fn address(server: &Stub) -> &str {
    server.url.split_once("://").unwrap().1
}

#[track_caller]
fn edit(sandbox: &Sandbox, path: &str, from: &str, to: &str) {
    let text = sandbox.read(&format!("repo/{path}"));
    assert!(text.contains(from), "{path} lacks {from}");
    sandbox.repo.write(path, text.replace(from, to));
}
