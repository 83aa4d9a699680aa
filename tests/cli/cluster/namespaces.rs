//! Where Argo CD and its apps are looked for.

use super::{assert_shows_the_edit, edited_web};
use crate::support::api_server::unique_name;
use crate::support::{ArgoCd, Sandbox, application, assert_contains, config_map};

/// Stores an app named `name` in the new namespace `PREFIX-name`.
fn store_in_own_namespace(argocd: &ArgoCd, prefix: &str, name: &str) -> String {
    let namespace = format!("{prefix}-{name}");
    let manifest = format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: {namespace}}}}}");
    argocd.store(&manifest);
    argocd.server.store(&namespace, &application(name, "web"));
    namespace
}

/// `web` is beside Argo CD, and `a`, `b` and `c` are in namespaces that start with the prefix.
fn with_teams() -> (Sandbox, ArgoCd, String) {
    let sandbox = edited_web();
    let argocd = sandbox.argocd();
    argocd.store(&application("web", "web"));
    let prefix = unique_name("team");
    for name in ["a", "b", "c"] {
        store_in_own_namespace(&argocd, &prefix, name);
    }
    (sandbox, argocd, prefix)
}

fn store_another_argocd(argocd: &ArgoCd, namespace: &str) {
    let settings = config_map("argocd-cm", "");
    argocd
        .store(&format!(
            "{{apiVersion: v1, kind: Namespace, metadata: {{name: {namespace}}}}}"
        ))
        .store(&settings.replace("metadata:", &format!("metadata:\n  namespace: {namespace}")));
}

#[test]
fn argocd_is_found_wherever_its_config_map_is() {
    let sandbox = edited_web();
    let argocd = sandbox.only_argocd("gitops");
    argocd.store(&application("web", "web"));

    let report = sandbox.report(&[]);
    assert_shows_the_edit(&report);
    assert_eq!(report.app("web")["namespace"], "gitops");
    assert_eq!(report.warnings(), "");
}

#[test]
fn the_usual_namespace_wins_over_others() {
    let sandbox = edited_web();
    let argocd = sandbox.only_argocd("argocd");
    argocd.store(&application("web", "web"));
    store_another_argocd(&argocd, "delivery");
    assert_shows_the_edit(&sandbox.report(&[]));
}

#[test]
fn several_installations_need_a_flag_or_an_answer() {
    let sandbox = edited_web();
    let argocd = sandbox.only_argocd("gitops");
    argocd.store(&application("web", "web"));
    store_another_argocd(&argocd, "delivery");

    let output = sandbox.run(&[]);
    output.assert_fails_with(&["delivery", "gitops", "--argocd-namespace"]);
    assert_shows_the_edit(&sandbox.report(&["--argocd-namespace", "gitops"]));

    let mut terminal = sandbox.command(&["--no-pager"]).in_terminal(100, 40);
    terminal.expect("gitops").send("\x1b[B\r");
    let transcript = terminal.finish();
    assert_eq!(transcript.code, Some(1), "{}", transcript.text);
}

#[test]
fn someone_who_may_not_search_falls_back_on_the_contexts_namespace() {
    let sandbox = edited_web();
    let argocd = sandbox.only_argocd("gitops");
    argocd.store(&application("web", "web"));
    let user = argocd.server.new_user();
    let read_all = "[{apiGroups: ['*'], resources: ['*'], verbs: [get, list]}]";
    user.grant(Some("gitops"), read_all);
    sandbox.add_context("user", &user);

    let output = sandbox.run(&["--context", "user"]);
    output.assert_fails_with(&["--argocd-namespace"]);

    let set_namespace = ["config", "set-context", "user", "--namespace=gitops"];
    sandbox
        .program("kubectl", &set_namespace)
        .run()
        .assert_code(0);
    assert_shows_the_edit(&sandbox.report(&["--context", "user"]));
}

#[test]
fn argocd_enables_other_namespaces_by_name_glob_and_regex() {
    let (sandbox, argocd, team) = with_teams();
    for (entries, expected) in [
        (String::new(), &["web"][..]),
        (format!("{team}-a, {}", argocd.namespace), &["a", "web"]),
        (format!("{team}-*"), &["a", "b", "c", "web"]),
        (format!("/^{team}-[ab]$/"), &["a", "b", "web"]),
    ] {
        argocd.set_params(&[("application.namespaces", &entries)]);
        assert_eq!(sandbox.report(&[]).app_names(), expected, "{entries}");
    }
}

#[test]
fn flags_replace_the_namespaces_outright() {
    let (sandbox, argocd, team) = with_teams();
    argocd.set_params(&[("application.namespaces", &format!("{team}-a"))]);

    let one = sandbox.report(&["-n", &format!("{team}-b")]);
    assert_eq!(one.app_names(), ["b"]);
    let list = format!("{team}-[c],{}", argocd.namespace);
    let listed = sandbox.report(&["--application-namespaces", &list]);
    assert_eq!(listed.app_names(), ["c", "web"]);
}

#[test]
fn all_namespaces_finds_apps_that_argocd_does_not_enable() {
    let sandbox = edited_web();
    let argocd = sandbox.only_argocd("argocd");
    let elsewhere = "metadata:\n  namespace: default";
    argocd.store(&application("web", "web").replace("metadata:", elsewhere));
    assert_shows_the_edit(&sandbox.report(&["-A"]));
}

#[test]
fn plain_names_need_rights_only_in_those_namespaces() {
    let (sandbox, argocd, team) = with_teams();
    let user = argocd.server.new_user();
    let list_apps = "[{apiGroups: [argoproj.io], resources: [applications], verbs: [list]}]";
    user.grant(Some(&format!("{team}-a")), list_apps);
    sandbox.add_context("user", &user);
    sandbox.set_env("ARGOCD_DIFF_CONTEXT", "user");

    let named = sandbox.report(&["-n", &format!("{team}-a")]);
    assert_eq!(named.app_names(), ["a"]);

    let pattern = ["--application-namespaces", &format!("{team}-[a]")];
    let refused = sandbox.run(&pattern);
    refused.assert_fails_with(&["at the cluster scope", "--application-namespaces"]);

    user.grant(
        None,
        "[{apiGroups: [''], resources: [namespaces], verbs: [list]}]",
    );
    assert_eq!(sandbox.report(&pattern).app_names(), ["a"]);
}

#[test]
fn a_long_list_is_read_in_pages() {
    let sandbox = edited_web();
    let argocd = sandbox.argocd();
    for number in 0..500 {
        argocd.store(&application(&format!("idle-{number}"), "idle"));
    }
    argocd.store(&application("web", "web"));

    let report = sandbox.report(&[]);
    assert_shows_the_edit(&report);
    assert_eq!(report.json["summary"]["applications"]["known"], 501);
    assert_contains(&argocd.admin.requests().join("\n"), "&continue=");
}

#[test]
fn the_operator_enables_namespaces_with_a_flag_on_the_controller() {
    let (sandbox, argocd, prefix) = with_teams();
    argocd.store(&format!(
        "
apiVersion: apps/v1
kind: StatefulSet
metadata: {{name: example-application-controller}}
spec:
  selector: {{matchLabels: {{app: controller}}}}
  template:
    metadata: {{labels: {{app: controller}}}}
    spec:
      containers:
        - name: argocd-application-controller
          image: argocd
          command: [argocd-application-controller, --application-namespaces, '{prefix}-a,{prefix}-c']
"
    ));
    let report = sandbox.report(&[]);
    let mut names = report.app_names();
    names.sort();
    assert_eq!(names, ["a", "c", "web"]);
}
