//! A version bump of each kind of private source.

use std::fs;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use super::published::{ARTIFACT, CHARTS, REPOSITORY, login_flags};
use super::*;
use crate::support::{Reply, Stub, assert_lacks, config_map, tools};

const VERSIONS: [&str; 2] = ["1.0.0", "1.1.0"];
const TAGS: [&str; 2] = ["v1.0.0", "v1.1.0"];
const HELM: [(&str, &str); 2] = [("type", "helm"), ("name", "private")];
const REGISTRY: [(&str, &str); 3] = [
    ("type", "helm"),
    ("name", "registry"),
    ("enableOCI", "true"),
];

/// Previews on the cluster's credentials, checks that none of them leaks, and then checks that
/// the warm cache is of no use without them.
#[track_caller]
fn preview_privately(sandbox: &Sandbox, args: &[&str]) -> Report {
    let arguments = sandbox.write("arguments", "");
    for tool in ["git", "ssh", "helm", "kustomize"] {
        let real = tools::path(tool);
        sandbox.script(
            tool,
            &format!(
                "echo \"$*\" >>'{arguments}'; exec '{}' \"$@\"",
                real.display()
            ),
        );
    }
    let report = sandbox.command(args).args(["-vv"]).report();
    let traces = [
        report.output.text(),
        sandbox.read("arguments"),
        text_below(&sandbox.path("cache")),
    ];
    let key = Gitea::shared().ssh_key.lines().nth(3).unwrap();
    for secret in [
        PASSWORD,
        &STANDARD.encode(format!("{USER}:{PASSWORD}")),
        key,
    ] {
        assert!(
            !traces.iter().any(|text| text.contains(secret)),
            "{secret} leaked"
        );
    }
    assert_eq!(fs::read_dir(sandbox.path("tmp")).unwrap().count(), 0);
    assert_eq!(fs::read_dir(sandbox.path("home")).unwrap().count(), 0);

    let anonymous = sandbox.command(args).args(["--repo-creds=none"]).report();
    assert_fails(
        &anonymous,
        &["no credential was sent", "--repo-creds cluster"],
    );
    assert_lacks(&anonymous.changes().join("\n"), "ConfigMap");
    report
}

fn text_below(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .map(|entry| text_below(&entry.unwrap().path()))
            .collect(),
        Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned(),
    }
}

fn write_umbrella(sandbox: &Sandbox, repository: &str, version: &str) {
    let dependency =
        json!({"name": "web", "alias": "site", "repository": repository, "version": version});
    let chart = json!({"apiVersion": "v2", "name": "umbrella", "version": "1.0.0", "dependencies": [dependency]});
    sandbox.repo.write("umbrella/Chart.yaml", chart.to_string());
    write_app(sandbox, local("umbrella"));
}

#[test]
fn a_chart_from_a_helm_repository() {
    let (sandbox, argocd) = with_cluster();
    store_login(&argocd, "charts", &CHARTS.helm_url, &HELM);
    bump_source(&sandbox, VERSIONS, |version| {
        chart(&CHARTS.helm_url, version)
    });
    assert_bumped(&preview_privately(&sandbox, &[]));

    write_app(&sandbox, chart(&CHARTS.helm_url, "HEAD"));
    assert_fails(&sandbox.report(&[]), &["\"HEAD\" is neither a version"]);
}

#[test]
fn a_chart_from_a_registry() {
    let (sandbox, argocd) = with_cluster();
    store_login(&argocd, "charts", &CHARTS.registry, &REGISTRY);
    bump_source(&sandbox, ["1.0.0", "^1.0"], |version| {
        chart(&CHARTS.registry, version)
    });
    assert_bumped(&preview_privately(&sandbox, &[]));
}

#[test]
fn a_chart_as_an_artifact() {
    let (sandbox, argocd) = with_cluster();
    let url = format!("oci://{}/web", CHARTS.registry);
    store_login(&argocd, "charts", &url, &[("type", "oci")]);
    bump_source(&sandbox, VERSIONS, |version| folder(&url, ".", version));
    assert_bumped(&preview_privately(&sandbox, &[]));
}

#[test]
fn an_artifact_by_digest_and_by_constraint() {
    let (sandbox, argocd) = with_cluster();
    store_login(&argocd, "artifact", &ARTIFACT.url, &[("type", "oci")]);
    let revisions = [ARTIFACT.digests[0].as_str(), "1.x"];
    bump_source(&sandbox, revisions, |revision| {
        folder(&ARTIFACT.url, "deploy", revision)
    });
    assert_bumped(&preview_privately(&sandbox, &[]));
}

#[test]
fn a_repository_over_https_at_every_kind_of_revision() {
    let (sandbox, argocd) = with_cluster();
    let url = &REPOSITORY.https_url;
    store_login(&argocd, "app", url, &[]);
    bump_source(&sandbox, TAGS, |tag| folder(url, "deploy", tag));
    assert_bumped(&preview_privately(&sandbox, &[]));

    let commit = &REPOSITORY.commits[1];
    for revision in ["main", "HEAD", "1.x", commit, &commit[..8]] {
        write_app(&sandbox, folder(url, "deploy", revision));
        assert_bumped(&sandbox.report(&[]));
    }
    write_app(&sandbox, folder(url, "deploy", &"1".repeat(40)));
    assert_fails(&sandbox.report(&[]), &["has no commit 1111"]);
}

#[test]
fn a_submodule_of_a_repository_over_ssh() {
    let (sandbox, argocd) = with_cluster();
    let url = &REPOSITORY.ssh_url;
    let fields = [
        ("url", url.as_str()),
        ("sshPrivateKey", &Gitea::shared().ssh_key),
    ];
    argocd.store_secret("repository", "app", &fields);
    bump_source(&sandbox, TAGS, |tag| folder(url, "vendor", tag));
    assert_change(&preview_privately(&sandbox, &[]), "vendored", VERSIONS);
}

#[test]
fn a_dependency_from_a_helm_repository_by_its_alias() {
    let (sandbox, argocd) = with_cluster();
    store_login(&argocd, "charts", &CHARTS.helm_url, &HELM);
    bump(&sandbox, ["~1.0.0", "~1.1.0"], |version| {
        write_umbrella(&sandbox, "@private", version)
    });
    assert_bumped(&sandbox.report(&[]));
    assert_fails(
        &sandbox.report(&["--repo-creds=none"]),
        &["no Helm repository is named \"private\""],
    );
}

#[test]
fn a_token_in_the_query_of_an_aliased_repository_is_not_shown() {
    let (sandbox, argocd) = with_cluster();
    let url = format!("{}?grant=Canary", CHARTS.helm_url);
    store_login(&argocd, "charts", &url, &HELM);
    bump(&sandbox, ["~8.0.0", "~9.0.0"], |version| {
        write_umbrella(&sandbox, "@private", version)
    });
    let report = sandbox.report(&["-v"]);
    assert_fails(&report, &["cannot fetch dependency"]);
    crate::support::assert_lacks(&report.output.text(), "Canary");
}

#[test]
fn a_dependency_from_a_registry() {
    let (sandbox, argocd) = with_cluster();
    store_login(&argocd, "charts", &CHARTS.registry, &REGISTRY);
    let url = format!("oci://{}", CHARTS.registry);
    bump(&sandbox, VERSIONS, |version| {
        write_umbrella(&sandbox, &url, version)
    });
    assert_bumped(&preview_privately(&sandbox, &[]));
}

#[test]
fn a_dependency_follows_the_lock_that_helm_wrote() {
    let (sandbox, argocd) = with_cluster();
    store_login(&argocd, "charts", &CHARTS.helm_url, &HELM);
    let user = Sandbox::new();
    let add = user.program("helm", &["repo", "add", "private", &CHARTS.helm_url]);
    add.args(login_flags(Gitea::shared())).run().assert_code(0);
    let chart = sandbox.path("repo/umbrella");
    sandbox.repo.write(".gitignore", "*.tgz\n");
    bump(&sandbox, ["<1.1.0", ">=1.0.0"], |constraint| {
        write_umbrella(&sandbox, &CHARTS.helm_url, constraint);
        user.program("helm", &["dependency", "update"])
            .args([&chart])
            .run()
            .assert_code(0);
    });
    assert_bumped(&preview_privately(&sandbox, &[]));

    sandbox.repo.git(&["checkout", "umbrella/Chart.lock"]);
    assert_fails(
        &sandbox.report(&[]),
        &["out of sync", "helm dependency update"],
    );
}

#[test]
fn a_kustomize_remote_base() {
    let (sandbox, argocd) = with_cluster();
    let url = &REPOSITORY.https_url;
    store_login(&argocd, "app", url, &[]);
    write_app(&sandbox, local("overlay"));
    bump(&sandbox, TAGS, |tag| {
        let kustomization = json!({"resources": [format!("{url}//deploy?ref={tag}")]});
        sandbox
            .repo
            .write("overlay/kustomization.yaml", kustomization.to_string());
    });
    assert_bumped(&preview_privately(&sandbox, &[]));
}

#[test]
fn a_chart_that_kustomize_inflates() {
    let (sandbox, argocd) = with_cluster();
    store_login(&argocd, "charts", &CHARTS.helm_url, &HELM);
    write_app(&sandbox, local("overlay"));
    bump(&sandbox, ["1.0.0", ""], |version| {
        let chart = json!({"name": "web", "repo": CHARTS.helm_url, "version": version});
        sandbox.repo.write(
            "overlay/kustomization.yaml",
            json!({"helmCharts": [chart]}).to_string(),
        );
    });
    assert_bumped(&preview_privately(&sandbox, &["--kustomize-enable-helm"]));
}

#[test]
fn values_from_another_repository_which_is_fetched_only_when_named() {
    let (sandbox, argocd) = with_cluster();
    let template = [&[("url", Gitea::shared().url.as_str())], &LOGIN[..]].concat();
    argocd.store_secret("repo-creds", "gitea", &template);
    let unused = Stub::start(|_| Reply::new(500, ""));
    bump_source(&sandbox, TAGS, |tag| {
        let mut chart = chart(&CHARTS.helm_url, "1.0.0");
        chart["helm"] = json!({"valueFiles": ["$values/values.yaml"]});
        json!([
            chart,
            {"ref": "values", "repoURL": REPOSITORY.https_url, "targetRevision": tag},
            {"ref": "unused", "repoURL": format!("{}/repo.git", unused.url)},
        ])
    });
    assert_change(
        &preview_privately(&sandbox, &[]),
        "web",
        ["shade-1.0.0", "shade-1.1.0"],
    );
    assert!(unused.requests().is_empty());
}

#[test]
fn a_value_file_by_url_is_read_anew_in_each_run() {
    let (sandbox, _argocd) = with_cluster();
    let file = sandbox.write("served.yaml", "colour: red");
    let server = Stub::start(move |_| Reply::new(200, fs::read(&file).unwrap()));
    sandbox.repo.write(
        "chart/Chart.yaml",
        "{apiVersion: v2, name: web, version: 1.0.0}",
    );
    sandbox.repo.write(
        "chart/templates/web.yaml",
        config_map("web", "{{ .Values.colour }}"),
    );
    let mut source = local("chart");
    write_app(&sandbox, source.clone());
    sandbox.repo.commit();
    source["helm"] = json!({"valueFiles": [format!("{}/values.yaml", server.url)]});
    write_app(&sandbox, source);

    assert_change(&sandbox.report(&[]), "web", ["", "red"]);
    sandbox.write("served.yaml", "colour: blue");
    assert_change(&sandbox.report(&[]), "web", ["", "blue"]);
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn an_index_that_lists_charts_in_a_registry() {
    let (sandbox, argocd) = with_cluster();
    let release = |version| json!({"version": version, "urls": [format!("oci://{}/web:{version}", CHARTS.registry)]});
    let index = json!({"apiVersion": "v1", "entries": {"web": VERSIONS.map(release)}});
    let server = Stub::start(move |_| Reply::json(200, &index));
    store_login(&argocd, "charts", &server.url, &HELM);
    bump_source(&sandbox, VERSIONS, |version| chart(&server.url, version));
    let host = &Gitea::shared().host;
    assert_fails(
        &sandbox.report(&[]),
        &["401", &format!("--allow-host {host}")],
    );
    assert_bumped(&sandbox.report(&["--allow-host", host]));
}
