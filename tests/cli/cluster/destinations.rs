//! Apps are rendered for the cluster that they deploy to, where it can be reached.

use serde_json::{Value, json};

use crate::support::daemon::free_port;
use crate::support::{
    ApiServer, ArgoCd, Reply, Report, Sandbox, Stub, application, assert_contains, assert_lacks,
};

const IN_CLUSTER: &str = "server: 'https://kubernetes.default.svc'";

/// Only the second server has this kind.
const REMOTE_KIND: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: beacons.remote.test}
spec:
  group: remote.test
  scope: Namespaced
  names: {kind: Beacon, plural: beacons}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
";

/// A new chart that tells which cluster it was rendered for.
fn deploying_to(destination: &str) -> (Sandbox, ArgoCd) {
    let sandbox = Sandbox::new();
    let template = "
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data:
  remote: '{{ .Capabilities.APIVersions.Has \"remote.test/v1/Beacon\" }}'
";
    let repo = &sandbox.repo;
    repo.write(
        "web/Chart.yaml",
        "{apiVersion: v2, name: web, version: 1.0.0}",
    );
    repo.commit().write("web/templates/map.yaml", template);
    let argocd = sandbox.argocd();
    argocd.store(&application("web", "web").replace(IN_CLUSTER, destination));
    (sandbox, argocd)
}

fn remote() -> &'static ApiServer {
    static STORED: std::sync::Once = std::sync::Once::new();
    STORED.call_once(|| ApiServer::second().store("", REMOTE_KIND));
    ApiServer::second()
}

fn register(argocd: &ArgoCd, server: &str, config: &Value) {
    let config = config.to_string();
    let data = [("name", "east"), ("server", server), ("config", &config)];
    argocd.store_secret("cluster", "east", &data);
}

fn trusting_remote(mut config: Value) -> Value {
    let authority = &remote().kubeconfig_entry()["certificate-authority-data"];
    config["tlsClientConfig"] = json!({"caData": authority});
    config
}

#[track_caller]
fn assert_reached(report: &Report) {
    assert_eq!(report.findings(), [""; 0], "{}", report.output);
    assert_eq!(
        report.resource("ConfigMap/web")["new"]["data"]["remote"],
        "true"
    );
}

#[track_caller]
fn assert_assumed(report: &Report, why: &str) {
    assert_contains(report.finding("assumed-capabilities"), why);
    assert_eq!(
        report.resource("ConfigMap/web")["new"]["data"]["remote"],
        "false"
    );
    report.assert_code(1);
}

#[test]
fn in_cluster_is_the_connected_cluster() {
    for destination in [IN_CLUSTER, "name: in-cluster"] {
        let (sandbox, argocd) = deploying_to(destination);
        assert_eq!(sandbox.report(&[]).assert_code(1).findings(), [""; 0]);
        assert_lacks(&argocd.admin.requests().join("\n"), "/secrets");
    }
}

#[test]
fn a_context_with_the_same_server_is_used_and_a_stale_one_passed_over() {
    let (sandbox, argocd) = deploying_to(&format!("server: '{}/'", remote().url()));
    register(&argocd, remote().url(), &json!({}));
    assert_assumed(&sandbox.report(&[]), "no kubeconfig context");

    sandbox.add_raw_context(
        "stale",
        remote().kubeconfig_entry(),
        json!({"token": "old"}),
    );
    assert_assumed(&sandbox.report(&[]), "401");

    sandbox.add_context("east", &remote().new_user());
    assert_reached(&sandbox.report(&[]));
}

#[test]
fn a_name_leads_to_its_server() {
    let (sandbox, argocd) = deploying_to("name: east");
    register(&argocd, remote().url(), &json!({}));
    sandbox.add_context("anything", &remote().new_user());
    assert_reached(&sandbox.report(&[]));
}

#[test]
fn the_destination_flag_maps_a_name_or_a_server_to_a_context() {
    let private = format!("https://127.0.0.1:{}", free_port());
    for destination in ["name: east".to_owned(), format!("server: '{private}'")] {
        let (sandbox, argocd) = deploying_to(&destination);
        register(&argocd, &private, &json!({}));
        sandbox.add_context("tunnel", &remote().new_user());
        for cluster in ["east", &private] {
            assert_reached(&sandbox.report(&["--destination", &format!("{cluster}=tunnel")]));
        }
    }
}

#[test]
fn the_destination_flag_must_name_a_context() {
    let (sandbox, _argocd) = deploying_to(IN_CLUSTER);
    let output = sandbox.run(&["--destination", "east=typo"]);
    output.assert_fails_with(&["east=typo", "no such context"]);
}

#[test]
fn stored_credentials_are_used_only_when_asked_for() {
    let (sandbox, argocd) = deploying_to("name: east");
    let stored = remote().new_user();
    let config = trusting_remote(json!({"bearerToken": stored.token}));
    register(&argocd, remote().url(), &config);

    assert_assumed(&sandbox.report(&[]), "--use-cluster-secrets");
    assert_eq!(stored.requests(), [""; 0]);

    let report = sandbox.report(&["--use-cluster-secrets", "-vv"]);
    assert_reached(&report);
    assert_lacks(&report.output.text(), &stored.token);
}

#[test]
fn a_stored_login_program_needs_allow_exec_too() {
    let (sandbox, argocd) = deploying_to("name: east");
    let token = remote().new_user().token;
    let script = format!("touch \"$HOME/ran\"; echo '{{status: {{token: {token}}}}}'");
    sandbox.script("sign-in", &script);
    let config = trusting_remote(json!({"execProviderConfig": {"command": "sign-in"}}));
    register(&argocd, remote().url(), &config);

    assert_assumed(&sandbox.report(&["--use-cluster-secrets"]), "sign-in");
    assert!(!sandbox.path("home/ran").exists());
    assert_reached(&sandbox.report(&["--use-cluster-secrets", "--allow-exec"]));
}

#[test]
fn an_address_that_only_an_app_names_is_never_contacted() {
    let stranger = Stub::start(|_| Reply::new(200, ""));
    let (sandbox, argocd) = deploying_to(&format!("server: '{}'", stranger.url));
    let config = trusting_remote(json!({"bearerToken": "CANARY"}));
    register(&argocd, remote().url(), &config);

    let report = sandbox.report(&["--use-cluster-secrets"]);
    assert_contains(&report.output.stdout, &stranger.url);
    assert!(stranger.requests().is_empty());
}

#[test]
fn a_silent_destination_is_asked_once_and_then_assumed() {
    let silent = Stub::start(|_| Reply::never());
    let destination = format!("server: '{}'", silent.url);
    let (sandbox, argocd) = deploying_to(&destination);
    argocd.store(&application("twin", "web").replace(IN_CLUSTER, &destination));
    register(&argocd, &silent.url, &json!({}));
    for context in ["east", "east-again"] {
        sandbox.add_raw_context(context, json!({"server": silent.url}), json!({}));
    }
    assert_assumed(&sandbox.report(&[]), "did not answer within 3s");
    assert_eq!(silent.requests().len(), 1);
}
