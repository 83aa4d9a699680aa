//! GitLab, as a stub that answers in the shapes of its REST API's documentation.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use super::{generate, names};
use crate::support::stub::Request;
use crate::support::{Output, Reply, Sandbox, Stub, assert_contains};

const TOKEN: &str = "planted-gitlab-token";

fn merge_request(iid: u32) -> Value {
    json!({
        "id": 1000 + iid,
        "iid": iid,
        "title": "Manual job rules",
        "author": {"id": 1, "username": "admin"},
        "source_branch": "manual-job-rules",
        "target_branch": "main",
        "labels": ["a", "b"],
        "sha": "8888888888888888888888888888888888888888",
    })
}

fn project(id: u32, path: &str, default_branch: Option<&str>) -> Value {
    json!({
        "id": id,
        "name": path.to_uppercase(),
        "path": path,
        "namespace": {"path": "team", "full_path": "acme/team"},
        "default_branch": default_branch,
        "ssh_url_to_repo": format!("git@gitlab.example.com:acme/team/{path}.git"),
        "http_url_to_repo": format!("https://gitlab.example.com/acme/team/{path}.git"),
        "topics": ["go"],
    })
}

fn answer(request: &Request) -> Reply {
    if request
        .headers
        .get("private-token")
        .is_none_or(|token| token != TOKEN)
    {
        return Reply::json(401, &json!({"message": "401 Unauthorized"}));
    }
    let (path, query) = request.path.split_once('?').unwrap_or((&request.path, ""));
    let found = |body| Reply::json(200, &body);
    let pages = |first, second| match query.ends_with("&page=2") {
        false => found(first).header("X-Next-Page", "2"),
        true => found(second).header("X-Next-Page", ""),
    };
    let projects = || {
        pages(
            json!([project(7, "shop", Some("main")), project(8, "empty", None)]),
            json!([project(9, "docs", Some("main"))]),
        )
    };
    match path.strip_prefix("/api/v4/").unwrap_or_default() {
        "projects/acme%2Fshop/merge_requests" => {
            pages(json!([merge_request(1)]), json!([merge_request(2)]))
        }
        "projects/acme%2Fbare/merge_requests" => {
            let mut request = merge_request(1);
            request["labels"] = json!([]);
            found(json!([request]))
        }
        "groups/acme/projects" => projects().header("X-Total-Pages", "2"),
        "groups/huge/projects" => projects(),
        "projects/7/repository/branches/main" | "projects/9/repository/branches/main" => found(
            json!({"name": "main", "commit": {"id": "7b5c3cc8be40ee16", "short_id": "7b5c3cc"}}),
        ),
        "projects/7/repository/files/deploy%2Fapp.yaml" => found(json!({"file_name": "app.yaml"})),
        "projects/7/repository/tree" if query == "path=deploy&ref=main" => {
            found(json!([{"type": "blob"}]))
        }
        _ => Reply::json(404, &json!({"message": "404 Not Found"})),
    }
}

fn run(stub: &Stub, generator: &str, name: &str) -> Output {
    let sandbox = Sandbox::new();
    sandbox.set_env("GITLAB_TOKEN", TOKEN);
    let generator = generator.replace("$API", &format!("api: '{}/'", stub.url));
    generate(
        &sandbox,
        &generator,
        name,
        &["--no-cluster", "--allow-host", "127.0.0.1"],
    )
}

#[test]
fn merge_requests_are_narrowed_by_the_server_and_come_from_every_page() {
    let stub = Stub::start(answer);
    let generator = "pullRequest: {gitlab: {$API, project: acme/shop, labels: [a, b], pullRequestState: opened}}";
    let output = run(
        &stub,
        generator,
        "{{.number}} {{.author}} {{.branch}} {{.labels}}",
    );
    assert_eq!(
        names(&output),
        [
            "1 admin manual-job-rules [a b]",
            "2 admin manual-job-rules [a b]"
        ]
    );
    assert_contains(
        &stub.requests()[0].path,
        "?labels=a%2Cb&state=opened&per_page=100",
    );
}

#[test]
fn a_merge_request_without_labels_has_an_empty_list_of_them() {
    let generator = "pullRequest: {gitlab: {$API, project: acme/bare}}";
    let output = run(&Stub::start(answer), generator, "{{toJson .labels}}");
    assert_eq!(names(&output), ["[]"]);
}

#[test]
fn projects_are_chosen_by_files_and_folders() {
    let stub = Stub::start(answer);
    let all = run(
        &stub,
        "scmProvider: {gitlab: {$API, group: acme, includeSubgroups: true, topic: go}}",
        "{{.repository}}",
    );
    assert_eq!(names(&all), ["docs", "shop"]);
    assert_contains(
        &stub.requests()[0].path,
        "?include_subgroups=true&with_shared=true&topic=go&per_page=100",
    );
    let generator = "scmProvider: {gitlab: {$API, group: acme}, cloneProtocol: https, filters: [{pathsExist: [deploy, deploy/app.yaml]}]}";
    let chosen = run(
        &stub,
        generator,
        "{{.organization}} {{.url}} {{.short_sha_7}} {{.labels}}",
    );
    assert_eq!(
        names(&chosen),
        ["acme/team https://gitlab.example.com/acme/team/shop.git 7b5c3cc go"]
    );
}

#[test]
fn projects_end_after_a_page_that_gives_no_total() {
    let output = run(
        &Stub::start(answer),
        "scmProvider: {gitlab: {$API, group: huge}}",
        "{{.repository}}",
    );
    assert_eq!(names(&output), ["shop"]);
    assert_contains(&output.stderr, "Argo CD reads only the first");
}

#[test]
fn too_many_requests_are_tried_again() {
    let is_first = AtomicBool::new(true);
    let stub = Stub::start(
        move |request| match is_first.swap(false, Ordering::Relaxed) {
            true => Reply::new(429, "Retry later").header("Retry-After", "0"),
            false => answer(request),
        },
    );
    let output = run(
        &stub,
        "pullRequest: {gitlab: {$API, project: acme/shop}}",
        "{{.number}}",
    );
    assert_eq!(names(&output), ["1", "2"]);
}
