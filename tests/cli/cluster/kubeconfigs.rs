//! Whatever kubeconfig and proxy variables kubectl gets through with, so do we.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::{assert_shows_the_edit, set_up};
use crate::fetch::servers::{Proxy, socks_proxy};
use crate::support::sandbox::BINARY;
use crate::support::tls::Identity;
use crate::support::{ArgoCd, Report, Sandbox, Stub};

fn kubeconfig(cluster: &Value, user: &Value) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Config", "current-context": "it",
        "clusters": [{"name": "it", "cluster": cluster}],
        "users": [{"name": "it", "user": user}],
        "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it", "namespace": ""}}],
    })
}

#[track_caller]
fn assert_both_get_in(sandbox: &Sandbox, argocd: &ArgoCd, kubeconfig: impl ToString) {
    sandbox.write("kubeconfig", kubeconfig.to_string());
    let path = format!("--raw=/api/v1/namespaces/{}/configmaps", argocd.namespace);
    let kubectl = sandbox.program("kubectl", &["get", &path]);
    kubectl.run().assert_code(0);
    assert_shows_the_edit(&sandbox.report(&[]));
}

fn wrapped(pem: &str) -> String {
    let encoded = STANDARD.encode(pem).into_bytes();
    let lines = encoded.chunks(76).map(String::from_utf8_lossy);
    Vec::from_iter(lines).join("\r\n") + "\n"
}

fn plugin(sandbox: &Sandbox, status: Value) -> Value {
    let version = "client.authentication.k8s.io/v1beta1";
    let credential = json!({"apiVersion": version, "kind": "ExecCredential", "status": status});
    sandbox.script("sign-in", &format!("printf '%s' '{credential}'"));
    json!({
        "apiVersion": version, "command": "sign-in", "args": null, "interactiveMode": "",
        "env": [{"name": "EMPTY", "value": ""}, {"name": "NULL", "value": null}],
    })
}

#[test]
fn base64_may_be_wrapped() {
    let (sandbox, argocd) = set_up();
    let user = argocd.server.new_user();
    let everything = "[{apiGroups: ['*'], resources: ['*'], verbs: [get, list]}]";
    user.grant(Some(&argocd.namespace), everything);
    let authority = argocd.server.authority();
    let identity = authority.issue(&user.name);
    let cluster = json!({
        "server": argocd.server.url(),
        "certificate-authority-data": wrapped(&authority.pem()),
    });
    let user = json!({
        "client-certificate-data": wrapped(&identity.certificate),
        "client-key-data": wrapped(&identity.key),
    });
    assert_both_get_in(&sandbox, &argocd, kubeconfig(&cluster, &user));
}

#[test]
fn an_empty_field_is_not_set() {
    let (sandbox, argocd) = set_up();
    let mut cluster = argocd.server.kubeconfig_entry();
    for field in ["certificate-authority", "tls-server-name", "proxy-url"] {
        cluster[field] = "".into();
    }
    let status =
        json!({"token": argocd.admin.token, "clientKeyData": "", "expirationTimestamp": null});
    let user = json!({
        "token": "", "tokenFile": "", "username": "", "password": "", "as": "", "as-groups": null,
        "client-certificate": "", "client-key-data": "", "exec": plugin(&sandbox, status),
    });
    assert_both_get_in(&sandbox, &argocd, kubeconfig(&cluster, &user));
}

#[test]
fn entries_that_are_not_in_use_may_be_odd() {
    let (sandbox, argocd) = set_up();
    let mut cluster = argocd.server.kubeconfig_entry();
    cluster["extensions"] = json!([{"name": "bare"}]);
    let mut config = kubeconfig(&cluster, &json!({"token": argocd.admin.token}));
    for (list, entry) in [
        (
            "users",
            json!({"name": "a", "user": {"exec": {"interactiveMode": "Sometimes"}}}),
        ),
        (
            "users",
            json!({"name": "b", "user": {"auth-provider": {"config": null}}}),
        ),
        ("users", json!({"name": "c"})),
        ("contexts", json!({"name": "d", "context": {"user": "a"}})),
        ("clusters", json!({"cluster": null})),
    ] {
        config[list].as_array_mut().unwrap().push(entry);
    }
    assert_both_get_in(&sandbox, &argocd, config);
}

#[test]
fn a_key_may_come_twice() {
    let (sandbox, argocd) = set_up();
    let cluster = argocd.server.kubeconfig_entry();
    let config = kubeconfig(&cluster, &json!({"token": argocd.admin.token}));
    let yaml = serde_yaml::to_string(&config).unwrap();
    assert_both_get_in(&sandbox, &argocd, format!("current-context: old\n{yaml}"));
}

#[test]
fn the_kubeconfig_may_be_a_pipe() {
    let (sandbox, _argocd) = set_up();
    let script = r#"cat "$KUBECONFIG" | KUBECONFIG=/dev/stdin "$0" -o json"#;
    let output = sandbox.program("sh", &["-c", script, BINARY]).run();
    assert_shows_the_edit(&Report::parse(output));
}

#[test]
fn a_server_may_present_the_self_signed_certificate_that_the_kubeconfig_trusts() {
    let (sandbox, argocd) = set_up();
    let issue = "openssl req -x509 -newkey rsa:2048 -nodes -keyout ../own.key -out ../own.crt \
                 -subj /CN=gateway -addext subjectAltName=IP:127.0.0.1";
    sandbox.program("sh", &["-c", issue]).run().assert_code(0);
    let identity = Identity {
        certificate: sandbox.read("own.crt"),
        key: sandbox.read("own.key"),
    };
    let server = argocd.server;
    let gateway = Stub::start_tls(&identity, move |request| server.forward(request));
    let user = json!({"token": argocd.admin.token});
    let mut cluster = json!({"server": gateway.url, "certificate-authority": "own.crt"});
    assert_both_get_in(&sandbox, &argocd, kubeconfig(&cluster, &user));

    // The kubeconfig's authority replaces the system's.
    cluster["server"] = server.url().into();
    sandbox.set_env(
        "SSL_CERT_FILE",
        sandbox.write("system.pem", server.authority().pem()),
    );
    sandbox.write("kubeconfig", kubeconfig(&cluster, &user).to_string());
    sandbox.run(&[]).assert_fails_with(&["certificate"]);
}

#[test]
fn a_socks_proxy_may_want_a_login() {
    let (sandbox, argocd) = set_up();
    let address = argocd.server.url().trim_start_matches("https://");
    let mut cluster = argocd.server.kubeconfig_entry();
    cluster["proxy-url"] = format!("socks5://me:p%40ss@{}", socks_proxy(address, "me:p@ss")).into();
    let user = json!({"token": argocd.admin.token});
    assert_both_get_in(&sandbox, &argocd, kubeconfig(&cluster, &user));
}

#[test]
fn a_proxy_needs_no_scheme_and_no_proxy_may_hold_anything() {
    let (sandbox, argocd) = set_up();
    let proxy = Proxy::to(argocd.server.url().trim_start_matches("https://"));
    sandbox.set_env("HTTPS_PROXY", proxy.url.trim_start_matches("http://"));
    sandbox.set_env("NO_PROXY", "other.test, 10.0.0.0/99,.api.test,api.test:1,");
    // Only the proxy can reach this name.
    let mut cluster = argocd.server.kubeconfig_entry();
    cluster["server"] = "https://api.test".into();
    cluster["tls-server-name"] = "localhost".into();
    let user = json!({"token": argocd.admin.token});
    assert_both_get_in(&sandbox, &argocd, kubeconfig(&cluster, &user));

    sandbox.set_env("NO_PROXY", "*");
    cluster["proxy-url"] = proxy.url.into();
    assert_both_get_in(&sandbox, &argocd, kubeconfig(&cluster, &user));
}
