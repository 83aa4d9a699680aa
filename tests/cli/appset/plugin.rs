//! The plugin generator, against a stub that speaks its protocol.

use serde_json::{Value, json};

use super::{generate, names, set, store_secret, with_cluster};
use crate::support::{ArgoCd, Reply, Stub, assert_lacks, config_map};

const PLUGIN: &str = "plugin: {configMapRef: {name: plugin}, input: {parameters: {size: [1]}}, values: {v: '{{.id}}!'}}";
const TOKEN: &str = "planted-plugin-token";

fn install(argocd: &ArgoCd, reply: impl Fn() -> Reply + Send + Sync + 'static) -> Stub {
    let stub = Stub::start(move |_| reply());
    store_secret(argocd, "plugin", &format!(" {TOKEN} "));
    argocd.store_config_map(
        "plugin",
        &[("baseUrl", &stub.url), ("token", "$plugin:token")],
    );
    stub
}

fn one_app() -> Reply {
    Reply::json(
        200,
        &json!({"output": {"parameters": [{"id": "web", "deep": {"key": 2}}]}}),
    )
}

#[test]
fn it_is_asked_as_the_controller_asks_it() {
    let (sandbox, argocd) = with_cluster();
    let stub = install(&argocd, one_app);
    let output = generate(
        &sandbox,
        PLUGIN,
        "{{.deep.key}} {{.values.v}} {{toJson .generator.input.parameters}}",
        &[],
    );
    assert_eq!(names(&output), [r#"2 web! {"size":[1]}"#]);
    let request = &stub.requests()[0];
    assert_eq!(
        [&request.method, &request.path],
        ["POST", "/api/v1/getparams.execute"]
    );
    assert_eq!(request.headers["authorization"], format!("Bearer {TOKEN}"));
    let expected = json!({"applicationSetName": "fleet", "input": {"parameters": {"size": [1]}}});
    assert_eq!(
        serde_json::from_slice::<Value>(&request.body).unwrap(),
        expected
    );
}

#[test]
fn both_sides_share_one_answer() {
    let (sandbox, argocd) = with_cluster();
    let stub = install(&argocd, one_app);
    argocd.store(&set(PLUGIN, "{{.id}}", "old"));
    sandbox
        .repo
        .write("old/cm.yaml", config_map("web", "1"))
        .write("new/cm.yaml", config_map("web", "2"));
    sandbox
        .repo
        .write("set.yaml", set(PLUGIN, "{{.id}}", "old"))
        .commit();
    sandbox
        .repo
        .write("set.yaml", set(PLUGIN, "{{.id}}", "new"));
    let report = sandbox.report(&[]);
    assert_eq!(
        report.changes(),
        [
            "fleet: modified Application/web",
            "web: modified ConfigMap/web"
        ]
    );
    assert_eq!(stub.requests().len(), 1);
}

#[test]
fn a_bad_reply_is_an_error_that_does_not_echo_the_token() {
    let (sandbox, argocd) = with_cluster();
    for (status, body, cause) in [
        (403, json!({"message": TOKEN}), "403"),
        (404, json!({}), "404"),
        (200, json!({"status": "ok"}), "not what was expected"),
        (
            200,
            json!({"output": {"parameters": TOKEN}}),
            "output.parameters",
        ),
    ] {
        install(&argocd, move || Reply::json(status, &body));
        let output = generate(&sandbox, PLUGIN, "{{.id}}", &["-vv"]);
        output.assert_fails_with(&["fleet", cause]);
        assert_lacks(&output.text(), TOKEN);
    }
}

#[test]
fn the_replys_own_keys_may_have_any_case() {
    let (sandbox, argocd) = with_cluster();
    let reply = json!({"Output": {"PARAMETERS": [{"id": "web", "ID": "other"}]}});
    install(&argocd, move || Reply::json(200, &reply));
    let output = generate(&sandbox, PLUGIN, "{{.id}} {{.ID}}", &[]);
    assert_eq!(names(&output), ["web other"]);
}

#[test]
fn a_failure_is_quoted_and_not_posted_again() {
    let (sandbox, argocd) = with_cluster();
    for body in [
        r#"{"message": "no size"}"#,
        r#"{"error": "no size"}"#,
        "no\nsize",
    ] {
        let stub = install(&argocd, move || Reply::new(500, body));
        generate(&sandbox, PLUGIN, "{{.id}}", &[]).assert_fails_with(&["Server Error: no size"]);
        assert_eq!(stub.requests().len(), 1);
    }
}

#[test]
fn a_silent_plugin_is_given_up_after_its_request_timeout() {
    let (sandbox, argocd) = with_cluster();
    let stub = Stub::start(|_| Reply::never());
    store_secret(&argocd, "argocd-secret", TOKEN);
    argocd.store_config_map(
        "plugin",
        &[
            ("baseUrl", &stub.url),
            ("token", "$token"),
            ("requestTimeout", "1"),
        ],
    );
    generate(&sandbox, PLUGIN, "{{.id}}", &[]).assert_fails_with(&["timed out", "baseUrl"]);
}
