//! `--comment` on GitHub and GitLab, which cannot run here.

use serde_json::json;

use super::host::{BOT, Fault, Host, STRANGER, Service, TOKEN};
use super::{branch, edit, grow, head};
use crate::support::{Output, Reply, Sandbox, assert_contains, assert_lacks};

const BOTH: [Service; 2] = [Service::GitHub, Service::GitLab];

fn job(service: Service) -> (Sandbox, Host) {
    let sandbox = branch();
    let host = Host::start(service, &sandbox);
    (sandbox, host)
}

fn comment(sandbox: &Sandbox, args: &[&str]) -> Output {
    let output = sandbox.command(&["--comment", "-vv"]).args(args).run();
    assert_lacks(&output.text(), TOKEN);
    output
}

#[test]
fn its_own_comment_is_found_among_pages_of_copies() {
    for (service, is_app) in [(BOTH[0], true), (BOTH[0], false), (BOTH[1], false)] {
        let (sandbox, host) = job(service);
        host.state().is_app = is_app;
        comment(&sandbox, &[]).assert_code(1);
        let first = host.only_comment();
        host.state().comments.clear();
        (0..230).for_each(|_| host.state().add(STRANGER, &first));
        let quotation = format!("> {first}");
        host.state().add(BOT, &quotation);
        host.state().add(BOT, &first);

        comment(&sandbox, &[]).assert_code(1);
        assert_eq!(host.writes(), ["POST"], "an equal comment is left alone");

        host.state().head = edit(&sandbox, "huge");
        comment(&sandbox, &[]).assert_code(1);
        let [quoted, own] = host.bodies_by(BOT).try_into().unwrap();
        assert_eq!(quoted, quotation);
        assert_contains(&own, &format!("Commit {}\n", head(&sandbox)));
        assert_contains(&own, "+ huge");
        assert_eq!(host.bodies_by(STRANGER), vec![first; 230]);
    }
}

#[test]
fn a_long_report_is_split_by_each_services_limit() {
    for (service, comments) in [(Service::GitHub, 2), (Service::GitLab, 1)] {
        let (sandbox, host) = job(service);
        host.state().head = grow(&sandbox, 90);
        comment(&sandbox, &["--show-hidden"]).assert_code(1);
        let bodies = host.bodies_by(BOT);
        assert_eq!(bodies.len(), comments);
        assert_eq!(bodies.concat().matches("**Add** ConfigMap").count(), 40);
    }
}

#[test]
fn parts_stay_in_order_after_someone_deletes_one() {
    let (sandbox, host) = job(Service::GitHub);
    host.state().head = grow(&sandbox, 90);
    comment(&sandbox, &["--show-hidden"]).assert_code(1);
    let whole = host.bodies_by(BOT);
    host.state().comments.remove(0);
    comment(&sandbox, &["--show-hidden"]).assert_code(1);
    assert_eq!(host.bodies_by(BOT), whole);
}

#[test]
fn an_address_needs_no_job() {
    for (service, page, variable) in [
        (BOTH[0], "org/gitops/pull/3/files", "GITHUB_TOKEN"),
        (BOTH[1], "org/gitops/-/merge_requests/3", "GITLAB_TOKEN"),
    ] {
        let ((_, host), laptop) = (job(service), branch());
        let command = laptop.command(&[&format!("--comment={}/{page}", host.stub.url)]);
        command.env(variable, TOKEN).run().assert_code(1);
        assert_contains(&host.only_comment(), "+ large");
    }
}

#[test]
fn a_write_whose_reply_is_lost_is_not_repeated() {
    let lost = [
        Reply::new(502, ""),
        Reply::json(201, &json!({"id": 1})).cut_short(),
    ];
    for (service, reply) in BOTH.into_iter().zip(lost) {
        let (sandbox, host) = job(service);
        host.state().faults.push_back(Fault::After(reply));
        comment(&sandbox, &[]).assert_code(1);
        assert_contains(&host.only_comment(), "+ large");
        assert_eq!(host.writes(), ["POST"]);
    }
}

#[test]
fn a_failed_or_limited_write_ends_as_one_comment() {
    let limited = |status| Reply::new(status, "").header("Retry-After", "1");
    for (service, fault) in [
        (Service::GitLab, Fault::Before(Reply::new(503, ""))),
        (Service::GitLab, Fault::Late(Reply::new(504, ""))),
        (Service::GitLab, Fault::Before(limited(429))),
        (Service::GitHub, Fault::Before(limited(403))),
    ] {
        let (sandbox, host) = job(service);
        host.state().faults.push_back(fault);
        comment(&sandbox, &[]).assert_code(1);
        assert_contains(&host.only_comment(), "+ large");
        assert_eq!(host.writes()[..2], ["POST", "POST"]);
    }
}

#[test]
fn a_used_up_rate_limit_is_not_taken_for_a_bad_token() {
    let (sandbox, host) = job(Service::GitHub);
    let reset = jiff::Timestamp::now().as_second() + 3000;
    let reply = Reply::new(403, "")
        .header("x-ratelimit-remaining", "0")
        .header("x-ratelimit-reset", &reset.to_string());
    host.state().faults.push_back(Fault::Before(reply));
    comment(&sandbox, &[]).assert_fails_with(&["cannot comment", "try again"]);
    assert_eq!(host.writes(), ["POST"]);
}

#[test]
fn a_comment_that_cannot_be_written_fails_the_job_unless_it_is_a_forks() {
    let (sandbox, host) = job(Service::GitLab);
    let echo = Reply::json(403, &json!({"message": format!("{TOKEN} may not")}));
    host.state().faults.push_back(Fault::Before(echo));
    let refused = comment(&sandbox, &["--exit-code=false"]);
    refused.assert_fails_with(&["403 Forbidden: *** may not", "the scope api"]);
    assert_contains(&refused.stdout, "large");

    sandbox.set_env("GITLAB_TOKEN", "");
    comment(&sandbox, &[]).assert_fails_with(&["GITLAB_TOKEN is not set"]);

    sandbox.set_env("CI_MERGE_REQUEST_SOURCE_PROJECT_ID", "99");
    let fork = comment(&sandbox, &["--exit-code=false"]);
    assert_contains(&fork.assert_code(0).stderr, "a job for a fork");
    assert_contains(&fork.stdout, "large");
}

#[test]
fn a_redirect_takes_no_token_away_and_is_no_success() {
    let (sandbox, host) = job(Service::GitLab);
    let other = crate::support::Stub::start(|_| Reply::json(200, &json!([])));
    let moved = Reply::new(302, "").header("Location", &other.url);
    host.state().faults.push_back(Fault::Before(moved));
    comment(&sandbox, &[]).assert_fails_with(&["cannot comment"]);
    assert_lacks(&format!("{:?}", other.requests()), TOKEN);
}

#[test]
fn an_old_job_replaces_only_what_is_older() {
    let (sandbox, host) = job(Service::GitLab);
    let commits = ["one", "two", "three", "four"].map(|value| edit(&sandbox, value));
    let shows = |job: usize, head: usize, value: &str| {
        host.state().head = commits[head].clone();
        sandbox.repo.checkout(&commits[job]);
        comment(&sandbox, &[]).assert_code(1);
        assert_contains(&host.only_comment(), &format!("+ {value}"));
    };
    shows(0, 0, "one");
    shows(2, 3, "three");
    assert_contains(&host.only_comment(), "not the pull request's latest");
    shows(1, 3, "three");
    shows(3, 3, "four");
    // A forced push takes the branch back.
    shows(1, 1, "two");
    shows(3, 1, "two");
}

#[test]
fn a_trial_merge_is_named_by_the_branchs_commit() {
    let (sandbox, host) = job(Service::GitLab);
    let commit = head(&sandbox);
    sandbox.repo.git(&["checkout", "--detach", "main"]);
    sandbox.repo.git(&["merge", "--no-ff", "topic"]);
    comment(&sandbox, &[]).assert_code(1);
    assert_contains(&host.only_comment(), &format!("Commit {commit}\n"));

    // Once the branch has moved on, only the job's variables tell.
    host.state().comments.clear();
    host.state().head = "f".repeat(40);
    sandbox.set_env("CI_COMMIT_SHA", head(&sandbox));
    sandbox.set_env("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", &commit);
    comment(&sandbox, &[]).assert_code(1);
    assert_contains(&host.only_comment(), &format!("Commit {commit} ⚠️"));
}

#[test]
fn a_checkout_of_the_base_does_not_say_no_changes() {
    let (sandbox, host) = job(Service::GitHub);
    sandbox.repo.checkout("main");
    sandbox.set_env("GITHUB_STEP_SUMMARY", sandbox.write("summary", ""));
    comment(&sandbox, &[]).assert_fails_with(&["compared with itself", "--target"]);
    assert_eq!(sandbox.read("summary"), "");
    assert_eq!(host.writes(), [""; 0]);
    comment(&sandbox, &["--target", "topic"]).assert_code(1);
    assert_contains(&host.only_comment(), "+ large");
}

#[test]
fn a_run_that_fails_replaces_the_outdated_report() {
    let (sandbox, host) = job(Service::GitLab);
    comment(&sandbox, &[]).assert_code(1);
    host.state().head = edit(&sandbox, "huge");
    comment(&sandbox, &["--base", "nowhere"]).assert_fails_with(&["nowhere"]);
    let log = format!("[the job's log]({}/org/gitops/-/jobs/55)", host.stub.url);
    assert_contains(&host.only_comment(), &format!("failed.** See {log}"));
}

#[test]
fn a_file_that_cannot_be_written_does_not_hold_the_comment_back() {
    let (sandbox, host) = job(Service::GitLab);
    comment(&sandbox, &["--file", "html:apps.yaml/report.html"]).assert_code(2);
    assert_contains(&host.only_comment(), "+ large");
}

#[test]
fn the_variable_is_a_switch_that_the_sample_ignores() {
    let (sandbox, host) = job(Service::GitHub);
    sandbox.set_env("ARGOCD_DIFF_COMMENT", "0");
    sandbox.run(&[]).assert_code(1);
    sandbox.set_env("ARGOCD_DIFF_COMMENT", "1");
    sandbox.run(&["demo"]).assert_code(0);
    assert_eq!(host.writes(), [""; 0]);
    sandbox.run(&[]).assert_code(1);
    assert_contains(&host.only_comment(), "+ large");
}

#[test]
fn each_cluster_job_and_name_has_its_own_comment() {
    let (sandbox, host) = job(Service::GitLab);
    let _argocd = sandbox.argocd();
    let kubeconfig = sandbox.read("kubeconfig");
    let other = sandbox.write("other", kubeconfig.replace(r#""admin""#, r#""staging""#));
    let run = |variable: &str, value: &str| {
        let command = sandbox.command(&["--comment", "--apps", "apps.yaml"]);
        command.env(variable, value).run().assert_code(1);
    };
    for value in ["one", "two"] {
        host.state().head = edit(&sandbox, value);
        run("CI_JOB_NAME", "first");
        run("CI_JOB_NAME", "second");
        run("ARGOCD_DIFF_COMMENT_NAME", "@all -->");
        sandbox.set_env("ARGOCD_DIFF_NO_CLUSTER", "false");
        run("KUBECONFIG", &other);
        run("ARGOCD_DIFF_CONTEXT", "admin");
        sandbox.set_env("ARGOCD_DIFF_NO_CLUSTER", "true");
    }
    let labels = ["`first", "`second", "`@all -->`", "`staging", "`admin"];
    let bodies = host.bodies_by(BOT);
    assert_eq!(bodies.len(), labels.len());
    for (body, label) in bodies.iter().zip(labels) {
        assert_contains(body, label);
        assert_contains(body, "+ two");
    }
}

#[test]
fn a_mistake_is_refused_before_the_preview() {
    let sandbox = branch();
    for (args, expected) in [
        (&["--comment"][..], "--comment=URL"),
        (&["--comment=http://127.0.0.1/org/gitops"], "REPO/pull/N"),
        (&["--comment", "--show-secrets"], "leave out --show-secrets"),
    ] {
        assert_eq!(sandbox.run(args).assert_fails_with(&[expected]).stdout, "");
    }
}
