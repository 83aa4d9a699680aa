//! The GitHub Action and the GitLab template, with a release and a git server on loopback.

use std::fs;

use serde_json::{Value, json};

use super::gitea::PullRequest;
use super::host::{Host, Service};
use super::{branch, edit};
use crate::support::manifests::documents;
use crate::support::sandbox::BINARY;
use crate::support::tools::PROJECT_ROOT;
use crate::support::{Output, REPO_URL, Reply, Sandbox, Stub, assert_contains, config_map};

const VERSION: &str = concat!("v", env!("CARGO_PKG_VERSION"));

/// Serves a release in `dist`, whose binary hands over to the one under test.
fn publish(sandbox: &Sandbox) -> Stub {
    let dist = sandbox.path("dist");
    let releases = Stub::start(move |request| {
        let folder = format!("/org/plugin/releases/download/{VERSION}/");
        let file = request.path.strip_prefix(&folder);
        let bytes = file.and_then(|file| fs::read(dist.join(file)).ok());
        bytes.map_or(Reply::new(404, ""), |bytes| Reply::new(200, bytes))
    });
    let binary = sandbox.script("stand-in", &format!(r#"exec '{BINARY}' "$@""#));
    let package = format!("{PROJECT_ROOT}/krew/package.sh");
    let command = sandbox.program(package, &["--binary", &binary, "--out", "../dist"]);
    let homepage = format!("{}/org/plugin", releases.url);
    command.env("HOMEPAGE", homepage).run().assert_code(0);
    releases
}

/// The apps name the repository's real address, and `main` has gone on since `topic` left it.
fn pull_request() -> PullRequest {
    let pull = PullRequest::open(branch());
    let (sandbox, repo) = (&pull.sandbox, &pull.sandbox.repo);
    let apps = (sandbox.read("repo/apps.yaml")).replace(REPO_URL, &pull.clone_url());
    repo.checkout("main").write("apps.yaml", apps).commit();
    repo.git(&["checkout", "-B", "topic"]);
    edit(sandbox, "large");
    edit(sandbox, "::error::huge ##[error]");
    let later = config_map("api", "quick");
    repo.checkout("main")
        .write("api/config.yaml", later)
        .commit();
    repo.checkout("topic");
    pull.push();
    sandbox.set_env("GIT_SSL_CAINFO", pull.gitea.ca_file());
    sandbox.set_env("ARGOCD_DIFF_NO_CLUSTER", "");
    pull
}

/// Leaves one commit of one branch in `../clone`, without a login.
fn shallow_clone(pull: &PullRequest, url: &str, branch: &str) {
    fs::remove_dir_all(pull.sandbox.path("clone")).ok();
    pull.git(&["clone", "--depth=1", "--branch", branch, url, "../clone"]);
    pull.git(&["-C", "../clone", "checkout", "--detach"]);
    pull.git(&["-C", "../clone", "branch", "-D", branch]);
}

/// Runs the step of `action.yml` as a Gitea runner does.
fn run_action(pull: &PullRequest, releases: &Stub, inputs: &Value) -> Output {
    let (sandbox, gitea) = (&pull.sandbox, pull.gitea);
    let action = &documents(include_str!("../../../action.yml"))[0];
    let step = &action["runs"]["steps"][0];
    let commit = super::head(sandbox);
    let event =
        json!({"pull_request": {"number": 1, "base": {"ref": "main"}, "head": {"sha": commit}}});
    let mut context = json!({"inputs": {}, "github": {
        "token": gitea.token, "server_url": gitea.url, "event": event,
        "action_path": PROJECT_ROOT, "action_repository": "org/plugin",
    }});
    let expression = regex::Regex::new(r"\$\{\{ (\S+) \}\}").unwrap();
    let evaluate = |text: &Value, context: &Value| {
        let look_up = |found: &regex::Captures| {
            let value = context.pointer(&format!("/{}", found[1].replace('.', "/")));
            value.unwrap().as_str().unwrap().to_owned()
        };
        let text = expression.replace_all(text.as_str().unwrap(), look_up);
        // The action and its releases are on a server of their own.
        let homepage = |server: &str| format!("{server}/org/plugin");
        text.replace(&homepage(&gitea.url), &homepage(&releases.url))
    };
    for (name, input) in action["inputs"].as_object().unwrap() {
        let value = evaluate(inputs.get(name).unwrap_or(&input["default"]), &context);
        context["inputs"][name] = value.into();
    }
    let mut command = sandbox.program("bash", &["-ec", step["run"].as_str().unwrap()]);
    for (name, value) in step["env"].as_object().unwrap() {
        command = command.env(name, evaluate(value, &context));
    }
    command
        .env_remove("GITEA_TOKEN")
        .env("GITEA_ACTIONS", "true")
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_SERVER_URL", &gitea.url)
        .env("GITHUB_REPOSITORY", &pull.repository)
        .env(
            "GITHUB_EVENT_PATH",
            sandbox.write("event", event.to_string()),
        )
        .env("GITHUB_PATH", sandbox.path("path"))
        .env("RUNNER_TEMP", sandbox.path("tmp"))
        .current_dir(sandbox.path("clone"))
        .run()
}

#[test]
fn the_action_installs_deepens_and_comments() {
    let pull = pull_request();
    let (sandbox, releases) = (&pull.sandbox, publish(&pull.sandbox));
    shallow_clone(&pull, &pull.clone_url(), "main");
    let of_base = run_action(&pull, &releases, &json!({}));
    assert_contains(&of_base.assert_code(2).stdout, "does not hold the pull");

    shallow_clone(&pull, &pull.clone_url(), "topic");
    let args = "--no-cluster\n--comment-name 'a $(name) *'";
    let output = run_action(&pull, &releases, &json!({"args": args}));
    output.assert_code(0);
    let [comment] = pull.comments().try_into().unwrap();
    assert_contains(&comment, "`a $(name) *`");
    assert_contains(&comment, "Plan: 0 to add, 1 to change");

    let (first, rest) = output.stdout.split_once('\n').unwrap();
    let resume = first.strip_prefix("::stop-commands::").unwrap();
    let report = rest.strip_suffix(&format!("::{resume}::\n")).unwrap();
    assert_contains(report, "##[error]");
    assert!(
        !sandbox
            .read("clone/.git/config")
            .contains(&pull.gitea.token)
    );
    let folder = sandbox.read("path").lines().last().unwrap().to_owned();
    let installed = sandbox.program(format!("{folder}/kubectl-argocd_diff"), &["version"]);
    installed.run().assert_code(0);

    let pinned = json!({"sha256": "0".repeat(64)});
    run_action(&pull, &releases, &pinned).assert_fails_with(&["is not installed"]);

    sandbox.write("clone/web/config.yaml", config_map("web", "a") + "b: c: d");
    let broken = run_action(&pull, &releases, &json!({}));
    let last = broken.assert_code(2).stdout.lines().last().unwrap();
    assert!(
        last.starts_with("::error file=web/config.yaml,line=8,"),
        "{broken}"
    );
}

#[test]
fn an_archive_that_is_not_the_listed_one_is_not_installed() {
    let sandbox = Sandbox::new();
    let releases = publish(&sandbox);
    let install = |version: &str| {
        let release = format!("{}/org/plugin/releases/download/{version}", releases.url);
        let command = sandbox.program(format!("{PROJECT_ROOT}/ci/install.sh"), &[]);
        let command = command.env("PREVIEW_BIN", sandbox.path("installed"));
        command.env("PREVIEW_RELEASE", release).run()
    };
    install("v0.0.0").assert_fails_with(&["cannot download"]);
    let listing = sandbox.read("dist/checksums.txt");
    let (checksum, archive) = listing.trim().split_once("  ").unwrap();
    sandbox.write("dist/checksums.txt", format!("{checksum}  other.tar.gz\n"));
    install(VERSION).assert_fails_with(&["instead of a listed one"]);
    sandbox.write("dist/checksums.txt", &listing);
    sandbox.write(&format!("dist/{archive}"), "something else");
    install(VERSION).assert_fails_with(&[checksum, "is not installed"]);
    assert!(!sandbox.path("installed").exists());
}

#[test]
fn the_gitlab_job_takes_its_base_from_the_project_and_fails_with_its_comment() {
    let pull = pull_request();
    let (sandbox, gitea, _releases) = (&pull.sandbox, pull.gitea, publish(&pull.sandbox));
    let host = Host::start(Service::GitLab, sandbox);
    // The fork has made the change on its own `main`.
    let owner = gitea.new_organisation();
    sandbox.repo.git(&["branch", "--force", "main", "topic"]);
    gitea.publish_repository(&owner, "fork", &sandbox.repo);
    shallow_clone(&pull, &gitea.https_url(&owner, "fork"), "main");

    let job = &documents(&sandbox.read("dist/gitlab-ci.yml"))[0]["argocd-diff"];
    for (name, value) in job["variables"].as_object().unwrap() {
        sandbox.set_env(name, value.as_str().unwrap());
    }
    let project = format!("{}/{}", gitea.url, pull.repository);
    for (name, value) in [
        ("CI_SERVER_URL", gitea.url.as_str()),
        ("CI_JOB_TOKEN", &gitea.token),
        ("CI_COMMIT_SHA", &super::head(sandbox)),
        ("CI_PROJECT_ID", "99"),
        ("CI_MERGE_REQUEST_PROJECT_URL", &project),
        ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main"),
    ] {
        sandbox.set_env(name, value);
    }
    let script: Vec<String> = serde_json::from_value(job["script"].clone()).unwrap();
    let run = || {
        let shell = sandbox.program("sh", &["-ec", &script.concat()]);
        shell.current_dir(sandbox.path("clone")).run()
    };
    run().assert_code(0);
    assert_contains(&host.only_comment(), "Plan: 0 to add, 1 to change");
    assert_contains(&sandbox.read("clone/argocd-diff.html"), "huge");

    host.state().comments.clear();
    host.state().is_read_only = true;
    run().assert_fails_with(&["cannot comment"]);
}
