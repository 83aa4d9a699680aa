//! A mutating webhook that the real API server calls.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Value, json};

use super::deployed::Deployed;
use super::{IMAGE, deployment, fields};
use crate::support::stub::Request;
use crate::support::{Reply, Stub, assert_contains, wait_until};

/// Sends images to a mirror, adds a label, and refuses the tag `bad`.
fn review(request: &Request) -> Reply {
    let mut review: Value = serde_json::from_slice(&request.body).unwrap();
    let image = review["request"]["object"]
        .pointer(IMAGE)
        .unwrap()
        .as_str()
        .unwrap();
    let patch = json!([
        {"op": "add", "path": "/metadata/labels", "value": {"injected": "yes"}},
        {"op": "add", "path": IMAGE, "value": format!("mirror/{}", image.trim_start_matches("mirror/"))},
    ]);
    review["response"] = json!({
        "uid": review["request"]["uid"],
        "allowed": !image.ends_with(":bad"),
        "status": {"message": "that tag is banned"},
        "patchType": "JSONPatch",
        "patch": BASE64.encode(patch.to_string()),
    });
    Reply::json(200, &review)
}

fn install_webhook(app: &Deployed) {
    let authority = app.server().authority();
    let stub = Stub::start_tls(&authority.issue("webhook"), review);
    app.server().store_object("", &json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "MutatingWebhookConfiguration",
        "metadata": {"name": app.name},
        "webhooks": [{
            "name": "mirror.example.test",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "clientConfig": {"url": stub.url, "caBundle": BASE64.encode(authority.pem())},
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": app.name}},
            "rules": [{"apiGroups": ["apps"], "apiVersions": ["v1"], "operations": ["*"], "resources": ["deployments"]}],
        }],
    }));
    let path = format!(
        "/apis/apps/v1/namespaces/{}/deployments/web?dryRun=All",
        app.name
    );
    wait_until("the webhook is called", || {
        app.server().send("PATCH", &path, Some(&json!({})));
        !stub.requests().is_empty()
    });
}

#[test]
fn admission_is_real_but_what_a_webhook_adds_shows_only_on_request() {
    let app = Deployed::new();
    app.commit(&deployment("web:1", ""))
        .store(&deployment("mirror/web:1", ""));
    install_webhook(&app);
    assert_eq!(
        fields(&app.report(&["--live"])),
        [format!("{IMAGE}: drift")]
    );
    app.report(&["--server-side"]).assert_code(0);

    let report = app
        .edit(&deployment("web:2", ""))
        .report(&["--server-side"]);
    assert_eq!(fields(&report), [format!("{IMAGE}: change")]);
    assert_eq!(report.fields().next().unwrap()["new"], "mirror/web:2");

    app.configure("metadata: {annotations: {argocd.argoproj.io/compare-options: IncludeMutationWebhook=true}}");
    let expected = ["/metadata/labels: drift", &format!("{IMAGE}: change")];
    assert_eq!(fields(&app.report(&["--server-side"])), expected);

    let report = app
        .edit(&deployment("web:bad", ""))
        .report(&["--server-side"]);
    assert_contains(report.finding("dry-run-rejected"), "that tag is banned");
}
