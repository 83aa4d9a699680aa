//! Kubeconfigs, credentials and proxies work as they do for kubectl.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use super::{assert_shows_the_edit, edited_web, set_up};
use crate::support::daemon::free_port;
use crate::support::{ArgoCd, Sandbox, Stub, assert_lacks};

const LIST_APPS: &str = "[{apiGroups: [argoproj.io], resources: [applications], verbs: [list]}]";

/// Makes a context with this kubeconfig `user` the one that every run uses.
fn log_in_as(sandbox: &Sandbox, argocd: &ArgoCd, user: Value) {
    sandbox.add_raw_context("other", argocd.server.kubeconfig_entry(), user);
    sandbox.set_env("ARGOCD_DIFF_CONTEXT", "other");
}

fn log_in_with_plugin(sandbox: &Sandbox, argocd: &ArgoCd, script: &str) {
    sandbox.script("sign-in", script);
    let exec = json!({
        "apiVersion": "client.authentication.k8s.io/v1",
        "command": "sign-in",
        "args": ["--client-secret=CANARY"],
        "env": [{"name": "REALM", "value": "staff"}],
        "provideClusterInfo": true,
    });
    log_in_as(sandbox, argocd, json!({"exec": exec}));
}

fn print_credential(status: &Value) -> String {
    format!("printf '%s' '{}'", json!({"status": status}))
}

#[test]
fn no_kubeconfig_is_an_error_that_names_the_way_out() {
    let output = edited_web().run(&[]);
    output.assert_fails_with(&["no kubeconfig names a cluster", "--no-cluster"]);
}

#[test]
fn kubeconfig_lists_files_to_merge_and_the_flag_replaces_them() {
    let (sandbox, _argocd) = set_up();
    let empty = sandbox.write("empty", "current-context: ''");
    let real = sandbox.path("kubeconfig").display().to_string();
    sandbox.set_env("KUBECONFIG", format!("/absent:{empty}:{real}"));

    assert_shows_the_edit(&sandbox.report(&[]));
    let output = sandbox.run(&["--kubeconfig", &empty]);
    output.assert_fails_with(&["no kubeconfig names a cluster"]);
}

#[test]
fn the_default_kubeconfig_is_in_the_home_folder() {
    let (sandbox, _argocd) = set_up();
    sandbox.write("home/.kube/config", sandbox.read("kubeconfig"));
    assert_shows_the_edit(&sandbox.command(&[]).env_remove("KUBECONFIG").report());
}

#[test]
fn a_token_file_may_end_in_a_newline() {
    let (sandbox, argocd) = set_up();
    sandbox.write("token", format!("{}\n", argocd.admin.token));
    log_in_as(&sandbox, &argocd, json!({"tokenFile": "token"}));
    assert_shows_the_edit(&sandbox.report(&[]));
}

#[test]
fn a_token_file_beats_the_token_beside_it_unless_it_is_missing() {
    for (token_file, is_missing) in [("token", false), ("absent", true)] {
        let (sandbox, argocd) = set_up();
        sandbox.write("token", &argocd.admin.token);
        let token = if is_missing {
            &argocd.admin.token
        } else {
            "rotated"
        };
        log_in_as(
            &sandbox,
            &argocd,
            json!({"tokenFile": token_file, "token": token}),
        );
        assert_shows_the_edit(&sandbox.report(&[]));
    }
}

#[test]
fn a_client_certificate_straight_from_openssl_is_presented() {
    let (sandbox, argocd) = set_up();
    let authority = argocd.server.authority();
    sandbox.write("ca.pem", authority.pem() + &authority.key_pem());
    // Before OpenSSL 3.2, this gives a version 1 certificate.
    let issue = "openssl req -newkey rsa:2048 -nodes -keyout me.key -subj /CN=me/O=system:masters \
                 | openssl x509 -req -CA ca.pem -CAcreateserial -out me.crt";
    let openssl = sandbox.program("sh", &["-c", issue]);
    openssl.current_dir(sandbox.path("")).run().assert_code(0);

    let user = json!({"client-certificate": "me.crt", "client-key": "me.key"});
    log_in_as(&sandbox, &argocd, user);
    assert_shows_the_edit(&sandbox.report(&[]));
}

#[test]
fn a_wrong_token_asks_for_a_new_login_and_is_not_shown() {
    let (sandbox, argocd) = set_up();
    log_in_as(&sandbox, &argocd, json!({"token": "CANARY"}));
    let output = sandbox.run(&["-vv"]);
    output.assert_fails_with(&["401", "log in to the cluster again"]);
    assert_lacks(&output.text(), "CANARY");
}

#[test]
fn an_exec_plugin_runs_once_and_is_told_the_cluster() {
    let (sandbox, argocd) = set_up();
    let credential = print_credential(&json!({"token": argocd.admin.token}));
    let script = format!(r#"echo "$REALM $KUBERNETES_EXEC_INFO" >>"$HOME/runs"; {credential}"#);
    log_in_with_plugin(&sandbox, &argocd, &script);

    let report = sandbox.report(&["-vv"]);
    assert_shows_the_edit(&report);
    assert_lacks(&report.output.text(), &argocd.admin.token);
    assert_lacks(&report.output.text(), "CANARY");
    let runs = sandbox.read("home/runs");
    let request: Value = serde_json::from_str(runs.strip_prefix("staff").unwrap()).unwrap();
    assert_eq!(request["spec"]["cluster"]["server"], argocd.server.url());
    assert_eq!(request["spec"]["interactive"], false);
}

#[test]
fn an_exec_plugin_runs_again_when_its_token_has_expired() {
    let (sandbox, argocd) = set_up();
    let stale = json!({"token": "stale", "expirationTimestamp": "2001-01-01T00:00:00Z"});
    let script = format!(
        r#"if mkdir "$HOME/asked" 2>/dev/null; then {}; else {}; fi"#,
        print_credential(&stale),
        print_credential(&json!({"token": argocd.admin.token})),
    );
    log_in_with_plugin(&sandbox, &argocd, &script);
    assert_shows_the_edit(&sandbox.report(&[]));
}

#[test]
fn an_exec_plugin_may_give_a_client_certificate() {
    let (sandbox, argocd) = set_up();
    let user = argocd.server.new_user();
    user.grant(Some(&argocd.namespace), LIST_APPS);
    let identity = argocd.server.authority().issue(&user.name);
    let status =
        json!({"clientCertificateData": identity.certificate, "clientKeyData": identity.key});
    log_in_with_plugin(&sandbox, &argocd, &print_credential(&status));
    assert_shows_the_edit(&sandbox.report(&[]));
}

#[test]
fn an_exec_plugin_may_ask_at_the_terminal() {
    let (sandbox, argocd) = set_up();
    let script = r#"echo 'Token?' >&2; read -r token; echo "{status: {token: $token}}""#;
    log_in_with_plugin(&sandbox, &argocd, script);

    let mut terminal = sandbox.command(&["--no-pager"]).in_terminal(100, 40);
    terminal.expect("Token?");
    terminal.send(&format!("{}\r", argocd.admin.token));
    let transcript = terminal.finish();
    assert_eq!(transcript.code, Some(1), "{}", transcript.text);
}

#[test]
fn a_failing_exec_plugin_is_quoted_without_its_output() {
    let (sandbox, argocd) = set_up();
    sandbox.set_env("ARGOCD_EXEC_TIMEOUT", "2s");
    log_in_with_plugin(&sandbox, &argocd, "");
    for (script, says) in [
        ("echo CANARY; echo 'SSO expired' >&2; exit 1", "SSO expired"),
        ("echo CANARY", "did not print an ExecCredential"),
        ("sleep 600", "timed out"),
    ] {
        sandbox.script("sign-in", script);
        let output = sandbox.run(&[]);
        output.assert_fails_with(&["cannot log in", says]);
        assert_lacks(&output.text(), "CANARY");
    }
}

#[test]
fn an_oidc_id_token_is_sent_as_the_bearer() {
    let (sandbox, argocd) = set_up();
    let claims = URL_SAFE_NO_PAD.encode(r#"{"exp": 99999999999}"#);
    let id_token = format!("e30.{claims}.c2ln");
    let (server, admin, expected) = (argocd.server, argocd.admin.clone(), id_token.clone());
    // The real server has no issuer to check against, so a gateway accepts the token for it.
    let gateway = Stub::start(move |request| {
        let mut request = request.clone();
        let bearer = request.headers.get_mut("authorization").unwrap();
        *bearer = bearer.replace(&expected, &admin.token);
        server.forward(&request)
    });
    let user = json!({"auth-provider": {"name": "oidc", "config": {"id-token": id_token}}});
    sandbox.add_raw_context("oidc", json!({"server": gateway.url}), user);
    assert_shows_the_edit(&sandbox.report(&["--context", "oidc"]));
}

#[test]
fn impersonation_takes_the_other_users_rights() {
    let (sandbox, argocd) = set_up();
    let refused = sandbox.run(&["--as", "ada"]);
    refused.assert_fails_with(&[r#"User "ada" cannot list"#]);
    assert_shows_the_edit(&sandbox.report(&["--as", "ada", "--as-group", "system:masters"]));
    assert!(!argocd.admin.requests().is_empty());
}

#[test]
fn an_untrusted_certificate_is_refused_unless_the_kubeconfig_says_otherwise() {
    let (sandbox, argocd) = set_up();
    let (server, user) = (argocd.server.url(), json!({"token": argocd.admin.token}));
    let insecure = json!({"server": server, "insecure-skip-tls-verify": true});
    sandbox.add_raw_context("strict", json!({"server": server}), user.clone());
    sandbox.add_raw_context("insecure", insecure, user);

    let refused = sandbox.run(&["--context", "strict"]);
    refused.assert_fails_with(&["cannot reach", "certificate"]);
    assert_shows_the_edit(&sandbox.report(&["--context", "insecure"]));
}

#[test]
fn https_proxy_does_not_apply_to_this_machine() {
    let (sandbox, _argocd) = set_up();
    sandbox.set_env("HTTPS_PROXY", format!("http://127.0.0.1:{}", free_port()));
    assert_shows_the_edit(&sandbox.report(&[]));
}

#[test]
fn a_relative_entry_of_path_does_not_let_the_branch_choose_the_exec_plugin() {
    let (sandbox, argocd) = set_up();
    let script = format!("echo '{{status: {{token: {}}}}}'", argocd.admin.token);
    log_in_with_plugin(&sandbox, &argocd, &script);
    let planted = sandbox.script("planted", "exit 1");
    std::fs::rename(planted, sandbox.path("repo/sign-in")).unwrap();
    let tools = crate::support::tools::bin_dir();
    let path = format!(".:{}:{}", sandbox.path("bin").display(), tools.display());
    let command = sandbox.command(&["--no-pager"]).env("PATH", path);
    let transcript = command.in_terminal(100, 40).finish();
    assert_eq!(transcript.code, Some(1), "{}", transcript.text);
}
