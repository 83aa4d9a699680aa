use super::commits::Commits;
use super::refs::Naming;
use super::submodules::absolute_url;
use crate::argocd::Project;
use crate::error::Result;
use crate::fetch::Fetcher;
use crate::fetch::location::Location;
use crate::fetch::testing::*;

const COMMIT: &str = "1111111111111111111111111111111111111111";

/// Lists one branch, in the protocol of a plain file server.
fn listing(request: &Request) -> Reply {
    match request.path.contains("/info/refs") {
        true => Reply::new(200, format!("{COMMIT}\trefs/heads/main\n")),
        false => Reply::new(404, ""),
    }
}

fn private_listing(request: &Request) -> Reply {
    match authorization(request) {
        BASIC => listing(request),
        _ => Reply::new(401, ""),
    }
}

fn moved(to: &str) -> Reply {
    Reply::new(301, "").header(
        "Location",
        &format!("{to}/info/refs?service=git-upload-pack"),
    )
}

fn main_branch(fetcher: &Fetcher, url: &str) -> Result<String> {
    let client = fetcher.client();
    let (location, project) = (Location::parse_git(url)?, Project::unknown("default"));
    let look_up = |mode| client.credentials.for_source(mode, &location, &project);
    let commits = Commits::new(client.clone());
    let refs = client.with_access(&location, None, look_up, |access| commits.refs(access))?;
    Ok(refs.resolve("main", Naming::Git)?.commit)
}

#[test]
fn a_bearer_token_beats_a_password_unless_that_is_forced() {
    // `x-access-token:p`, since the Secret names no user.
    let basic = "Basic eC1hY2Nlc3MtdG9rZW46cA==";
    for (force, expected) in [("false", "Bearer t"), ("true", basic)] {
        let server = Stub::start(listing);
        let url = format!("{}/repo", server.url);
        let fields = [
            ("password", "p"),
            ("bearerToken", "t"),
            ("forceHttpBasicAuth", force),
        ];
        let fetcher = Fetcher::new(options(&[secret("repository", "git", &url, &fields)]));
        main_branch(&fetcher, &url).unwrap();
        assert_eq!(authorization(&server.requests()[0]), expected);
    }
}

#[test]
fn a_credential_follows_a_redirect_within_its_server() {
    let server = Stub::start(|request| match request.path.starts_with("/old/") {
        true => moved("/new.git"),
        false => private_listing(request),
    });
    let url = format!("{}/old", server.url);
    let fetcher = Fetcher::new(options(&[secret("repository", "git", &url, &LOGIN)]));
    assert_eq!(main_branch(&fetcher, &url).unwrap(), COMMIT);
}

#[test]
fn a_credential_does_not_follow_a_redirect_to_another_host() {
    for is_private in [false, true] {
        let other = Stub::start(if is_private { private_listing } else { listing });
        let target = format!("{}/repo", other.url);
        let own = Stub::start(move |_| moved(&target));
        let url = format!("{}/repo", own.url);
        let secrets = [secret("repository", "git", &url, &LOGIN)];

        let outcome = main_branch(&Fetcher::new(options(&secrets)), &url);
        assert!(saw_no_credential(&other));
        if is_private {
            assert_fails(outcome, &format!("--allow-host {}", host(&other)));
        } else {
            assert_eq!(outcome.unwrap(), COMMIT);
        }
        assert_eq!(
            main_branch(&allowing(&other, &secrets), &url).unwrap(),
            COMMIT
        );
    }
}

#[test]
fn a_login_in_the_url_is_used_and_never_shown() {
    let server = Stub::start(|request| match request.path.starts_with("/repo/") {
        true => private_listing(request),
        false => Reply::new(403, format!("planted-password {BASIC}"))
            .header("Content-Type", "text/plain"),
    });
    let url = |name| format!("http://robot:planted-password@{}/{name}", host(&server));
    let fetcher = Fetcher::new(options(&[]));
    assert_eq!(main_branch(&fetcher, &url("repo")).unwrap(), COMMIT);
    let text = failure(fetch(&fetcher, &url("echo"), "", "main"));
    assert!(text.contains("403") && text.contains("***"), "{text}");
    assert!(
        !text.contains("planted") && !text.contains(&BASIC[6..]),
        "{text}"
    );
}

#[test]
fn git_is_retried_for_a_fault_and_not_for_a_refusal() {
    for (status, attempts, hint) in [
        (500, 4, "try again"),
        (429, 4, "try again"),
        (401, 1, "--repo-creds local"),
        (403, 1, "--repo-creds local"),
        (404, 1, "--repo-creds local"),
    ] {
        let server = Stub::start(move |_| Reply::new(status, ""));
        assert_fails(main_branch(&Fetcher::new(options(&[])), &server.url), hint);
        assert_eq!(server.requests().len(), attempts, "{status}");
    }
}

#[test]
fn a_submodules_url_is_relative_to_its_parent() {
    for (parent, url, expected) in [
        (
            "https://host.test/org/app.git",
            "../lib.git",
            "https://host.test/org/lib.git",
        ),
        (
            "https://host.test/org/app/",
            "./lib",
            "https://host.test/org/app/lib",
        ),
        (
            "https://host.test/app",
            "../../other.test/lib",
            "https://host.test/other.test/lib",
        ),
        (
            "git@host.test:org/app.git",
            "../../team/lib",
            "git@host.test:team/lib",
        ),
        (
            "ssh://git@host.test:2222/org/app",
            "../lib",
            "ssh://git@host.test:2222/org/lib",
        ),
        (
            "https://host.test/app",
            "git@other.test:lib",
            "git@other.test:lib",
        ),
    ] {
        assert_eq!(absolute_url(parent, url), expected);
    }
}
