//! The `argocd` CLI's login and settings.

use super::{READONLY, TOKEN, address, checkout, logged_in, replay};
use crate::support::tls::Authority;
use crate::support::{Reply, Sandbox, Stub, assert_lacks};

/// A config as `argocd login` writes it. The first context is the current one.
fn write_config(sandbox: &Sandbox, path: &str, logins: &[(&str, &Stub, &str)]) {
    let (mut contexts, mut servers, mut users) = (Vec::new(), Vec::new(), Vec::new());
    for (name, server, settings) in logins {
        let server = address(server);
        contexts.push(format!(
            "{{name: {name}, server: '{server}', user: {name}}}"
        ));
        servers.push(format!("{{server: '{server}', {settings}}}"));
        users.push(format!("{{name: {name}, auth-token: token-of-{name}}}"));
    }
    let [contexts, servers, users] = [contexts, servers, users].map(|it| it.join(", "));
    let current = logins[0].0;
    let text = format!(
        "current-context: {current}\ncontexts: [{contexts}]\nservers: [{servers}]\nusers: [{users}]\n"
    );
    sandbox.write(path, text);
}

/// The different values that a header has had.
fn sent(server: &Stub, header: &str) -> Vec<String> {
    let requests = server.requests().into_iter();
    let mut values = Vec::from_iter(requests.filter_map(|mut it| it.headers.remove(header)));
    values.dedup();
    values
}

#[test]
fn each_server_gets_only_its_own_token() {
    let sandbox = checkout();
    let [prod, test, other] = [(); 3].map(|()| Stub::start(replay(&[READONLY])));
    let logins = [
        ("prod", &prod, "plain-text: true"),
        ("test", &test, "plain-text: true"),
    ];
    write_config(&sandbox, "home/.config/argocd/config", &logins);
    sandbox.run(&[]).assert_code(0);

    sandbox.set_env("ARGOCD_SERVER", address(&other));
    sandbox.set_env("ARGOCD_OPTS", "--plaintext");
    sandbox.run(&["--argocd-api"]).assert_code(0);
    sandbox.set_env("ARGOCD_AUTH_TOKEN", TOKEN);
    sandbox.run(&["--argocd-api=test"]).assert_code(0);

    assert_eq!(sent(&prod, "authorization"), ["Bearer token-of-prod"]);
    assert_eq!(sent(&test, "authorization"), ["Bearer token-of-test"]);
    assert_eq!(sent(&other, "authorization"), [""; 0]);
    let unknown = sandbox.run(&["--argocd-api=staging"]);
    unknown.assert_fails_with(&["no context `staging`", "prod, test"]);
}

#[test]
fn the_certificate_the_root_path_and_headers_are_the_clis() {
    let (sandbox, authority) = (checkout(), Authority::generate());
    let server = Stub::start_tls(&authority.issue("argocd"), replay(&[READONLY]));
    write_config(
        &sandbox,
        "home/.argocd/config",
        &[("prod", &server, "grpc-web-root-path: /root/")],
    );
    sandbox.run(&[]).assert_fails_with(&["--server-crt"]);

    let certificate = sandbox.write("ca.pem", authority.pem());
    let headers = "--header 'X-Team: shop,Authorization: Basic cHJveHk='";
    for flags in [
        format!("--server-crt={certificate}"),
        "--insecure".to_owned(),
    ] {
        sandbox.set_env("ARGOCD_OPTS", format!("{flags} --grpc-web {headers}"));
        sandbox.run(&[]).assert_code(0);
    }
    assert!(
        server
            .requests()
            .iter()
            .all(|it| it.path.starts_with("/root/api/"))
    );
    assert_eq!(sent(&server, "x-team"), ["shop"]);
    assert_eq!(sent(&server, "authorization"), ["Basic cHJveHk="]);
    assert_eq!(sent(&server, "grpc-metadata-token"), ["token-of-prod"]);
}

#[test]
fn an_expired_login_says_how_to_renew_it() {
    let (sandbox, server) = logged_in(&[include_str!("recorded/expired.jsonl")]);
    let output = sandbox.run(&["-vv"]);
    output.assert_fails_with(&["has expired", "a new token in ARGOCD_AUTH_TOKEN"]);
    assert_lacks(&output.text(), TOKEN);

    write_config(
        &sandbox,
        "home/.config/argocd/config",
        &[("prod", &server, "")],
    );
    let output = sandbox.command(&[]).env("ARGOCD_AUTH_TOKEN", "").run();
    output.assert_fails_with(&["has expired", "argocd relogin --argocd-context prod"]);
}

#[test]
fn a_kubeconfig_or_a_flag_beats_the_login() {
    let (sandbox, server) = logged_in(&[READONLY]);
    sandbox.run(&["--no-cluster"]).assert_code(0);
    for off in ["--argocd-api=false", "--argocd-api=0"] {
        (sandbox.run(&[off])).assert_fails_with(&["no kubeconfig names a cluster"]);
    }
    let broken = sandbox.write("broken", "contexts: [");
    let output = sandbox.command(&[]).env("KUBECONFIG", broken).run();
    output.assert_fails_with(&["cannot read the kubeconfig"]);
    sandbox
        .run(&["--context", "prod"])
        .assert_fails_with(&["no context `prod`", "--argocd-api"]);
    let both = sandbox.run(&["--argocd-api", "--no-cluster"]);
    both.assert_fails_with(&["--no-cluster cannot apply"]);
    let cluster = Stub::start(|_| Reply::new(401, ""));
    let entry = serde_json::json!({"server": cluster.url});
    sandbox.add_raw_context("prod", entry, serde_json::json!({}));
    sandbox.run(&[]).assert_fails_with(&["--argocd-api"]);
    assert!(server.requests().is_empty());

    let asked = sandbox.command(&["--argocd-api"]);
    asked
        .env("ARGOCD_DIFF_NO_CLUSTER", "true")
        .run()
        .assert_code(0);
    assert!(!server.requests().is_empty());
}

#[test]
fn what_is_no_login_or_no_argocd_is_named_without_quoting_a_secret() {
    let sandbox = checkout();
    sandbox
        .run(&["--argocd-api"])
        .assert_fails_with(&["no Argo CD login", "argocd login"]);
    let gateway = Stub::start(|_| Reply::new(200, format!("<html>{TOKEN}</html>")));
    sandbox.set_env("ARGOCD_SERVER", &gateway.url);
    let broken = sandbox.write("broken", format!("users: {TOKEN}"));
    for (flags, problem) in [
        (String::new(), "as Argo CD does"),
        (format!("--header '{TOKEN}"), "an unclosed quote"),
        (format!("--header {TOKEN}"), "is malformed"),
        (format!("--config {broken}"), "is not a config"),
        ("--core".to_owned(), "goes through a kubeconfig"),
    ] {
        let output = sandbox
            .command(&["--argocd-api"])
            .env("ARGOCD_OPTS", flags)
            .run();
        assert_lacks(&output.assert_fails_with(&[problem]).text(), TOKEN);
    }
}
