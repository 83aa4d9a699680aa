//! The jobs in `docs/ci.md`, as they are written there.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{code_blocks, distinct_config_maps, two_edited_apps};
use crate::support::manifests::documents;
use crate::support::sandbox::BINARY;
use crate::support::{Reply, Sandbox, Stub, assert_contains, tools};

const PAGE: &str = include_str!("../../../docs/ci.md");
const BOT: u64 = 7;
/// More than a page of them, and each pretends to be ours.
const STRANGERS_COMMENTS: usize = 120;

type Comments = Arc<Mutex<Vec<Value>>>;

fn comment(id: u64, author: u64, body: &Value) -> Value {
    let login = if author == BOT {
        "github-actions[bot]"
    } else {
        "stranger"
    };
    json!({"id": id, "body": body, "user": {"login": login}, "author": {"id": author}})
}

/// The comments of one pull request, in the shapes of both hosts.
fn host(comments: Comments) -> Stub {
    Stub::start(move |request| {
        if !request
            .headers
            .values()
            .any(|value| value.ends_with("the-token"))
        {
            return Reply::new(401, "");
        }
        let mut comments = comments.lock().unwrap();
        let sent: Value = serde_json::from_slice(&request.body).unwrap_or_default();
        let number = request
            .path
            .rsplit(['/', '='])
            .next()
            .unwrap()
            .parse()
            .unwrap_or(0_usize);
        let position = comments.iter().position(|comment| comment["id"] == number);
        match (request.method.as_str(), position) {
            ("GET", _) if request.path == "/user" => return Reply::json(200, &json!({"id": BOT})),
            ("GET", _) => {
                return Reply::json(
                    200,
                    &json!(comments.chunks(100).nth(number - 1).unwrap_or_default()),
                );
            }
            ("POST", _) => {
                let id = comments.len() as u64;
                comments.push(comment(id, BOT, &sent["body"]));
            }
            ("PATCH" | "PUT", Some(position)) => comments[position]["body"] = sent["body"].clone(),
            ("DELETE", Some(position)) => drop(comments.remove(position)),
            _ => return Reply::new(404, ""),
        }
        Reply::json(200, &json!({}))
    })
}

fn runner(api_url: &str) -> Sandbox {
    let sandbox = two_edited_apps();
    sandbox.script("kubectl-argocd-diff", &format!(r#"exec '{BINARY}' "$@""#));
    sandbox
        .repo
        .git(&["update-ref", "refs/remotes/origin/main", "main"]);
    sandbox.set_env("CI_PROJECT_DIR", sandbox.repo.root());
    for (name, value) in [
        ("GITHUB_API_URL", api_url),
        ("GITHUB_BASE_REF", "main"),
        ("GITHUB_REPOSITORY", "org/gitops"),
        ("NUMBER", "1"),
        ("TOKEN", "the-token"),
        ("CI_API_V4_URL", api_url),
        ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main"),
        ("CI_MERGE_REQUEST_PROJECT_ID", "1"),
        ("CI_MERGE_REQUEST_IID", "1"),
        ("GITLAB_COMMENT_TOKEN", "the-token"),
    ] {
        sandbox.set_env(name, value);
    }
    sandbox
}

fn keeps_its_comments_up_to_date(preview: &Value, post: &Value) {
    let forged = json!("<!-- argocd-diff part 1 -->");
    let strangers = (0..STRANGERS_COMMENTS as u64).map(|id| comment(id, 1, &forged));
    let comments = Comments::new(Mutex::new(strangers.collect()));
    let host = host(Arc::clone(&comments));
    let sandbox = runner(&host.url);
    let run_job = |expected_code| {
        let scratch = tempfile::tempdir().unwrap();
        for (script, code) in [(preview, expected_code), (post, 0)] {
            let bash =
                sandbox.program("bash", &["-eo", "pipefail", "-c", script.as_str().unwrap()]);
            bash.env("RUNNER_TEMP", scratch.path())
                .run()
                .assert_code(code);
        }
        let comments = comments.lock().unwrap();
        let (strangers, ours) = comments.split_at(STRANGERS_COMMENTS);
        assert!(strangers.iter().all(|comment| comment["body"] == forged));
        Vec::from_iter(
            ours.iter()
                .map(|comment| comment["body"].as_str().unwrap().to_owned()),
        )
    };

    sandbox
        .repo
        .write("web/more.yaml", distinct_config_maps(450, "new"));
    let long = run_job(0);
    assert_eq!(long.len(), 2);
    assert_contains(&long[1], "(2/2)");

    sandbox.repo.remove("web/more.yaml");
    let short = run_job(0);
    assert_eq!(short.len(), 1);
    assert_contains(&short[0], "Plan: 0 to add, 3 to change");

    sandbox
        .repo
        .git(&["update-ref", "-d", "refs/remotes/origin/main"]);
    assert_contains(&run_job(2)[0], "The preview failed");
}

#[test]
fn the_github_job_is_valid_and_keeps_its_comments_up_to_date() {
    let text = code_blocks(PAGE, "yaml")[0];
    let sandbox = Sandbox::new();
    let file = sandbox.write("workflow.yaml", text);
    sandbox
        .program(tools::path("actionlint"), &[&file])
        .run()
        .assert_code(0);

    let workflow = &documents(text)[0];
    let steps = workflow["jobs"]["diff"]["steps"].as_array().unwrap();
    let script = |name: &str| &steps.iter().find(|step| step["name"] == name).unwrap()["run"];
    keeps_its_comments_up_to_date(script("Preview"), script("Comment"));
}

#[test]
fn the_gitlab_job_keeps_its_comments_up_to_date() {
    let job = &documents(code_blocks(PAGE, "yaml")[1])[0]["argocd-diff"];
    keeps_its_comments_up_to_date(&job["script"][0], &job["after_script"][0]);
}
