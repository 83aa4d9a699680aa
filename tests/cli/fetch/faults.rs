//! Servers that fail, and specs that try to reach this machine.

use super::published::REPOSITORY;
use super::*;
use crate::support::{Reply, Repo, Stub, config_map};

/// Previews a change that adds the app `web`, with no cluster.
fn preview_new_app(sandbox: &Sandbox, source: Value) -> Report {
    sandbox
        .repo
        .write("root.yaml", application("root", "apps"))
        .write("apps/README", "");
    sandbox.repo.git(&["add", "root.yaml", "apps/README"]);
    sandbox
        .repo
        .git(&["commit", "--allow-empty", "--message=Root"]);
    write_app(sandbox, source);
    sandbox.report(&["--no-cluster", "--apps=root.yaml"])
}

#[test]
fn a_server_that_never_answers_is_an_error() {
    let (sandbox, silent) = (Sandbox::new(), Stub::start(|_| Reply::never()));
    sandbox.set_env("ARGOCD_EXEC_TIMEOUT", "2s");
    for source in [
        chart(&silent.url, "1.0.0"),
        folder(&silent.url, "deploy", "main"),
    ] {
        assert_fails(&preview_new_app(&sandbox, source), &["timed out"]);
    }
}

#[test]
fn a_failing_server_is_an_error_that_names_it() {
    let (sandbox, failing) = (Sandbox::new(), Stub::start(|_| Reply::new(503, "")));
    let report = preview_new_app(&sandbox, chart(&failing.url, "1.0.0"));
    assert_fails(
        &report,
        &["chart web 1.0.0", &failing.url, "503 Service Unavailable"],
    );
}

#[test]
fn a_spec_cannot_read_a_local_repository_or_run_a_program() {
    let sandbox = Sandbox::new();
    let private = Repo::init(sandbox.path("private"));
    private
        .write("deploy/web.yaml", config_map("web", "private"))
        .commit();
    let program = sandbox.script(
        "program",
        &format!("touch '{}'", sandbox.path("ran").display()),
    );
    let path = private.root().display();
    for url in [
        format!("{path}"),
        format!("file://{path}"),
        format!("ext::{program}"),
        format!("--upload-pack={program}"),
        format!("ssh://-oProxyCommand={program}/repo"),
    ] {
        let report = preview_new_app(&sandbox, folder(&url, "deploy", "main"));
        assert_fails(&report, &["not a URL that may be fetched"]);
    }
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn a_revision_is_never_an_option() {
    let (sandbox, argocd) = with_cluster();
    let url = &REPOSITORY.https_url;
    store_login(&argocd, "app", url, &[]);
    sandbox.repo.write("apps/README", "").commit();
    write_app(&sandbox, folder(url, "deploy", "--upload-pack=program"));
    assert_fails(
        &sandbox.report(&[]),
        &["no branch or tag \"--upload-pack=program\""],
    );
}

#[test]
fn a_submodule_gets_no_credential_on_another_host_and_no_local_path() {
    let (gitea, (sandbox, argocd)) = (Gitea::shared(), with_cluster());
    let other = Stub::start(|_| Reply::new(401, "").header("WWW-Authenticate", "Basic realm=x"));
    let repo = Repo::init(sandbox.path("parent"));
    Repo::init(sandbox.path("parent/vendor")).commit();
    let local_url = sandbox.path("parent/vendor").display().to_string();
    for (tag, url) in [("remote", &other.url), ("local", &local_url)] {
        repo.write(
            ".gitmodules",
            format!("[submodule \"vendor\"]\npath = vendor\nurl = {url}\n"),
        );
        repo.commit().git(&["tag", tag]);
    }
    let owner = gitea.new_organisation();
    gitea.publish_repository(&owner, "parent", &repo);
    let url = gitea.https_url(&owner, "parent");
    store_login(&argocd, "parent", &url, &[]);
    sandbox.repo.write("apps/README", "").commit();

    write_app(&sandbox, folder(&url, ".", "remote"));
    assert_fails(
        &sandbox.report(&[]),
        &["submodule vendor", "no credential was sent"],
    );
    let requests = other.requests();
    assert!(!requests.is_empty());
    assert!(
        requests
            .iter()
            .all(|request| !request.headers.contains_key("authorization"))
    );

    write_app(&sandbox, folder(&url, ".", "local"));
    assert_fails(
        &sandbox.report(&[]),
        &["submodule vendor", "not a URL that may be fetched"],
    );
}
