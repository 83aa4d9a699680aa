use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::{HeaderMap, HeaderName, LINK};

use super::*;
use crate::error::Result;
use crate::fetch::testing::{self, BASIC, Stub, assert_fails, authorization, saw_no_credential};
use crate::net::Retry;
use crate::parallel;

fn send(request: &Request) -> Result<Vec<u8>> {
    Http::new(|_| None).send(request)?.successful()
}

fn get(url: &str) -> Request {
    Request::get(parse_url(url).unwrap())
}

fn redirect(status: u16, to: &str) -> testing::Reply {
    testing::Reply::new(status, "").header("Location", to)
}

/// Gives `fault` to the first three requests.
fn flaky(fault: fn() -> testing::Reply) -> Stub {
    let count = AtomicUsize::new(0);
    Stub::start(move |_| match count.fetch_add(1, SeqCst) {
        0..3 => fault(),
        _ => testing::Reply::new(200, "whole"),
    })
}

#[test]
fn a_passing_fault_is_retried() {
    let faults: [fn() -> testing::Reply; 5] = [
        || testing::Reply::new(500, ""),
        || testing::Reply::new(503, ""),
        || testing::Reply::new(429, ""),
        || testing::Reply::new(403, "").header("Retry-After", "0"),
        || testing::Reply::new(200, "half of this").cut_short(),
    ];
    for fault in faults {
        assert_eq!(send(&get(&flaky(fault).url)).unwrap(), b"whole");
    }
}

#[test]
fn a_lasting_fault_is_an_error_after_four_attempts() {
    let failing = Stub::start(|_| testing::Reply::new(500, ""));
    assert_fails(send(&get(&failing.url)), "500 Internal Server Error");
    assert_eq!(failing.requests().len(), 4);

    let breaking = Stub::start(|_| testing::Reply::new(200, "half of this").cut_short());
    assert_fails(send(&get(&breaking.url)), "broke off");

    let closed = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    assert_fails(send(&get(&format!("http://{closed}"))), "cannot reach");
}

#[test]
fn a_refusal_is_not_retried_and_quotes_nothing_secret() {
    for status in [401, 403, 404] {
        let stub = Stub::start(move |_| testing::Reply::new(status, "planted"));
        let url = format!(
            "http://me:planted@{}/file?signature=planted",
            testing::host(&stub)
        );
        let text = testing::failure(send(&get(&url)));
        assert!(text.contains(&format!("/file answered {status}")), "{text}");
        assert!(!text.contains("planted"), "{text}");
        assert_eq!(stub.requests().len(), 1);
    }
}

#[test]
fn a_long_retry_after_is_reported_rather_than_cut_short() {
    let stub = Stub::start(|_| testing::Reply::new(429, "").header("Retry-After", "3600"));
    assert_fails(send(&get(&stub.url)), "asks for 3600 s");
    assert_eq!(stub.requests().len(), 1);
}

#[test]
fn each_services_rate_limit_gives_its_own_pause() {
    let pause = |status, headers: &[(&'static str, &str)], body: &str| {
        let header =
            |&(name, value): &(_, &str)| (HeaderName::from_static(name), value.parse().unwrap());
        let reply = Reply {
            status: StatusCode::from_u16(status).unwrap(),
            headers: headers.iter().map(header).collect(),
            url: parse_url("https://host.test").unwrap(),
            body: (),
            complaint: body.into(),
        };
        match rate_limit::fault_in(&reply, &get("https://host.test").once())?.retry {
            Retry::After(pause) => Some(pause.as_secs()),
            _ => None,
        }
    };
    let reset = (jiff::Timestamp::now().as_second() + 1000).to_string();
    let github = [
        ("x-ratelimit-remaining", "0"),
        ("x-ratelimit-reset", &reset),
    ];
    let gitlab = [("ratelimit-remaining", "0"), ("ratelimit-reset", &reset)];
    for (status, headers) in [(403, github), (429, github), (429, gitlab)] {
        assert!((900..=1001).contains(&pause(status, &headers, "").unwrap()));
    }
    let with_quota = [("x-ratelimit-remaining", "7"), github[1]];
    let secondary = r#"{"message": "You have exceeded a secondary rate limit."}"#;
    assert_eq!(pause(403, &with_quota, secondary), Some(60));
    assert_eq!(
        pause(403, &[("retry-after", "5"), github[0], github[1]], ""),
        Some(5)
    );
    assert_eq!(pause(403, &with_quota, "Forbidden"), None);
}

#[test]
fn a_request_for_once_is_repeated_only_after_a_rate_limit() {
    let http = Http::new(|_| None);
    let once = |stub: &Stub| http.send(&get(&stub.url).once().keep_error_body());
    let failing = flaky(|| testing::Reply::new(500, "why"));
    assert_eq!(once(&failing).unwrap().body, b"why");
    let breaking = flaky(|| testing::Reply::new(200, "half of this").cut_short());
    assert_fails(once(&breaking), "broke off");
    let limited = flaky(|| testing::Reply::new(429, ""));
    assert_eq!(once(&limited).unwrap().body, b"whole");
}

#[test]
fn secrets_follow_a_redirect_only_within_their_server() {
    let other = Stub::start(|_| testing::Reply::new(200, "moved"));
    let target = other.url.clone();
    let own = Stub::start(move |request| match request.path.as_str() {
        "/" => redirect(307, "/near"),
        _ => redirect(307, &target),
    });
    let request = Request::post(parse_url(&own.url).unwrap(), "text/plain", "planted")
        .authorization(Some(BASIC))
        .and_then(|request| {
            request.secret_header(HeaderName::from_static("private-token"), "planted")
        });
    assert_eq!(send(&request.unwrap()).unwrap(), b"moved");

    assert_eq!(authorization(&own.requests()[1]), BASIC);
    assert!(saw_no_credential(&other));
    assert!(!other.requests()[0].headers.contains_key("private-token"));
    assert!(other.requests()[0].body.is_empty());
}

#[test]
fn only_an_upgrade_to_https_stays_with_the_server() {
    let same = |from, to| is_same_server(&parse_url(from).unwrap(), &parse_url(to).unwrap());
    assert!(same("http://host.test/a", "https://host.test/b"));
    assert!(!same("https://host.test", "http://host.test"));
    assert!(!same("https://host.test", "https://host.test:8443"));
    assert!(!same("https://host.test", "https://files.host.test"));
}

#[test]
fn redirects_end_and_stay_on_the_web() {
    let endless = Stub::start(|_| redirect(302, "/again"));
    assert_fails(send(&get(&endless.url)), "redirects more than");
    let local = Stub::start(|_| redirect(302, "file:///values.yaml"));
    assert_fails(send(&get(&local.url)), "302 Found");
}

#[test]
fn metadata_addresses_are_told_from_private_ones() {
    let is_refused = |text: &str| client::is_metadata_address(text.parse().unwrap());
    for address in ["169.254.0.1", "::ffff:169.254.0.1", "fe80::1"] {
        assert!(is_refused(address), "{address}");
    }
    for address in ["127.0.0.1", "10.0.0.1", "192.168.1.1", "::1"] {
        assert!(!is_refused(address), "{address}");
    }
}

#[test]
fn requests_to_one_host_are_bounded() {
    static RUNNING: AtomicUsize = AtomicUsize::new(0);
    static MOST: AtomicUsize = AtomicUsize::new(0);
    let stub = Stub::start(|_| {
        MOST.fetch_max(RUNNING.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::sleep(Duration::from_millis(20));
        RUNNING.fetch_sub(1, SeqCst);
        testing::Reply::new(200, "")
    });
    let http = Http::new(|_| None);
    parallel::map(&[(); 24], 24, |()| http.send(&get(&stub.url)).unwrap());
    assert!(MOST.load(SeqCst) <= hosts::REQUESTS_PER_HOST);
}

#[test]
fn the_next_page_is_found_among_other_links() {
    let links = r#"</first>; rel="first", </list?last=a,b>; rel="next""#;
    let reply = Reply {
        status: StatusCode::OK,
        headers: HeaderMap::from_iter([(LINK, links.parse().unwrap())]),
        url: parse_url("https://host.test/list").unwrap(),
        body: (),
        complaint: Vec::new(),
    };
    assert_eq!(
        reply.next_page().unwrap().as_str(),
        "https://host.test/list?last=a,b"
    );
}
