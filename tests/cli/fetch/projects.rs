//! A branch cannot read, with a stored credential, a repository that its project does not list.

use serde_json::json;

use super::credentials::public_charts;
use super::published::{CHARTS, REPOSITORY};
use super::*;
use crate::support::assert_lacks;

/// Argo CD can read all of Gitea, while the project `narrow` lists only the sandbox's repository.
fn with_narrow_project() -> (Sandbox, ArgoCd) {
    let (sandbox, argocd) = with_cluster();
    let template = [&[("url", Gitea::shared().url.as_str())], &LOGIN[..]].concat();
    argocd.store_secret("repo-creds", "gitea", &template);
    argocd.store_object(&project(&[REPO_URL]));
    sandbox.repo.write("apps/README", "").commit();
    (sandbox, argocd)
}

fn project(repositories: &[&str]) -> Value {
    json!({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": {"name": "narrow"},
        "spec": {"sourceRepos": repositories, "destinations": [{"server": "*", "namespace": "*"}]},
    })
}

fn write_narrow_app(sandbox: &Sandbox, source: Value) {
    write_app(sandbox, source);
    let mut app: Value = serde_json::from_str(&sandbox.read("repo/apps/web.yaml")).unwrap();
    app["spec"]["project"] = "narrow".into();
    sandbox.repo.write("apps/web.yaml", app.to_string());
}

#[track_caller]
fn assert_shown(report: &Report) {
    assert_contains(&report.changes().join("\n"), "web: added ConfigMap/web");
}

#[test]
fn a_forbidden_source_is_not_fetched_unless_a_secret_scopes_it_to_the_project() {
    let (sandbox, argocd) = with_narrow_project();
    let public = public_charts(&sandbox);
    let url = &REPOSITORY.https_url;
    for source in [chart(&public.url, "1.0.0"), folder(url, "deploy", "main")] {
        write_narrow_app(&sandbox, source);
        let report = sandbox.report(&[]);
        assert_fails(&report, &["not permitted in the project narrow"]);
    }
    assert!(public.requests().is_empty());

    store_login(&argocd, "app", url, &[("project", "narrow")]);
    assert_shown(&sandbox.report(&[]));
}

#[test]
fn what_a_kustomization_names_outside_the_project_gets_no_credential() {
    let (sandbox, _argocd) = with_narrow_project();
    write_narrow_app(&sandbox, local("overlay"));
    let preview = |kustomization: &Value, args: &[&str]| {
        let file = "overlay/kustomization.yaml";
        sandbox.repo.write(file, kustomization.to_string());
        sandbox.report(&[&["--kustomize-enable-helm"], args].concat())
    };
    let inflating = |url| json!({"helmCharts": [{"name": "web", "repo": url, "version": "1.0.0"}]});
    let base = json!({"resources": [format!("{}//deploy?ref=main", REPOSITORY.https_url)]});
    let host = &Gitea::shared().host;
    for private in [base, inflating(&CHARTS.helm_url)] {
        // The cache must not give it away either.
        assert_shown(&preview(&private, &["--allow-host", host]));
        let report = preview(&private, &[]);
        assert_fails(
            &report,
            &["project narrow", &format!("--allow-host {host}")],
        );
        assert_lacks(&report.changes().join("\n"), "ConfigMap");
    }
    assert_shown(&preview(&inflating(&public_charts(&sandbox).url), &[]));
}
