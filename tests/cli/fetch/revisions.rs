//! Charts and artifacts are what helm and Argo CD would get now, whatever the cache holds.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use data_encoding::HEXLOWER;
use reqwest::Method;
use sha2::{Digest, Sha256};

use super::published::{ARTIFACT, login_flags, package_chart};
use super::*;
use crate::support::{Reply, Repo, Stub, assert_lacks, config_map};

/// Adds the app `web`, and gives the one value that it renders.
#[track_caller]
fn rendered(sandbox: &Sandbox, source: Value) -> (&'static str, String) {
    write_app(sandbox, source);
    let report = sandbox.report(&[]);
    let added = report.resource("ConfigMap/web").to_string();
    let value = ["first", "second", "1.1.0"]
        .into_iter()
        .find(|it| added.contains(it));
    (value.unwrap_or_default(), report.warnings())
}

/// Packages version 1.0.0 of the chart `web`, with this colour.
fn package(sandbox: &Sandbox, colour: &str) -> String {
    let package = package_chart(sandbox, "1.0.0");
    sandbox.write("web/values.yaml", format!("colour: {colour}"));
    helm(sandbox, &["package", "../web", "--destination=../site"]);
    helm(sandbox, &["repo", "index", "../site"]);
    package
}

#[track_caller]
fn helm(sandbox: &Sandbox, args: &[&str]) {
    sandbox.program("helm", args).run().assert_code(0);
}

fn with_root() -> (Sandbox, ArgoCd) {
    let (sandbox, argocd) = with_cluster();
    sandbox.repo.write("apps/README", "").commit();
    (sandbox, argocd)
}

#[test]
fn a_chart_that_was_pushed_again_is_fetched_again_and_the_cache_stands_in_for_a_dead_server() {
    let (sandbox, _argocd) = with_root();
    let (site, is_down) = (sandbox.path("site"), Arc::new(AtomicBool::new(false)));
    let stop = Arc::clone(&is_down);
    // As GitHub does for a release's assets, it describes the file unless bytes are asked for.
    let server = Stub::start(move |request| {
        let accept = request.headers.get("accept");
        let wants_bytes = accept.is_some_and(|it| it.contains("application/octet-stream"));
        match request.path.ends_with(".tgz") && !wants_bytes {
            _ if is_down.load(Ordering::Relaxed) => {
                Reply::new(503, "").header("Retry-After", "999")
            }
            true => Reply::json(200, &json!({"name": "web"})),
            false => Reply::new(200, std::fs::read(site.join(&request.path[1..])).unwrap()),
        }
    });
    let preview = || rendered(&sandbox, chart(&server.url, "1.0.0"));
    for colour in ["first", "second"] {
        package(&sandbox, colour);
        helm(&sandbox, &["show", "values", "web", "--repo", &server.url]);
        assert_eq!(preview().0, colour);
    }
    stop.store(true, Ordering::Relaxed);
    let (value, warnings) = preview();
    assert_eq!(value, "second");
    assert_contains(&warnings, "its charts come from the cache");
}

#[test]
fn a_registrys_chart_follows_its_tag_and_is_never_latest() {
    let (gitea, (sandbox, argocd)) = (Gitea::shared(), with_root());
    let registry = format!("{}/{}", gitea.host, gitea.new_organisation());
    store_login(&argocd, "charts", &registry, &[("enableOCI", "true")]);
    let as_user = |tool, args: &[&str]| sandbox.program(tool, args).args(login_flags(gitea)).run();
    let url = format!("oci://{registry}");
    for colour in ["first", "second"] {
        as_user("helm", &["push", &package(&sandbox, colour), &url]).assert_code(0);
        assert_eq!(rendered(&sandbox, chart(&registry, "1.0.0")).0, colour);
    }

    as_user("oras", &["tag", &format!("{registry}/web:1.0.0"), "latest"]).assert_code(0);
    let pulled = as_user("helm", &["pull", &format!("{url}/web"), "--version=latest"]);
    assert_contains(&pulled.assert_code(1).stderr, "improper constraint");
    write_app(&sandbox, chart(&registry, "latest"));
    assert_fails(&sandbox.report(&[]), &["neither a version"]);
}

#[test]
fn an_artifacts_digest_beats_the_tag_before_it() {
    let (sandbox, argocd) = with_root();
    store_login(&argocd, "artifact", &ARTIFACT.url, &[("type", "oci")]);
    let revision = format!("1.0.0@{}", ARTIFACT.digests[1]);
    let source = folder(&ARTIFACT.url, "deploy", &revision);
    assert_eq!(rendered(&sandbox, source).0, "1.1.0");
}

#[test]
fn lfs_content_is_read_only_if_the_repository_enables_it() {
    let (gitea, (sandbox, argocd)) = (Gitea::shared(), with_root());
    let content = config_map("web", "first");
    let (oid, size) = (HEXLOWER.encode(&Sha256::digest(&content)), content.len());
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {size}\n");
    let (owner, repo) = (gitea.new_organisation(), Repo::init(sandbox.path("large")));
    repo.write(".gitattributes", "*.yaml filter=lfs\n")
        .write("web.yaml", pointer)
        .commit();
    gitea.publish_repository(&owner, "large", &repo);
    let path = format!("/{owner}/large.git/info/lfs/objects/{oid}/{size}");
    let upload = gitea.request(Method::PUT, &path).body(content).send();
    upload.unwrap().error_for_status().unwrap();

    let url = gitea.https_url(&owner, "large");
    store_login(&argocd, "large", &url, &[("enableLfs", "true")]);
    assert_eq!(rendered(&sandbox, folder(&url, ".", "main")).0, "first");
    store_login(&argocd, "large", &url, &[("enableLfs", "false")]);
    assert_lacks(&sandbox.report(&[]).changes().join("\n"), "ConfigMap");

    // Over SSH the content is not downloaded, and a second run says so as the first does.
    let url = gitea.ssh_url(&owner, "large");
    let fields = [
        ("url", url.as_str()),
        ("enableLfs", "true"),
        ("sshPrivateKey", &gitea.ssh_key),
    ];
    argocd.store_secret("repository", "over-ssh", &fields);
    write_app(&sandbox, folder(&url, ".", "main"));
    for _ in 0..2 {
        let warning = "large.git: web.yaml was read as a Git LFS pointer";
        assert_contains(&sandbox.report(&[]).warnings(), warning);
    }
}
