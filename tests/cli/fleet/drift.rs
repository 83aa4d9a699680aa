//! `--drift`, after edits with the real kubectl.

use super::{drifts, text};
use crate::live::deployed::Deployed;
use crate::output::schema::assert_valid;
use crate::support::{Report, assert_contains, assert_lacks, config_map, tools};

const WEB: &str = "---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      nodeSelector: {pool: web}
      containers: [{name: web, image: 'web:1', args: [a], ports: [{containerPort: 80}], env: [{name: A, value: '1'}]}]
";
const POD: &str = "spec.template.spec";
const SELF_HEAL: &str = "spec: {syncPolicy: {automated: {selfHeal: true}}}";

fn kubectl(app: &Deployed, args: &[&str]) {
    let command = app
        .sandbox
        .program(tools::path("kubectl"), &["-n", &app.name]);
    command.args(args).run().assert_code(0);
}

fn patch(app: &Deployed, patch: &str, manager: &str) {
    kubectl(
        app,
        &[
            "patch",
            "deployment/web",
            "-p",
            patch,
            "--field-manager",
            manager,
        ],
    );
}

fn audit(app: &Deployed) -> Report {
    let report = app.sandbox.report(&["--drift"]);
    assert_valid(&report.json);
    report
}

#[test]
fn each_field_says_who_set_it_and_what_undoes_it() {
    let app = Deployed::synced(WEB);
    assert_eq!(audit(&app).assert_code(0).json["mode"], "drift");
    kubectl(&app, &["scale", "deployment/web", "--replicas=5"]);
    kubectl(&app, &["set", "image", "deployment/web", "web=web:2"]);
    kubectl(&app, &["set", "env", "deployment/web", "A-"]);
    // The working tree is no part of an audit.
    app.edit(&WEB.replace("web:1", "web:2"));
    let expected = |undone: &str| {
        [
            format!("spec.replicas, kubectl, {undone}"),
            format!("{POD}.containers[name=web].env, -, {undone}"),
            format!("{POD}.containers[name=web].image, kubectl-set, {undone}"),
        ]
    };
    let report = audit(&app);
    assert_eq!(
        drifts(report.assert_code(1).fields()),
        expected("next-sync")
    );
    assert!(text(&report.fields().last().unwrap()["drift"]["setAt"]).ends_with('Z'));
    assert_eq!(report.findings(), [""; 0]);
    app.configure(SELF_HEAL);
    assert_eq!(drifts(audit(&app).fields()), expected("self-heal"));
    app.configure("metadata: {annotations: {argocd.argoproj.io/skip-reconcile: 'True'}}");
    assert_eq!(drifts(audit(&app).fields()), expected("next-sync"));
}

#[test]
fn what_a_person_added_lasts_under_either_kind_of_apply() {
    for is_server_side in [false, true] {
        let app = Deployed::new();
        app.commit(WEB).configure(SELF_HEAL);
        let mut apply = vec![
            "apply",
            "-n",
            &app.name,
            "--field-manager=argocd-controller",
        ];
        if is_server_side {
            app.configure("spec: {syncPolicy: {syncOptions: [ServerSideApply=true]}}");
            apply.push("--server-side");
        }
        app.kubectl(&apply, &app.stamped(WEB));
        audit(&app).assert_code(0);
        let additions = r#"{"spec": {"paused": true, "revisionHistoryLimit": 3, "template": {"spec":
            {"hostPID": true, "containers": [{"name": "debug", "image": "busybox"}]}}}}"#;
        patch(&app, additions, "kubectl-patch");
        kubectl(
            &app,
            &["set", "env", "deployment/web", "-c", "web", "DEBUG=1"],
        );
        app.report(&["--live"]).assert_code(0);

        let report = audit(&app);
        assert_eq!(
            drifts(report.assert_code(1).fields()),
            [
                "spec.paused, kubectl-patch, nothing".to_owned(),
                "spec.revisionHistoryLimit, kubectl-patch, nothing".to_owned(),
                format!("{POD}.containers[name=debug], kubectl-patch, nothing"),
                format!("{POD}.containers[name=web].env[name=DEBUG], kubectl-set, nothing"),
                format!("{POD}.hostPID, kubectl-patch, nothing"),
            ]
        );
        assert_contains(report.finding("lasting-drift"), "spec.paused");
        (app.sandbox.run(&["--drift", "--fail-on", "lasting-drift"])).assert_code(3);
    }
}

#[test]
fn a_key_in_a_map_with_one_owner_lasts_but_an_item_in_such_a_list_does_not() {
    let app = Deployed::synced(WEB);
    let edits = r#"{"spec": {"template": {"spec": {"nodeSelector": {"disk": "ssd"},
        "containers": [{"name": "web", "args": ["a", "b"]}]}}}}"#;
    patch(&app, edits, "kubectl-edit");
    assert_eq!(
        drifts(audit(&app).fields()),
        [
            format!("{POD}.containers[name=web].args[1], kubectl-edit, next-sync"),
            format!("{POD}.nodeSelector.disk, kubectl-edit, nothing"),
        ]
    );
}

#[test]
fn defaults_controllers_and_ignored_fields_are_no_drift() {
    let app = Deployed::new();
    let service =
        "---\n{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}";
    let manifests = format!("{WEB}{service}");
    // Whoever creates an object owns its defaults.
    app.commit(&manifests)
        .kubectl(&["apply", "-n", &app.name], &app.stamped(&manifests));
    kubectl(&app, &["rollout", "restart", "deployment/web"]);
    let injected = r#"{"spec": {"template": {"spec": {"containers": [{"name": "proxy", "image": "proxy"}]}}}}"#;
    patch(&app, injected, "mesh-operator");
    patch(&app, r#"{"spec": {"minReadySeconds": 5}}"#, "kubectl-patch");
    patch(&app, r#"{"spec": {"paused": true}}"#, "k9s");
    app.configure(
        "spec: {ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/minReadySeconds], managedFieldsManagers: [k9s]}]}",
    );
    let report = audit(&app);
    report.assert_code(0);
    assert_eq!(
        (report.findings(), report.warnings()),
        (vec![], String::new())
    );

    patch(&app, r#"{"spec": {"progressDeadlineSeconds": 60}}"#, "ann");
    assert_contains(&audit(&app).assert_code(0).warnings(), "`ann`");
}

#[test]
fn a_replacing_sync_undoes_a_persons_addition_and_a_controllers_is_no_drift() {
    let app = Deployed::synced(WEB);
    app.configure(SELF_HEAL)
        .configure("spec: {syncPolicy: {syncOptions: [Replace=true]}}");
    patch(
        &app,
        r#"{"metadata": {"labels": {"seen": "yes"}}}"#,
        "some-controller",
    );
    audit(&app).assert_code(0);
    patch(&app, r#"{"spec": {"paused": true}}"#, "kubectl-patch");
    let report = audit(&app);
    assert_eq!(
        drifts(report.fields()),
        ["spec.paused, kubectl-patch, next-sync"]
    );
}

#[test]
fn a_scale_lasts_where_git_has_no_replicas() {
    let app = Deployed::synced(&WEB.replace("  replicas: 2\n", ""));
    for (replicas, who) in [("--replicas=3", "kubectl"), ("--replicas=0", "-")] {
        kubectl(&app, &["scale", "deployment/web", replicas]);
        let expected = format!("spec.replicas, {who}, nothing");
        assert_eq!(drifts(audit(&app).fields()), [expected]);
    }
}

#[test]
fn missing_and_extra_resources_are_drift() {
    let app = Deployed::new();
    app.commit(&config_map("missing", "1"))
        .store(&config_map("extra", "1"))
        .configure(SELF_HEAL);
    let report = audit(&app);
    assert_eq!(
        app.changes(&report),
        ["added ConfigMap/missing", "removed ConfigMap/extra"]
    );
    assert_eq!(
        report.resource("ConfigMap/missing")["drift"]["undoneBy"],
        "self-heal"
    );
    assert_eq!(
        report.resource("ConfigMap/extra")["drift"]["undoneBy"],
        "next-sync"
    );
}

#[test]
fn a_random_value_is_drift_only_once_a_person_sets_it() {
    let app = Deployed::new();
    let secret = |value: &str| {
        format!(
            "apiVersion: v1\nkind: Secret\nmetadata: {{name: login}}\nstringData:\n  key: {value}\n"
        )
    };
    (app.sandbox.repo)
        .write(
            "app/Chart.yaml",
            "{apiVersion: v2, name: web, version: 1.0.0}",
        )
        .write("app/templates/secret.yaml", secret("{{ randAlpha 20 }}"))
        .commit();
    app.store(&secret("fromTheLastSync"));
    assert_eq!(
        audit(&app).assert_code(0).json["summary"]["hiddenChanges"],
        1
    );

    let edit = r#"{"stringData": {"key": "typedByHand42", "more": "alsoByHand42"}}"#;
    kubectl(&app, &["patch", "secret/login", "-p", edit]);
    let report = audit(&app);
    assert_eq!(
        drifts(report.fields()),
        [
            "data.key, kubectl-patch, next-sync",
            "data.more, kubectl-patch, nothing"
        ]
    );
    for spelling in ["ByHand", "dHlwZWRCeUhhbmQ0Mg", "YWxzb0J5SGFuZDQy"] {
        assert_lacks(&report.output.stdout, spelling);
    }
}

#[test]
fn it_refuses_what_it_cannot_mean() {
    let app = Deployed::synced(WEB);
    for flags in [
        &["--no-cluster"][..],
        &["--target", "main"],
        &["--server-side"],
    ] {
        let output = app.sandbox.command(&["--drift"]).args(flags).run();
        assert_contains(&output.assert_code(2).stderr, flags[0]);
    }
}
