//! `--comment` against a real Gitea.

use reqwest::Method;
use serde_json::{Value, json};

use super::{branch, edit, grow, head};
use crate::fetch::gitea::{Gitea, PASSWORD, USER};
use crate::support::api_server::unique_name;
use crate::support::{Output, Sandbox, assert_contains, assert_lacks, wait_until};

/// Pull request 1 of a new private repository, from the sandbox's `topic` into `main`.
pub struct PullRequest {
    pub gitea: &'static Gitea,
    /// `owner/name`
    pub repository: String,
    pub sandbox: Sandbox,
}

impl PullRequest {
    /// The sandbox has a token with the least rights that the docs name.
    pub fn open(sandbox: Sandbox) -> Self {
        let gitea = Gitea::shared();
        let owner = gitea.new_organisation();
        gitea.publish_repository(&owner, "gitops", &sandbox.repo);
        sandbox.set_env("SSL_CERT_FILE", gitea.ca_file());
        let this = Self {
            gitea,
            repository: format!("{owner}/gitops"),
            sandbox,
        };
        this.use_token(&["write:issue", "read:repository", "read:user"]);
        wait_until("Gitea has taken in the push", || {
            this.get("")["empty"] == false && this.get("/branches/topic")["name"] == "topic"
        });
        let options = json!({"title": "Edit", "head": "topic", "base": "main"});
        this.post("/pulls", &options);
        this
    }

    fn use_token(&self, scopes: &[&str]) {
        let options = json!({"name": unique_name("token"), "scopes": scopes});
        let token = self.gitea.post(&format!("/users/{USER}/tokens"), &options);
        (self.sandbox).set_env("GITEA_TOKEN", token["sha1"].as_str().unwrap());
    }

    fn get(&self, path: &str) -> Value {
        let path = format!("/api/v1/repos/{}{path}", self.repository);
        let reply = self.gitea.request(Method::GET, &path).send();
        reply.unwrap().json().unwrap()
    }

    fn post(&self, path: &str, body: &Value) -> Value {
        (self.gitea).post(&format!("/repos/{}{path}", self.repository), body)
    }

    /// Runs git with the right to use the server.
    pub fn git(&self, args: &[&str]) {
        let trust = format!("http.sslCAInfo={}", self.gitea.ca_file());
        let (url, host) = (&self.gitea.url, &self.gitea.host);
        let login = format!("url.https://{USER}:{PASSWORD}@{host}.insteadOf={url}");
        let settings = ["-c", &trust, "-c", &login];
        self.sandbox.repo.git(&[&settings, args].concat());
    }

    pub fn clone_url(&self) -> String {
        format!("{}/{}.git", self.gitea.url, self.repository)
    }

    pub fn push(&self) {
        self.git(&["push", "--force", &self.clone_url(), "main", "topic"]);
        let commit = self.sandbox.repo.git(&["rev-parse", "topic"]);
        wait_until("the pull request has moved", || {
            self.get("/pulls/1")["head"]["sha"] == commit
        });
    }

    fn comment(&self, args: &[&str]) -> Output {
        let flag = format!("--comment={}/{}/pulls/1", self.gitea.url, self.repository);
        self.sandbox.command(&[&flag]).args(args).run()
    }

    pub fn comments(&self) -> Vec<String> {
        let comments = self.get("/issues/1/comments");
        let body = |comment: &Value| comment["body"].as_str().unwrap().to_owned();
        comments.as_array().unwrap().iter().map(body).collect()
    }

    /// A new user who may read the repository.
    fn new_reader(&self) -> String {
        let name = unique_name("reader");
        let email = format!("{name}@example.test");
        let user = json!({"username": name, "email": email, "password": PASSWORD, "must_change_password": false});
        self.gitea.post("/admin/users", &user);
        let path = format!("/api/v1/repos/{}/collaborators/{name}", self.repository);
        let request = self.gitea.request(Method::PUT, &path);
        let reply = request.json(&json!({"permission": "read"})).send();
        assert!(reply.unwrap().status().is_success());
        name
    }
}

#[test]
fn the_comments_grow_and_shrink_with_the_report_and_leave_copies_alone() {
    let pull = PullRequest::open(branch());
    let (sandbox, first_commit) = (&pull.sandbox, head(&pull.sandbox));
    pull.comment(&[]).assert_code(1);
    let [first] = pull.comments().try_into().unwrap();
    assert_contains(&first, &format!("Commit {first_commit}\n"));
    let as_reader = format!("/issues/1/comments?sudo={}", pull.new_reader());
    pull.post(&as_reader, &json!({"body": first}));

    grow(sandbox, 150);
    pull.push();
    pull.comment(&["--show-hidden"]).assert_code(1);
    let [one, copy, two, three] = pull.comments().try_into().unwrap();
    assert_eq!(copy, first);
    for (body, position) in [(one, "(1/3)"), (two, "(2/3)"), (three, "(3/3)")] {
        assert_contains(&body, position);
    }

    sandbox.repo.remove("web/more.yaml");
    edit(sandbox, "small");
    pull.push();
    pull.comment(&[]).assert_code(0);
    let settled = pull.comments();
    assert_contains(&settled[0], "No changes.");
    assert_eq!(settled[1..], [first]);

    let slow = pull.comment(&["--target", &first_commit]);
    assert_contains(&slow.assert_code(1).stderr, "is left as it is");
    assert_eq!(pull.comments(), settled);
}

#[test]
fn all_environments_share_one_comment_and_other_previews_get_their_own() {
    let pull = PullRequest::open(branch());
    pull.sandbox.set_env("ARGOCD_DIFF_NO_CLUSTER", "");
    let config = "{no-cluster: true, environments: [{name: production}, {name: staging}]}";
    let config = pull.sandbox.write("config.yaml", config);
    let comment = |args: &[&str]| {
        pull.comment(&[&["--config", &config], args].concat())
            .assert_code(1);
        pull.comments().len()
    };
    assert_eq!([comment(&[]), comment(&[])], [1, 1]);
    assert_eq!(comment(&["--env", "staging"]), 2);
    assert_eq!(comment(&["--env", "staging", "web", "--against", "api"]), 3);
    assert_eq!(comment(&["--env", "staging", "web"]), 4);
    assert_eq!(comment(&["--target-kube-version", "1.35.0"]), 5);
}

#[test]
fn the_branch_mentions_no_one() {
    let pull = PullRequest::open(branch());
    let reader = pull.new_reader();
    let mentions = || {
        let found = pull.get(&format!("/issues?mentioned_by={reader}"));
        found.as_array().unwrap().len()
    };
    let text = format!("` @{reader} </code> @{reader} ```");
    let apps = crate::support::application(&format!("'{text}'"), "web");
    let repo = &pull.sandbox.repo;
    repo.write("more.yaml", apps)
        .write(&format!("api/@{reader} .yaml"), format!("kind: [\n{text}"));
    edit(&pull.sandbox, &format!("\n\n```\n\n@{reader}\n\n/close\n"));
    pull.push();
    pull.comment(&["--comment-name", &text]);
    assert_contains(&pull.comments()[0], &format!("+ @{reader}"));
    assert_eq!(mentions(), 0, "{:?}", pull.comments());

    pull.post("/issues/1/comments", &json!({"body": format!("@{reader}")}));
    wait_until("Gitea counts a real mention", || mentions() == 1);
}

#[test]
fn a_token_that_cannot_write_leaves_the_report_on_stdout() {
    let pull = PullRequest::open(branch());
    pull.use_token(&["read:issue", "read:repository", "read:user"]);
    let output = pull.comment(&[]);
    output.assert_fails_with(&["403 Forbidden", "GITEA_TOKEN", "write:issue"]);
    assert_contains(&output.stdout, "large");
    assert_lacks(&pull.comments().concat(), "large");
}
