//! `--repo-creds local`: logins made with the user's own tools, and no Secret.

use serde_json::json;

use super::published::{ARTIFACT, CHARTS, REPOSITORY, login_flags};
use super::*;

const VERSIONS: [&str; 2] = ["1.0.0", "1.1.0"];
const TAGS: [&str; 2] = ["v1.0.0", "v1.1.0"];

/// The login works in local mode, and no other mode finds it.
#[track_caller]
fn assert_only_local_mode_works(sandbox: &Sandbox) {
    assert_bumped(&sandbox.report(&["--repo-creds=local"]));
    for mode in ["--repo-creds=cluster", "--repo-creds=none"] {
        assert_fails(
            &sandbox.report(&[mode]),
            &["no credential was sent", "--repo-creds local"],
        );
    }
}

fn helm_login(sandbox: &Sandbox, args: &[&str]) {
    let login = sandbox
        .program("helm", args)
        .args(login_flags(Gitea::shared()));
    login.run().assert_code(0);
}

#[test]
fn helm_repo_add() {
    let (sandbox, argocd) = with_cluster();
    bump_source(&sandbox, VERSIONS, |version| {
        chart(&CHARTS.helm_url, version)
    });
    assert_fails(
        &sandbox.report(&["--repo-creds=local"]),
        &["401", "helm repo add"],
    );
    helm_login(
        &sandbox,
        &["repo", "add", "private", &format!("{}/", CHARTS.helm_url)],
    );
    assert_only_local_mode_works(&sandbox);

    // Helm's own `caFile` is enough.
    argocd.store_config_map("argocd-tls-certs-cm", &[]);
    assert_bumped(&sandbox.report(&["--repo-creds=local", "--no-cache"]));
}

#[test]
fn helm_registry_login() {
    let (sandbox, _argocd) = with_cluster();
    helm_login(&sandbox, &["registry", "login", &Gitea::shared().host]);
    bump_source(&sandbox, VERSIONS, |version| {
        chart(&CHARTS.registry, version)
    });
    assert_only_local_mode_works(&sandbox);
}

#[test]
fn a_docker_credential_helper() {
    let (sandbox, _argocd) = with_cluster();
    let config = json!({"credHelpers": {&Gitea::shared().host: "vault"}});
    sandbox.write("home/.docker/config.json", config.to_string());
    let login = json!({"Username": USER, "Secret": PASSWORD});
    sandbox.script(
        "docker-credential-vault",
        &format!("cat >/dev/null; echo '{login}'"),
    );
    bump_source(&sandbox, VERSIONS, |version| {
        folder(&ARTIFACT.url, "deploy", version)
    });
    assert_only_local_mode_works(&sandbox);
}

#[test]
fn gits_credential_helper() {
    let (sandbox, _argocd) = with_cluster();
    sandbox.write("home/.gitconfig", "[credential]\nhelper = store\n");
    sandbox.write(
        "home/.git-credentials",
        format!("https://{USER}:{PASSWORD}@{}\n", Gitea::shared().host),
    );
    bump_source(&sandbox, TAGS, |tag| {
        folder(&REPOSITORY.https_url, "deploy", tag)
    });
    assert_only_local_mode_works(&sandbox);
}

#[test]
fn the_users_ssh_command() {
    let (sandbox, _argocd) = with_cluster();
    let key = sandbox.write("key", &Gitea::shared().ssh_key);
    sandbox
        .program("chmod", &["600", &key])
        .run()
        .assert_code(0);
    let known_hosts = sandbox.write("known_hosts", &Gitea::shared().known_host);
    let command = format!("ssh -F /dev/null -i {key} -o UserKnownHostsFile={known_hosts}");
    sandbox.set_env("GIT_SSH_COMMAND", command);
    bump_source(&sandbox, TAGS, |tag| {
        folder(&REPOSITORY.ssh_url, "deploy", tag)
    });
    assert_only_local_mode_works(&sandbox);
}

#[test]
fn several_sources_of_credentials_are_tried_in_order() {
    let (sandbox, argocd) = with_cluster();
    store_login(&argocd, "app", &REPOSITORY.https_url, &[]);
    write_app(&sandbox, chart(&CHARTS.helm_url, "1.0.0"));
    sandbox.repo.commit();
    write_app(&sandbox, folder(&REPOSITORY.https_url, "deploy", "main"));
    helm_login(&sandbox, &["repo", "add", "private", &CHARTS.helm_url]);
    for order in ["--repo-creds=cluster,local", "--repo-creds=local,cluster"] {
        assert_bumped(&sandbox.report(&[order]));
    }

    write_app(&sandbox, chart(&CHARTS.registry, "1.1.0"));
    let both = ["no Secret of Argo CD's has one", "with your own logins"];
    assert_fails(&sandbox.report(&["--repo-creds=cluster,local"]), &both);
}
