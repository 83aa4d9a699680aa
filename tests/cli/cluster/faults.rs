//! A faulty API server gives the right answer or a clear error, and never "no changes".

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::{assert_shows_the_edit, edited_web};
use crate::support::daemon::free_port;
use crate::support::sandbox::BINARY;
use crate::support::stub::Request;
use crate::support::{ApiServer, Reply, Sandbox, Stub, application, assert_contains, assert_lacks};

const APPLICATIONS: &str = "/applications?";

/// Puts a stub before the real server. `fault` answers the requests whose path holds `part`, and
/// is told how many of them came before.
pub fn with_fault(
    part: &'static str,
    fault: impl Fn(usize, &Request) -> Reply + Send + Sync + 'static,
) -> (Sandbox, Stub) {
    let sandbox = edited_web();
    let argocd = sandbox.argocd();
    let idle = application("idle", "idle").replace("namespace: default", "namespace: idle");
    argocd.store(&(idle + &application("web", "web")));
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

pub fn real(request: &Request) -> Reply {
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
    let (sandbox, _stub) = with_fault("/argoproj.io/", |_, _| {
        Reply::new(404, "404 page not found\n")
    });
    let output = sandbox.run(&[]);
    output.assert_fails_with(&["no Application CRD", "--context", "--no-cluster"]);
}

#[test]
fn a_gateways_404_is_not_a_missing_object() {
    for (part, doing) in [
        ("/applicationsets?", "cannot read ApplicationSets"),
        ("/configmaps/argocd-cm", "cannot read argocd-cm"),
    ] {
        let (sandbox, _stub) = with_fault(part, |_, _| Reply::new(404, "<html>404</html>"));
        sandbox.run(&[]).assert_fails_with(&[doing, "404"]);
    }
}

#[test]
fn a_rate_limit_is_waited_out_as_often_as_kubectl_does() {
    let (sandbox, _stub) = with_fault(APPLICATIONS, |earlier, request| match earlier % 11 {
        10 => real(request),
        _ => status(429, "slow down").header("Retry-After", "0"),
    });
    let list = [
        "--context=faulty",
        "get",
        "--raw=/apis/argoproj.io/v1alpha1/applications?limit=1",
    ];
    let kubectl = sandbox.program("kubectl", &list).run();
    // It sends no token over plain HTTP, and so gets as far as the real server's refusal.
    assert_lacks(&kubectl.text(), "slow down");
    assert_shows_the_edit(&sandbox.report(&[]));
}

#[test]
fn the_application_set_crd_is_optional() {
    let (sandbox, _stub) = with_fault("/applicationsets?", |_, _| {
        Reply::new(404, "404 page not found\n")
    });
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

#[test]
fn a_reply_past_the_limit_names_it_even_under_a_cap_on_memory() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    // It announces no length, and only the list of Applications is large.
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let lines = BufReader::new(&client).lines().map_while(Result::ok);
            let head = String::from_iter(lines.take_while(|line| !line.is_empty()));
            let megabytes = if head.contains(APPLICATIONS) { 513 } else { 0 };
            client.write_all(b"HTTP/1.0 200 OK\r\n\r\n").ok();
            let spaces = vec![b' '; 1 << 20];
            (0..megabytes)
                .try_for_each(|_| client.write_all(&spaces))
                .ok();
        }
    });
    let sandbox = edited_web();
    sandbox.add_raw_context("flood", json!({"server": url}), json!({}));
    let capped = r#"ulimit -v 1048576; exec "$0" --argocd-namespace=argocd"#;
    let output = sandbox.program("sh", &["-c", capped, BINARY]).run();
    output.assert_fails_with(&["cannot list Applications", "passes the limit of 512 MB"]);
}
