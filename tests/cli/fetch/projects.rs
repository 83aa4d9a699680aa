//! A branch cannot read, with a stored credential, a repository that its project does not list.

use serde_json::json;

use super::credentials::public_charts;
use super::published::{CHARTS, REPOSITORY};
use super::*;
use crate::support::{Reply, Stub, assert_lacks};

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

#[test]
fn a_branch_gains_no_credential_by_editing_or_inventing_a_project() {
    let (sandbox, _argocd) = with_narrow_project();
    let repo = &sandbox.repo;
    repo.write("apps/project.yaml", project(&[REPO_URL]).to_string())
        .commit();
    repo.write("apps/project.yaml", project(&["*"]).to_string());
    write_narrow_app(&sandbox, chart(&public_charts(&sandbox).url, "1.0.0"));
    assert_shown(&sandbox.report(&[]));

    write_narrow_app(&sandbox, folder(&REPOSITORY.https_url, "deploy", "main"));
    assert_fails(&sandbox.report(&[]), &["as it is before this change"]);
    let app = sandbox.read("repo/apps/web.yaml");
    repo.write("apps/web.yaml", app.replace("narrow", "invented"));
    assert_fails(&sandbox.report(&[]), &["as it is before this change"]);
}

#[test]
fn a_git_generator_reads_outside_its_project_only_what_the_cluster_reads() {
    let (sandbox, argocd) = with_narrow_project();
    let set = |name: &str, file: &str| {
        let git =
            json!({"repoURL": REPOSITORY.https_url, "revision": "main", "files": [{"path": file}]});
        let destination = json!({"name": "in-cluster", "namespace": "{{colour}}"});
        json!({
            "apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": {"name": name},
            "spec": {"generators": [{"git": git}], "template": {
                "metadata": {"name": name},
                "spec": {"project": "narrow", "source": local("apps"), "destination": destination},
            }},
        })
    };
    sandbox
        .repo
        .write("apps/set.yaml", set("new", "values.yaml").to_string());
    let report = sandbox.report(&[]);
    assert_contains(&report.errors(), "as it is before this change");
    assert_lacks(&report.output.text(), "shade-");

    argocd.store_object(&set("old", "other.yaml"));
    assert_contains(&sandbox.report(&[]).output.text(), "shade-1.1.0");
}

#[test]
fn a_base_that_cannot_be_fetched_fails_the_app_and_one_that_does_not_exist_is_broken() {
    let (sandbox, argocd) = with_cluster();
    let public = public_charts(&sandbox);
    store_login(
        &argocd,
        "charts",
        &CHARTS.registry,
        &[("enableOCI", "true")],
    );
    store_login(&argocd, "app", &REPOSITORY.https_url, &[]);
    let page = Stub::start(|_| Reply::new(200, "<html>Sign in</html>"));
    for (base, is_broken) in [
        (chart(&public.url, "9.0.0"), true),
        (chart(&CHARTS.registry, "9.0.0"), true),
        (folder(&REPOSITORY.https_url, "deploy", "v9.0.0"), true),
        (chart(&CHARTS.helm_url, "1.0.0"), false),
        (chart(&page.url, "1.0.0"), false),
        (folder(&page.url, "deploy", "main"), false),
    ] {
        write_app(&sandbox, base);
        sandbox.repo.commit();
        write_app(&sandbox, chart(&public.url, "1.0.0"));
        let report = sandbox.report(&[]);
        let verdict = (
            report.findings().contains(&"base-broken"),
            report.failed().is_empty(),
        );
        assert_eq!(verdict, (is_broken, is_broken), "{}", report.output);
    }
}
