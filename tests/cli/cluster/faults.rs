//! A faulty API server gives the right answer or a clear error, and never "no changes".

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::{assert_shows_the_edit, edited_web};
use crate::support::daemon::free_port;
use crate::support::stub::Request;
use crate::support::{ApiServer, Reply, Sandbox, Stub, application, assert_contains};

const APPLICATIONS: &str = "/applications?";

/// Puts a stub before the real server. `fault` answers the requests whose path holds `part`, and
/// is told how many of them came before.
fn with_fault(
    part: &'static str,
    fault: impl Fn(usize, &Request) -> Reply + Send + Sync + 'static,
) -> (Sandbox, Stub) {
    let sandbox = edited_web();
    let argocd = sandbox.argocd();
    argocd.store(&(application("idle", "idle") + &application("web", "web")));
    let earlier = AtomicUsize::new(0);
    let stub = Stub::start(move |request| match request.path.contains(part) {
        true => fault(earlier.fetch_add(1, Ordering::Relaxed), request),
        false => real(request),
    });
    let user = json!({"token": argocd.admin.token});
    sandbox.add_raw_context("faulty", json!({"server": stub.url}), user);
    sandbox.set_env("ARGOCD_DIFF_CONTEXT", "faulty");
    (sandbox, stub)
}

fn real(request: &Request) -> Reply {
    ApiServer::shared().forward(request)
}

fn status(code: u16, message: &str) -> Reply {
    Reply::json(code, &json!({"kind": "Status", "message": message}))
}

#[test]
fn a_server_that_is_down() {
    let sandbox = edited_web();
    let server = format!("https://127.0.0.1:{}", free_port());
    sandbox.add_raw_context("down", json!({"server": server}), json!({}));
    let output = sandbox.run(&[]);
    output.assert_fails_with(&[&server, "Connection refused", "--no-cluster"]);
}

#[test]
fn a_server_that_never_answers() {
    let (sandbox, _stub) = with_fault("/", |_, _| Reply::never());
    let output = sandbox.run(&["--request-timeout", "200ms"]);
    output.assert_fails_with(&["did not answer within 200ms", "--request-timeout"]);
}

#[test]
fn passing_faults_are_retried() {
    let (sandbox, _stub) = with_fault(APPLICATIONS, |earlier, request| match earlier {
        0 => real(request).cut_short(),
        1 => status(429, "slow down").header("Retry-After", "0"),
        2 => status(500, "etcd has no leader"),
        _ => real(request),
    });
    assert_shows_the_edit(&sandbox.report(&[]));
}

#[test]
fn a_reply_that_is_always_cut_short() {
    let (sandbox, _stub) = with_fault(APPLICATIONS, |_, request| real(request).cut_short());
    let output = sandbox.run(&[]);
    output.assert_fails_with(&["cannot list Applications", "cannot reach"]);
}

#[test]
fn lasting_overload_and_server_errors_end_the_run() {
    for (part, code, doing) in [
        (APPLICATIONS, 429, "cannot list Applications"),
        ("/applicationsets?", 500, "cannot read ApplicationSets"),
        ("/configmaps/argocd-cm", 503, "cannot read argocd-cm"),
        ("/version", 500, "cannot read the Kubernetes version"),
    ] {
        let fault = move |_, _: &_| status(code, "not now").header("Retry-After", "0");
        let (sandbox, _stub) = with_fault(part, fault);
        let output = sandbox.run(&[]);
        output.assert_fails_with(&[doing, &code.to_string(), "not now"]);
    }
}

#[test]
fn a_reply_that_is_no_list_is_not_an_empty_one() {
    for body in ["<html>Sign in</html>", "{}", r#"{"metadata": {}}"#, ""] {
        let (sandbox, _stub) = with_fault(APPLICATIONS, move |_, _| Reply::new(200, body));
        let output = sandbox.run(&[]);
        output.assert_fails_with(&["as a Kubernetes API server does"]);
    }
}

#[test]
fn an_expired_list_is_read_again_from_its_start() {
    let (sandbox, stub) = with_fault(APPLICATIONS, |_, request| {
        if request.path.contains("continue=") {
            return status(410, "the continue token is too old");
        }
        real(&Request {
            path: request.path.replace("limit=500", "limit=1"),
            ..request.clone()
        })
    });
    let report = sandbox.report(&[]);
    assert_shows_the_edit(&report);
    assert_eq!(report.json["summary"]["applications"]["known"], 2);
    let requests = stub.requests();
    assert!(requests.iter().any(|it| it.path.contains("continue=")));
}

#[test]
fn a_list_that_never_ends() {
    let page = json!({"metadata": {"continue": "more"}, "items": []});
    let (sandbox, _stub) = with_fault(APPLICATIONS, move |_, _| Reply::json(200, &page));
    sandbox.run(&[]).assert_fails_with(&["repeats a page"]);
}

#[test]
fn a_cluster_without_argocds_crds() {
    let (sandbox, _stub) = with_fault("/argoproj.io/", |_, _| Reply::new(404, "not found"));
    let output = sandbox.run(&[]);
    output.assert_fails_with(&["no Application CRD", "--context", "--no-cluster"]);
}

#[test]
fn the_application_set_crd_is_optional() {
    let (sandbox, _stub) = with_fault("/applicationsets?", |_, _| Reply::new(404, "not found"));
    let report = sandbox.report(&[]);
    assert_shows_the_edit(&report);
    assert_eq!(report.warnings(), "");
}

#[test]
fn an_older_server_is_asked_for_each_group_and_may_miss_one() {
    let (sandbox, stub) = with_fault("/api", |_, request| {
        if request.path == "/apis/batch/v1" {
            return status(503, "unavailable").header("Retry-After", "0");
        }
        let mut request = request.clone();
        request.headers.remove("accept");
        real(&request)
    });
    let report = sandbox.report(&[]);
    assert_shows_the_edit(&report);
    assert_eq!(report.findings(), [""; 0]);
    assert_contains(&report.warnings(), "did not list the kinds of batch/v1,");
    assert!(stub.requests().iter().any(|it| it.path == "/apis/apps/v1"));
}
