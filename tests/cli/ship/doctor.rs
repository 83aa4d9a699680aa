use serde_json::json;

use super::install;
use super::rbac::{holding, with_shipped_roles};
use crate::support::daemon::free_port;
use crate::support::{Output, REPO_URL, Sandbox, application, assert_contains, assert_lacks};

/// The lines of the check on this subject, its hint included, with single spaces.
#[track_caller]
fn check(output: &Output, subject: &str) -> String {
    let is_continuation = |line: &&str| line.starts_with("   ");
    let is_start = |line: &&str| line.get(7..).is_some_and(|rest| rest.starts_with(subject));
    let mut lines = output.stdout.lines().skip_while(|line| !is_start(line));
    let first = lines
        .next()
        .unwrap_or_else(|| panic!("no {subject} in:\n{output}"));
    let all = [first].into_iter().chain(lines.take_while(is_continuation));
    Vec::from_iter(all.flat_map(str::split_whitespace)).join(" ")
}

#[test]
fn a_healthy_set_up_shows_what_was_detected() {
    let sandbox = Sandbox::new();
    sandbox.repo.commit().write("web/map.yaml", "");
    install(&sandbox);
    sandbox.script("helm", "echo v4.2.1+g0");
    sandbox.script("kustomize", "echo v5.8.1");
    let argocd = sandbox.argocd();
    let elsewhere = application("other", "web").replace("gitops.git", "other.git");
    argocd
        .set_version("v3.5.1")
        .store(&(application("web", "web") + &elsewhere));

    let varying = vec![
        (r"127.0.0.1:\d+", "127.0.0.1:PORT"),
        (r"(?m)^(.{7}(git|Kubernetes) +).*", "${1}VERSION"),
    ];
    insta::with_settings!({filters => varying}, {
        insta::assert_snapshot!(sandbox.run(&["doctor"]), @r"
        Repository
          ok   checkout      $ROOT/repo
          ok   known as      https://git.example.test/org/gitops.git
          ok   base          main (c847346)
          ok   target        working tree, with 1 changed file

        Cluster
          ok   context       admin at https://127.0.0.1:PORT
          ok   Kubernetes    VERSION
          ok   Argo CD       v3.5.1 in the namespace argocd

        Apps
          ok   this repo     followed by 1 of 2 known apps

        Tools
          ok   git           VERSION
          ok   helm          v4.2.1+g0 at $ROOT/bin/helm
          ok   kustomize     v5.8.1 at $ROOT/bin/kustomize

        Rights
          ok   preview       you may read Argo CD's apps and settings
          ok   credentials   you may use Argo CD's repository and cluster Secrets
          ok   --live        you may read every kind in this cluster
          ok   --server-side you may dry-run every kind in this cluster

        Links
          ok   kubectl       $ROOT/bin/kubectl-argocd_diff
          ok   argocd        $ROOT/bin/argocd-diff
          ok   completion    $ROOT/bin/kubectl_complete-argocd_diff
        --- exit 0
        ");
    });
}

#[test]
fn outside_a_checkout_and_without_a_cluster_each_gap_has_its_remedy() {
    let sandbox = Sandbox::new();
    sandbox.only_tools(&[]);
    let output = sandbox
        .command(&["doctor"])
        .current_dir(sandbox.path("home"))
        .run();
    output.assert_code(2);
    for (subject, verdict, remedy) in [
        ("checkout", "FAIL", "hint:"),
        ("context", "FAIL", "--no-cluster"),
        ("git", "warn", "install git"),
        ("helm", "off", "install helm"),
        ("kustomize", "warn", "install kustomize"),
        ("completion", "off", "/kubectl-argocd-diff link"),
    ] {
        let check = check(&output, subject);
        assert!(check.starts_with(verdict), "{check}");
        assert_contains(&check, remedy);
    }
}

#[test]
fn a_dead_cluster_is_named_and_not_asked_about_rights() {
    let sandbox = Sandbox::new();
    sandbox.repo.commit();
    let server = format!("https://127.0.0.1:{}", free_port());
    sandbox.add_raw_context("dead", json!({"server": server}), json!({}));

    let output = sandbox.run(&["doctor"]);
    assert_contains(
        &check(output.assert_code(2), "Argo CD"),
        &format!("cannot reach {server}"),
    );
    assert_lacks(&output.stdout, "Rights");
}

#[test]
fn tools_are_compared_with_those_that_argocd_bundles() {
    let sandbox = Sandbox::new();
    sandbox.repo.commit();
    sandbox
        .argocd()
        .set_version("v3.5.1")
        .store(&application("web", "web"));

    let output = sandbox.run(&["doctor"]);
    assert_contains(&check(output.assert_code(0), "helm"), "bundles helm 4.2");
}

#[test]
fn apps_that_follow_something_else_are_named() {
    let sandbox = Sandbox::new();
    sandbox.repo.commit();
    let argocd = sandbox.argocd();

    argocd.store(&application("web", "web").replace("HEAD", "v1.0"));
    let pinned = check(sandbox.run(&["doctor"]).assert_code(0), "this repo");
    assert_contains(&pinned, "warn this repo followed by 0 of 1");
    assert_contains(&pinned, "v1.0");

    let fork = "https://git.example.test/fork/gitops.git";
    argocd.store(&application("web", "web").replace(REPO_URL, fork));
    let forked = check(sandbox.run(&["doctor"]).assert_code(2), "this repo");
    assert_contains(&forked, &format!("{fork} at HEAD"));
    assert_contains(&forked, "--repo-url");
}

#[test]
fn without_a_cluster_the_apps_are_counted_in_git() {
    let sandbox = Sandbox::new();
    sandbox
        .repo
        .write("apps/web.yaml", application("web", "web"))
        .commit();
    let output = sandbox.run(&["doctor", "--no-cluster"]);
    assert_eq!(
        check(output.assert_code(0), "this repo"),
        "ok this repo followed by 1 of 1 known app"
    );
}

#[test]
fn each_shipped_role_turns_its_own_line_to_ok() {
    let (sandbox, _argocd) = with_shipped_roles();
    let levels = [
        ("preview", "preview"),
        ("cluster-credentials", "credentials"),
        ("live", "--live"),
        ("server-side", "--server-side"),
    ];
    for count in 0..=levels.len() {
        let held = Vec::from_iter(levels[..count].iter().map(|(role, _)| *role));
        let output = sandbox.command(&["doctor"]).args(holding(&held)).run();
        for (role, subject) in levels {
            let check = check(&output, subject);
            assert_eq!(check.starts_with("ok"), held.contains(&role), "{check}");
            assert_eq!(
                check.contains(&format!("rbac/{role}.yaml")),
                !held.contains(&role)
            );
        }
    }
}
