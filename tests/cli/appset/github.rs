//! GitHub, as a stub that answers in the shapes of its REST API's documentation.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use super::{generate, names};
use crate::support::stub::Request;
use crate::support::{Output, Reply, Sandbox, Stub};

const SHA: &str = "6dcb09b5b57875f334f61aebed695e2e4193db5e";

fn pull(number: u32, labels: &[&str]) -> Value {
    json!({
        "id": 1000 + number,
        "number": number,
        "state": "open",
        "title": "Amazing new feature",
        "user": {"login": "octocat", "id": 1},
        "labels": Vec::from_iter(labels.iter().map(|name| json!({"id": 1, "name": name}))),
        "head": {"label": "octocat:new-topic", "ref": "new-topic", "sha": SHA},
        "base": {"label": "octocat:main", "ref": "main", "sha": "0"},
    })
}

fn repository(name: &str, archived: bool) -> Value {
    json!({
        "id": 1296269,
        "name": name,
        "owner": {"login": "Octo"},
        "ssh_url": format!("git@github.com:Octo/{name}.git"),
        "clone_url": format!("https://github.com/Octo/{name}.git"),
        "default_branch": "main",
        "topics": ["api", "go"],
        "archived": archived,
    })
}

fn branch(name: &str) -> Value {
    json!({"name": name, "commit": {"sha": SHA}, "protected": false})
}

/// The next page's link uses another path, as GitHub's does.
fn first_page(items: Value) -> Reply {
    Reply::json(200, &items).header(
        "Link",
        r#"</repositories/1/x?per_page=100&page=2>; rel="next", </x?page=2>; rel="last""#,
    )
}

pub fn answer(request: &Request) -> Reply {
    let found = |body| Reply::json(200, &body);
    match request.path.strip_prefix("/api/v3/").unwrap_or_default() {
        "repos/octo/shop/pulls?per_page=100" => {
            first_page(json!([pull(1, &["a", "b"]), pull(2, &["a"])]))
        }
        "repos/octo/shop/pulls?per_page=100&page=2" => found(json!([pull(3, &["b", "a"])])),
        "repos/octo/flaky/pulls?per_page=100" => first_page(json!([pull(1, &[])])),
        "orgs/octo/repos?per_page=100" => first_page(json!([
            repository("shop", false),
            repository("empty", false)
        ])),
        "orgs/octo/repos?per_page=100&page=2" => found(json!([repository("old", true)])),
        "repos/Octo/shop/branches/main" | "repos/Octo/old/branches/main" => found(branch("main")),
        "repos/Octo/shop/branches?per_page=100" => first_page(json!([branch("main")])),
        "repos/Octo/shop/branches?per_page=100&page=2" => found(json!([branch("feat/x")])),
        "repos/Octo/shop/contents/deploy/prod?ref=feat%2Fx" => found(json!([{"type": "file"}])),
        _ => Reply::json(404, &json!({"message": "Not Found"})),
    }
}

fn run(stub: &Stub, generator: &str, name: &str) -> Output {
    let generator = generator.replace("$API", &format!("api: '{}'", stub.url));
    generate(&Sandbox::new(), &generator, name, &["--no-cluster"])
}

#[test]
fn pull_requests_come_from_every_page() {
    let generator = "pullRequest: {github: {$API, owner: octo, repo: shop, labels: [a, b]}, values: {v: 'pr-{{.number}}'}}";
    let output = run(
        &Stub::start(answer),
        generator,
        "{{.values.v}} {{.author}} {{.branch}} {{.head_short_sha_7}}",
    );
    assert_eq!(
        names(&output),
        [
            "pr-1 octocat new-topic 6dcb09b",
            "pr-3 octocat new-topic 6dcb09b"
        ]
    );
}

#[test]
fn a_page_that_goes_missing_is_an_error() {
    let generator = "pullRequest: {github: {$API, owner: octo, repo: flaky}, continueOnRepoNotFoundError: true}";
    run(&Stub::start(answer), generator, "{{.number}}").assert_fails_with(&["404"]);
}

#[test]
fn pages_that_never_end_are_an_error() {
    let stub = Stub::start(|_| first_page(json!([])));
    let generator = "pullRequest: {github: {$API, owner: octo, repo: shop}}";
    run(&stub, generator, "{{.number}}").assert_fails_with(&["do not come to an end"]);
}

#[test]
fn an_empty_repository_is_skipped_and_an_archived_one_only_on_request() {
    let stub = Stub::start(answer);
    let all = run(
        &stub,
        "scmProvider: {github: {$API, organization: octo}}",
        "{{.repository}}",
    );
    assert_eq!(names(&all), ["old", "shop"]);
    let generator = "scmProvider: {github: {$API, organization: octo, excludeArchivedRepos: true}}";
    let active = run(
        &stub,
        generator,
        "{{.organization}} {{.repository_id}} {{.url}} {{.labels}} {{.short_sha}}",
    );
    assert_eq!(
        names(&active),
        ["Octo 1296269 git@github.com:Octo/shop.git api,go 6dcb09b5"]
    );
}

#[test]
fn a_result_must_pass_a_repository_filter_and_a_branch_filter() {
    let filters = "[{repositoryMatch: ^shop}, {pathsExist: [deploy/prod]}]";
    let generator = format!(
        "scmProvider: {{github: {{$API, organization: octo, allBranches: true}}, filters: {filters}}}"
    );
    assert_eq!(
        names(&run(
            &Stub::start(answer),
            &generator,
            "{{.repository}} {{.branch}}"
        )),
        ["shop feat/x"]
    );
}

#[test]
fn a_rate_limit_is_waited_for_only_if_it_ends_soon() {
    let limited_once = |seconds: i64| {
        let is_first = AtomicBool::new(true);
        let stub = Stub::start(
            move |request| match is_first.swap(false, Ordering::Relaxed) {
                true => Reply::json(403, &json!({"message": "API rate limit exceeded"}))
                    .header("x-ratelimit-remaining", "0")
                    .header(
                        "x-ratelimit-reset",
                        &(jiff::Timestamp::now().as_second() + seconds).to_string(),
                    ),
                false => answer(request),
            },
        );
        run(
            &stub,
            "pullRequest: {github: {$API, owner: octo, repo: shop}}",
            "{{.number}}",
        )
    };
    assert_eq!(names(&limited_once(1)), ["1", "2", "3"]);
    limited_once(3600).assert_fails_with(&["rate limit is used up", "GITHUB_TOKEN"]);
}
