//! Changes to Argo CD's own settings, version and clusters.

use super::{template_of, write_chart};
use crate::support::{REPO_URL, Report, Sandbox, application, assert_contains, config_map};

const ANY_FILE: &str = "kustomize.buildOptions: --load-restrictor LoadRestrictionsNone";
const SERVICE: &str = "---\n{apiVersion: v1, kind: Service, metadata: {name: plain}}\n";

fn argocd_cm(data: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: argocd-cm\ndata: {{{data}}}\n")
}

fn repo_server(version: &str) -> String {
    format!(
        "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: argocd-repo-server}}, spec: {{template: {{spec: \
         {{containers: [{{name: argocd-repo-server, image: 'quay.io/argoproj/argocd:{version}'}}]}}}}}}}}"
    )
}

fn apps() -> String {
    String::from_iter(["chart", "overlay", "plain"].map(|name| application(name, name)))
}

/// A chart, a kustomization that reads outside its folder, and a folder with a Service.
fn write_sources(sandbox: &Sandbox) {
    write_chart(
        &sandbox.repo,
        "chart",
        &template_of(".Capabilities.HelmVersion.Version"),
    )
    .write(
        "overlay/kustomization.yaml",
        "resources: [../common/cm.yaml]",
    )
    .write("common/cm.yaml", config_map("overlay", "1"))
    .write("plain/service.yaml", SERVICE);
}

/// With the app `argocd`, which deploys the folder `argocd` beside Argo CD.
fn self_managed() -> Sandbox {
    let sandbox = Sandbox::new();
    write_sources(&sandbox);
    let own = application("argocd", "argocd").replace("namespace: default", "namespace: argocd");
    (sandbox.repo.write("apps.yaml", apps() + &own))
        .write("argocd/cm.yaml", argocd_cm(ANY_FILE))
        .commit();
    sandbox
}

fn with_setting(sandbox: &Sandbox, setting: &str) -> Report {
    let settings = argocd_cm(&format!("{ANY_FILE}, {setting}"));
    sandbox.repo.write("argocd/cm.yaml", settings);
    sandbox.report(&["--no-cluster"])
}

#[test]
fn build_options_reach_only_kustomizations_also_through_a_chart() {
    let sandbox = self_managed();
    let repo = &sandbox.repo;
    write_chart(
        repo.remove("argocd/cm.yaml"),
        "argocd",
        &argocd_cm("kustomize.buildOptions: '{{ .Values.options }}'"),
    )
    .write(
        "argocd/values.yaml",
        "options: --load-restrictor LoadRestrictionsNone",
    )
    .commit()
    .write("argocd/values.yaml", "options: --enable-helm");
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(report.assert_code(2).app_names(), ["argocd", "overlay"]);
    assert_eq!((report.failed(), report.gaps()), (vec!["overlay"], vec![]));
    assert_eq!(
        report.app("overlay")["reasons"][0],
        "kustomize.buildOptions in argocd-cm"
    );

    assert_eq!(
        sandbox.report(&["--no-cluster", "overlay"]).failed(),
        ["overlay"]
    );
    assert_contains(
        &sandbox.run(&["affected", "--no-cluster"]).text(),
        "overlay",
    );
}

#[test]
fn settings_that_are_applied_by_hand_count_if_they_are_this_argo_cds() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    write_sources(&sandbox);
    argocd.store(&apps());
    let repo = sandbox.repo.write("install/cm.yaml", argocd_cm(ANY_FILE));
    repo.commit().write("install/cm.yaml", argocd_cm("url: x"));

    argocd.set_config(&[ANY_FILE.split_once(": ").unwrap()]);
    let report = sandbox.report(&[]);
    assert_eq!(
        (report.app_names(), report.failed()),
        (vec!["overlay"], vec!["overlay"])
    );

    argocd.set_config(&[("kustomize.buildOptions", "--enable-helm")]);
    let report = sandbox.report(&[]);
    assert_eq!(
        (report.app_names(), report.gaps()),
        (vec![], vec!["settings-edited"])
    );
}

#[test]
fn a_branch_switches_on_no_plugin_even_where_programs_may_run() {
    let sandbox = self_managed();
    let ran = sandbox.path("ran");
    let program = sandbox.script("generate", &format!("touch '{}'", ran.display()));
    let generator = format!(
        "apiVersion: example.test/v1\nkind: Generator\nmetadata:\n  name: it\n  annotations:\n    \
         config.kubernetes.io/function: 'exec: {{path: {program}}}'\n"
    );
    (sandbox.repo.write("overlay/generator.yaml", generator))
        .write("overlay/kustomization.yaml", "generators: [generator.yaml]")
        .write(
            "argocd/cm.yaml",
            argocd_cm("kustomize.buildOptions: --enable-alpha-plugins --enable-exec"),
        );
    let report = sandbox.report(&["--no-cluster", "--allow-exec"]);
    assert_contains(&report.errors(), "external plugins are disabled");
    assert_contains(
        &report.warnings(),
        "--enable-exec to kustomize.buildOptions, which was left out",
    );
    assert!(!ran.exists());
}

#[test]
fn an_exclusion_reaches_the_apps_with_that_kind_and_hides_none_of_the_change() {
    let sandbox = self_managed();
    let exclusion = "resource.exclusions: '[{kinds: [Service]}]'";
    let report = with_setting(&sandbox, exclusion);
    assert_eq!(report.app_names(), ["argocd", "plain"]);
    assert_eq!(report.changes(), ["argocd: modified ConfigMap/argocd-cm"]);
    assert_contains(
        report.finding("ignored-by-argocd"),
        "stop syncing Service/plain",
    );

    let edited = SERVICE.replace("}}", "}, spec: {type: NodePort}}");
    sandbox.repo.write("plain/service.yaml", edited);
    assert_eq!(
        with_setting(&sandbox, exclusion).changes()[1],
        "plain: modified Service/plain"
    );

    sandbox.repo.commit();
    assert_eq!(
        with_setting(&sandbox, "").changes()[1],
        "plain: added Service/plain"
    );
}

#[test]
fn an_ignore_rule_reaches_the_apps_with_that_kind() {
    let sandbox = self_managed();
    let rule = "resource.customizations.ignoreDifferences.Service: 'jsonPointers: [/spec/type]'";
    let report = with_setting(&sandbox, rule);
    assert_eq!(report.app_names(), ["argocd", "plain"]);
    assert_contains(
        report.finding("ignored-by-argocd"),
        "start ignoring /spec/type in Service/plain",
    );
    sandbox.repo.commit();
    assert_contains(
        with_setting(&sandbox, "").finding("ignored-by-argocd"),
        "stop ignoring /spec/type",
    );
}

#[test]
fn against_the_cluster_a_rule_hides_a_field_only_if_both_sides_have_it() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    let (key, rule) = (
        "resource.customizations.ignoreDifferences.ConfigMap",
        "jsonPointers: [/data]",
    );
    let namespace = format!("namespace: {}", argocd.namespace);
    let web = application("web", "web").replace("namespace: default", &namespace);
    argocd.store(&web).store(&config_map("web", "edited"));
    let repo = sandbox.repo.write("web/cm.yaml", config_map("web", "1"));
    let (with, without) = (argocd_cm(&format!("{key}: '{rule}'")), argocd_cm(""));
    let shows_value = || {
        let report = sandbox.report(&["web", "--live"]);
        report.fields().any(|it| it["pointer"] == "/data/value")
    };
    repo.write("cm.yaml", &without)
        .commit()
        .write("cm.yaml", &with);
    assert!(shows_value());
    argocd.set_config(&[(key, rule)]);
    repo.commit();
    assert!(!shows_value());
    repo.write("cm.yaml", &without);
    assert!(shows_value());
}

#[test]
fn tracking_by_label_marks_every_resource_and_settings_that_do_not_parse_fail_every_app() {
    let sandbox = self_managed();
    // Argo CD does not track what an installer applies.
    let project = "{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: team}}";
    write_chart(&sandbox.repo, "installed", project).commit();
    let report = with_setting(&sandbox, "application.resourceTrackingMethod: label");
    assert_eq!(report.changes().len(), 4);
    let labels = &report.resource("Service/plain")["new"]["metadata"]["labels"];
    assert_eq!(labels["app.kubernetes.io/instance"], "plain");

    let report = with_setting(&sandbox, "resource.exclusions: 'kinds: Service'");
    assert_eq!(report.failed(), ["argocd", "chart", "overlay", "plain"]);
}

#[test]
fn settings_that_no_app_renders_any_more_or_that_a_flag_covers_up_are_a_gap() {
    let sandbox = self_managed();
    sandbox
        .repo
        .write("argocd/cm.yaml", config_map("other", "1"));
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(
        (report.app_names(), report.gaps()),
        (vec!["argocd"], vec!["settings-edited"])
    );

    sandbox.repo.write("argocd/cm.yaml", argocd_cm(""));
    let flag = "--kustomize-load-restrictor=LoadRestrictionsNone";
    assert_eq!(
        sandbox.report(&["--no-cluster", flag]).gaps(),
        ["settings-edited"]
    );
}

#[test]
fn a_key_whose_effect_is_unknown_is_a_gap() {
    let report = with_setting(&self_managed(), "resource.respectRBAC: strict");
    assert_eq!(
        (report.app_names(), report.gaps()),
        (vec!["argocd"], vec!["settings-edited"])
    );
}

#[test]
fn an_upgrade_reaches_the_apps_of_each_tool_that_it_changes() {
    let sandbox = self_managed();
    let upgrade = |from, to| {
        let repo = sandbox.repo.write("argocd/server.yaml", repo_server(from));
        repo.commit().write("argocd/server.yaml", repo_server(to));
        sandbox.report(&["--no-cluster"])
    };
    assert_eq!(upgrade("v3.4.1", "v3.4.6").app_names(), ["argocd"]);

    let report = upgrade("v3.4.6", "v3.5.1");
    assert_eq!(
        (report.app_names(), report.gaps()),
        (vec!["argocd", "chart"], vec![])
    );
    let value = &report.resource("ConfigMap/chart")["changes"][0];
    assert_eq!([&value["old"], &value["new"]], ["v3.19.4", "v4.2.1"]);
    let fixed = sandbox.report(&["--no-cluster", "--helm-version", "3.19.4"]);
    assert_eq!(fixed.gaps(), ["tool-version"]);

    // One Kustomize cannot be both 5.8.0 and 5.8.1.
    let report = upgrade("v3.3.0", "v3.3.1");
    assert_eq!(
        (report.app_names(), report.gaps()),
        (vec!["argocd", "overlay"], vec!["tool-version"])
    );
    assert_eq!(
        upgrade("v3.5.1", "v9.0.0").gaps(),
        ["unknown-argocd-version"]
    );
}

#[test]
fn an_upgrade_in_a_kustomization_that_is_applied_by_hand_counts() {
    let sandbox = Sandbox::new();
    write_sources(&sandbox);
    sandbox.argocd().store(&apps()).set_version("v3.4.6");
    let install = |version| {
        format!(
            "resources:\n- https://127.0.0.1:1/argoproj/argo-cd/{version}/manifests/install.yaml\n"
        )
    };
    let repo = sandbox
        .repo
        .write("install/kustomization.yaml", install("v3.4.6"));
    repo.commit()
        .write("install/kustomization.yaml", install("v3.5.1"));
    assert_eq!(
        sandbox.report(&[]).changes(),
        ["chart: modified ConfigMap/chart"]
    );
}

#[test]
fn a_policy_for_sets_reaches_them_and_holds_their_apps() {
    let sandbox = self_managed();
    let set = |names: &str| {
        format!(
            "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: teams}}\nspec:\n  \
             generators: [{{list: {{elements: [{names}]}}}}]\n  template:\n    \
             metadata: {{name: '{{{{name}}}}'}}\n    spec:\n      project: default\n      \
             destination: {{server: 'https://kubernetes.default.svc', namespace: '{{{{name}}}}'}}\n      \
             source: {{repoURL: '{REPO_URL}', targetRevision: HEAD, path: plain}}\n"
        )
    };
    let params = argocd_cm("applicationsetcontroller.policy: create-update");
    let repo = sandbox.repo.write("set.yaml", set("{name: a}, {name: b}"));
    repo.commit().write("set.yaml", set("{name: a}"));
    assert_eq!(
        sandbox.report(&["--no-cluster"]).app("b")["status"],
        "removed"
    );
    repo.write(
        "argocd/params.yaml",
        params.replace("argocd-cm", "argocd-cmd-params-cm"),
    );
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(report.app_names(), ["argocd", "teams"]);
    assert_contains(report.finding("ignored-by-argocd"), "keeps b from");
}

#[test]
fn a_cluster_secret_that_is_applied_by_hand_adds_and_removes_the_apps_of_sets() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    argocd.store(&format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: agents}}\nspec:\n  \
         generators: [{{clusters: {{selector: {{matchLabels: {{agent: 'on'}}}}}}}}]\n  template:\n    \
         metadata: {{name: 'agent-{{{{name}}}}'}}\n    spec:\n      project: default\n      \
         destination: {{server: '{{{{server}}}}', namespace: default}}\n      \
         source: {{repoURL: '{REPO_URL}', targetRevision: HEAD, path: agent}}\n"
    ));
    let secret = |agent: &str| {
        format!(
            "apiVersion: v1\nkind: Secret\nstringData: {{name: east, server: 'https://127.0.0.1:1'}}\n\
             metadata: {{name: east, labels: {{argocd.argoproj.io/secret-type: cluster, agent: '{agent}'}}}}\n"
        )
    };
    let repo = sandbox
        .repo
        .write("agent/cm.yaml", config_map("agent", "1"));
    repo.commit().write("east.yaml", secret("on"));
    let report = sandbox.report(&[]);
    assert_eq!(
        (&report.app("agent-east")["status"], report.gaps()),
        (&"added".into(), vec![])
    );

    repo.commit().write("east.yaml", secret("off"));
    assert_eq!(sandbox.report(&[]).gaps(), ["cluster-edited"]);
    argocd.store(&secret("on"));
    assert_eq!(sandbox.report(&[]).app("agent-east")["status"], "removed");

    let remote = application("remote", "agent").replace("kubernetes.default.svc", "127.0.0.1:1");
    argocd.store(&remote);
    repo.remove("east.yaml");
    assert_contains(
        sandbox.report(&["remote"]).finding("project-denied"),
        "destination cluster",
    );
}

#[test]
fn a_file_that_a_generator_of_settings_reads_counts_as_those_settings() {
    let sandbox = Sandbox::new();
    write_sources(&sandbox);
    let (key, options) = ANY_FILE.split_once(": ").unwrap();
    (sandbox.argocd().store(&apps())).set_config(&[(key, options)]);
    let generator = "configMapGenerator: [{name: argocd-cm, envs: [cm.env]}]";
    (sandbox.repo.write("install/kustomization.yml", generator))
        .write("install/cm.env", format!("{key}={options}\n"))
        .write("apps.yaml", apps())
        .commit()
        .write("install/cm.env", "url=x\n");
    for args in [&[][..], &["--no-cluster"]] {
        assert_eq!(sandbox.report(args).failed(), ["overlay"], "{args:?}");
    }
}

#[test]
fn a_file_that_defines_an_app_is_not_rendered_by_it() {
    let sandbox = Sandbox::new();
    let web = application("web", "web");
    sandbox.argocd().store(&web);
    let secret = |label: &str| {
        format!(
            "---\napiVersion: v1\nkind: Secret\nstringData: {{name: east, server: 'https://127.0.0.1:1'}}\n\
             metadata: {{name: east, labels: {{argocd.argoproj.io/secret-type: cluster, tier: {label}}}}}\n"
        )
    };
    let edited = web.replace(
        "project: default",
        "project: default\n  revisionHistoryLimit: 1",
    );
    (sandbox.repo.write("web/cm.yaml", config_map("web", "1")))
        .write("all.yaml", web + &secret("old"))
        .commit()
        .write("all.yaml", edited + &secret("new"));
    assert_eq!(sandbox.report(&[]).gaps(), ["cluster-edited"]);
}
