//! Where a token may go. The branch chooses both the Secret and the address.

use serde_json::json;

use super::{generate, github, names, set, store_secret, with_cluster};
use crate::support::{Reply, Sandbox, Stub, assert_contains, assert_lacks};

const TOKEN: &str = "planted-github-token";
const BEARER: &str = "Bearer planted-github-token";
const TOKEN_REF: &str = "tokenRef: {secretName: github, key: token}";

fn pull_requests(stub: &Stub, login: &str) -> String {
    format!(
        "pullRequest: {{github: {{api: '{}', owner: octo, repo: shop, {login}}}}}",
        stub.url
    )
}

fn last_authorization(stub: &Stub) -> Option<String> {
    stub.requests().pop()?.headers.remove("authorization")
}

#[test]
fn a_stored_token_goes_only_where_the_cluster_or_the_user_sends_it() {
    let (sandbox, argocd) = with_cluster();
    let (paired, other) = (Stub::start(github::answer), Stub::start(github::answer));
    store_secret(&argocd, "github", TOKEN);
    store_secret(&argocd, "unrelated", TOKEN);
    argocd.store(&set(
        &pull_requests(&paired, TOKEN_REF),
        "{{.number}}",
        "web",
    ));
    let run = |stub, login: &str, args| {
        generate(&sandbox, &pull_requests(stub, login), "{{.number}}", args)
    };

    run(&paired, &TOKEN_REF.replace("github", "unrelated"), &[])
        .assert_fails_with(&["was not sent"]);
    let host = other.url.trim_start_matches("http://");
    let refused = run(&other, TOKEN_REF, &["-vv"]);
    refused.assert_fails_with(&["was not sent", &format!("--allow-host {host}")]);
    assert_lacks(&refused.text(), TOKEN);
    assert!(paired.requests().is_empty() && other.requests().is_empty());

    run(&paired, TOKEN_REF, &[]).assert_code(0);
    assert_eq!(last_authorization(&paired).unwrap(), BEARER);
    run(&other, TOKEN_REF, &["--allow-host", host]).assert_code(0);
    assert_eq!(last_authorization(&other).unwrap(), BEARER);
}

#[test]
fn a_repository_secret_pairs_itself_with_its_server_but_strict_mode_refuses_it() {
    let (sandbox, argocd) = with_cluster();
    let stub = Stub::start(github::answer);
    argocd.store_secret(
        "repo-creds",
        "github",
        &[("url", &format!("{}/octo", stub.url)), ("token", TOKEN)],
    );
    let run = || {
        generate(
            &sandbox,
            &pull_requests(&stub, TOKEN_REF),
            "{{.number}}",
            &[],
        )
    };
    run().assert_code(0);
    assert_eq!(last_authorization(&stub).unwrap(), BEARER);
    argocd.set_params(&[(
        "applicationsetcontroller.enable.tokenref.strict.mode",
        "true",
    )]);
    run().assert_fails_with(&["strict mode", "scm-creds"]);
}

#[test]
fn the_users_token_is_kept_from_a_server_that_only_the_branch_names() {
    let (sandbox, stub) = (Sandbox::new(), Stub::start(github::answer));
    sandbox.set_env("GITHUB_TOKEN", TOKEN);
    let output = generate(
        &sandbox,
        &pull_requests(&stub, ""),
        "{{.number}}",
        &["--no-cluster"],
    );
    assert_contains(&output.assert_code(0).stderr, "GITHUB_TOKEN was not sent");
    assert_eq!(last_authorization(&stub), None);
}

#[test]
fn a_ci_jobs_token_goes_to_its_own_server() {
    let (sandbox, stub) = (Sandbox::new(), Stub::start(github::answer));
    sandbox.set_env("GITHUB_TOKEN", TOKEN);
    sandbox.set_env("GITHUB_SERVER_URL", &stub.url);
    let generator = pull_requests(&stub, "");
    generate(&sandbox, &generator, "{{.number}}", &["--no-cluster"]).assert_code(0);
    assert_eq!(last_authorization(&stub).unwrap(), BEARER);
}

#[test]
fn without_a_cluster_the_users_token_must_stand_in() {
    let (sandbox, stub) = (Sandbox::new(), Stub::start(github::answer));
    let args = ["--no-cluster", "--allow-host", "127.0.0.1"];
    let run = || {
        generate(
            &sandbox,
            &pull_requests(&stub, TOKEN_REF),
            "{{.number}}",
            &args,
        )
    };
    run().assert_fails_with(&["cannot read the Secret argocd/github", "GITHUB_TOKEN"]);
    sandbox.set_env("GITHUB_TOKEN", TOKEN);
    assert_contains(&run().assert_code(0).stderr, "GITHUB_TOKEN stands in");
    assert_eq!(last_authorization(&stub).unwrap(), BEARER);
}

#[test]
fn a_github_app_signs_only_for_the_server_in_its_secret() {
    let (sandbox, argocd) = with_cluster();
    let keygen = sandbox.program(
        "ssh-keygen",
        &[
            "-m", "PEM", "-f", "../key", "-t", "rsa", "-b", "2048", "-N", "",
        ],
    );
    keygen.run().assert_code(0);
    let stub = Stub::start(|request| match request.path.as_str() {
        // Argo CD asks for the token at the generator's `api` as it is written.
        "/app/installations/7/access_tokens" => Reply::json(201, &json!({"token": TOKEN})),
        _ => github::answer(request),
    });
    let fields = [
        ("githubAppID", "42"),
        ("githubAppInstallationID", "7"),
        ("githubAppPrivateKey", &sandbox.read("key")),
        (
            "githubAppEnterpriseBaseUrl",
            &format!("{}/api/v3", stub.url),
        ),
    ];
    argocd.store_secret("repo-creds", "app", &fields);
    let run = |stub| {
        generate(
            &sandbox,
            &pull_requests(stub, "appSecretName: app"),
            "{{.number}}",
            &[],
        )
    };
    assert_eq!(names(&run(&stub)), ["1", "2", "3"]);
    assert_eq!(last_authorization(&stub).unwrap(), BEARER);
    let other = Stub::start(github::answer);
    run(&other).assert_fails_with(&["was not sent"]);
    assert!(other.requests().is_empty());
}
