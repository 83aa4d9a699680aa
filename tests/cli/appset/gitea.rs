//! The generators that ask a git host, against a real Gitea.

use std::sync::LazyLock;

use reqwest::Method;
use serde_json::{Value, json};

use super::{generate, names, store_secret, with_cluster};
use crate::fetch::gitea::{Gitea, PASSWORD, USER};
use crate::support::{Output, Sandbox, assert_contains, assert_lacks, wait_until};

/// Has `docs`, and `shop` with two pull requests and more labels than fit on a page.
struct Organisation {
    name: String,
    main: String,
}

static ORGANISATION: LazyLock<Organisation> = LazyLock::new(|| {
    let (gitea, sandbox) = (Gitea::shared(), Sandbox::new());
    let (name, repo) = (gitea.new_organisation(), &sandbox.repo);
    repo.write("README.md", "").commit();
    gitea.publish_repository(&name, "docs", repo);
    let main = repo
        .write("deploy/app.yaml", "")
        .commit()
        .git(&["rev-parse", "HEAD"]);
    for branch in ["Feat/Big_Cart", "fix"] {
        repo.checkout("main")
            .branch(branch)
            .write("new.txt", branch)
            .commit();
    }
    gitea.publish_repository(&name, "shop", repo);
    for repository in ["docs", "shop"] {
        wait_until("Gitea has taken in the push", || {
            let request = gitea.request(Method::GET, &format!("/api/v1/repos/{name}/{repository}"));
            request.send().unwrap().json::<Value>().unwrap()["empty"] == false
        });
    }
    let post = |what: &str, body| gitea.post(&format!("/repos/{name}/shop/{what}"), &body);
    let label =
        |label: &str| post("labels", json!({"name": label, "color": "#000000"}))["id"].clone();
    let preview = label("preview");
    (0..30).for_each(|index| drop(label(&format!("size-{index}"))));
    post(
        "pulls",
        json!({"title": "Add a cart", "head": "Feat/Big_Cart", "base": "main", "labels": [preview]}),
    );
    post(
        "pulls",
        json!({"title": "Mend it", "head": "fix", "base": "main"}),
    );
    Organisation { name, main }
});

/// `$GITEA` in the generator stands for the fields that lead to the organisation.
fn runner() -> impl Fn(&str, &str) -> Output {
    let (gitea, (sandbox, argocd)) = (Gitea::shared(), with_cluster());
    store_secret(&argocd, "gitea", &gitea.token);
    let fields = format!(
        "api: '{}', insecure: true, owner: {}, tokenRef: {{secretName: gitea, key: token}}",
        gitea.url, ORGANISATION.name
    );
    move |generator, name| {
        let output = generate(
            &sandbox,
            &generator.replace("$GITEA", &fields),
            name,
            &["-vv", "--allow-host", &gitea.host],
        );
        assert_lacks(&output.text(), &gitea.token);
        output
    }
}

#[test]
fn pull_requests_are_chosen_by_labels_and_filters() {
    let run = runner();
    let name = "{{.number}} {{.title}} {{.author}} {{.branch_slug}} {{.target_branch}} {{.labels}} {{len .head_short_sha}}";
    let labelled = run(
        "pullRequest: {gitea: {$GITEA, repo: shop, labels: [preview]}}",
        name,
    );
    assert_eq!(
        names(&labelled),
        ["1 Add a cart robot feat-big-cart main [preview] 8"]
    );
    let filters = "[{branchMatch: Cart, targetBranchMatch: release}, {titleMatch: ^Mend}]";
    let filtered = run(
        &format!("pullRequest: {{gitea: {{$GITEA, repo: shop}}, filters: {filters}}}"),
        "{{.branch}}",
    );
    assert_eq!(names(&filtered), ["fix"]);
}

#[test]
fn a_missing_repository_fails_unless_the_set_allows_it() {
    let run = runner();
    run("pullRequest: {gitea: {$GITEA, repo: none}}", "app")
        .assert_fails_with(&["none was not found"]);
    let allowed = run(
        "pullRequest: {gitea: {$GITEA, repo: none}, continueOnRepoNotFoundError: true}",
        "app",
    );
    assert_eq!(names(&allowed), [""; 0]);
    assert_contains(&allowed.stderr, "counts as having no pull requests");
}

#[test]
fn repositories_are_chosen_by_labels_branches_and_paths() {
    let run = runner();
    let Organisation { name: owner, main } = &*ORGANISATION;
    let generator =
        "scmProvider: {gitea: {$GITEA}, cloneProtocol: https, filters: [{labelMatch: ^preview$}]}";
    let labelled = run(generator, "{{.organization}} {{.url}} {{.branch}} {{.sha}}");
    assert_eq!(
        names(&labelled),
        [format!(
            "{owner} {}/{owner}/shop main {main}",
            Gitea::shared().url
        )]
    );
    assert_contains(
        &labelled.stderr,
        "shop/labels, and Argo CD reads only the first",
    );

    let filters =
        "[{pathsExist: [deploy/, new.txt], branchMatch: ^F}, {pathsDoNotExist: [deploy]}]";
    let generator =
        format!("scmProvider: {{gitea: {{$GITEA, allBranches: true}}, filters: {filters}}}");
    assert_eq!(
        names(&run(&generator, "{{.repository}}-{{.branchNormalized}}")),
        ["docs-main", "shop-feat-big-cart"]
    );
}

#[test]
fn a_git_generator_reads_another_repository_with_the_stored_login() {
    let (gitea, (sandbox, argocd)) = (Gitea::shared(), with_cluster());
    let url = gitea.https_url(&ORGANISATION.name, "shop");
    gitea.introduce_to(&argocd);
    argocd.store_secret(
        "repository",
        "shop",
        &[("url", &url), ("username", USER), ("password", PASSWORD)],
    );
    let generator =
        format!("git: {{repoURL: '{url}', revision: fix, directories: [{{path: '*'}}]}}");
    assert_eq!(
        names(&generate(&sandbox, &generator, "{{.path.path}}", &[])),
        ["deploy"]
    );
}
