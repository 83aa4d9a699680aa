//! One app on two sides, beside a neighbour. The rules are Kubernetes', Reloader's and Wave's.

use super::{App, findings, namespaces_to_search};
use crate::diff;
use crate::manifest::Resource;
use crate::side::Pair;

const SETTINGS: &str =
    "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: a, size: s}}\n";
const LOGIN: &str =
    "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {user: abcdefgh}}\n";
const SERVICE: &str = "{apiVersion: v1, kind: Service, metadata: {name: front}, spec: {selector: {app: shop}, ports: [{name: main, port: 80, targetPort: http}]}}\n";
const ENV_FROM: &str = "envFrom: [{configMapRef: {name: settings}}]";
const ENV_KEY: &str = "env: [{name: M, valueFrom: {configMapKeyRef: {name: settings, key: mode}}}]";
const VOLUME: &str = "volumes: [{name: v, configMap: {name: settings}}]";

/// A Deployment with more fields in its container and in its pod spec.
fn web(container: &str, pod: &str) -> String {
    format!(
        "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: web}}, spec: {{replicas: 2, template: \
         {{metadata: {{labels: {{app: shop}}}}, spec: {{containers: [{{image: 'web:1', ports: [{{name: http}}], {container}}}], {pod}}}}}}}}}\n"
    )
}

fn object(api_version: &str, kind: &str, name: &str, rest: &str) -> String {
    format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: {name}}}, {rest}}}\n")
}

fn annotated(line: &str, annotations: &str) -> String {
    let metadata = format!("metadata: {{annotations: {{{annotations}}}, ");
    line.replacen("metadata: {", &metadata, 1)
}

/// One resource a line.
fn parse(lines: &str) -> Vec<Resource> {
    let resource = |line| {
        let mut resource = Resource::new(serde_yaml::from_str(line).unwrap());
        resource.set_namespace("shop");
        resource
    };
    lines.lines().map(resource).collect()
}

fn with_app<T>(base: &str, target: &str, work: impl FnOnce(App) -> T) -> T {
    let (base, target) = (parse(base), parse(target));
    let comparison = diff::compare(&base, &target, &diff::Options::default());
    work(App {
        resources: Pair {
            base: &base,
            target: &target,
        },
        diffs: comparison.resources.iter().collect(),
        is_shown: true,
        ..App::default()
    })
}

fn found(base: &str, target: &str) -> Vec<String> {
    let all = with_app(base, target, |app| findings(&[app]).concat());
    let lines = all
        .iter()
        .map(|it| format!("{}: {}", it.code.as_str(), it.message));
    lines.collect()
}

#[track_caller]
fn edited(base: &str, from: &str, to: &str) -> Vec<String> {
    assert!(base.contains(from));
    found(base, &base.replacen(from, to, 1))
}

#[test]
fn every_kind_of_link_breaks_when_its_object_goes() {
    const RBAC: &str = "rbac.authorization.k8s.io/v1";
    let ingress = "spec: {rules: [{http: {paths: [{backend: {service: {name: front, port: {number: 80}}}}]}}]}";
    let route = "spec: {rules: [{backendRefs: [{name: front, port: 80}]}]}";
    let scaler = "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}";
    let budget = "spec: {selector: {matchExpressions: [{key: app, operator: In, values: [shop]}]}}";
    let binding =
        "roleRef: {kind: Role, name: reader}, subjects: [{kind: ServiceAccount, name: robot}]";
    let account = object("v1", "ServiceAccount", "robot", "");
    for (named, user) in [
        (SETTINGS.into(), web(ENV_FROM, "")),
        (SETTINGS.into(), web("", VOLUME)),
        (
            LOGIN.into(),
            web("envFrom: [{secretRef: {name: login}}]", ""),
        ),
        (
            LOGIN.into(),
            web(
                "",
                "volumes: [{projected: {sources: [{secret: {name: login}}]}}]",
            ),
        ),
        (LOGIN.into(), web("", "imagePullSecrets: [{name: login}]")),
        (
            object("v1", "PersistentVolumeClaim", "data", ""),
            web("", "volumes: [{persistentVolumeClaim: {claimName: data}}]"),
        ),
        (account.clone(), web("", "serviceAccountName: robot")),
        (web("", ""), SERVICE.into()),
        (
            SERVICE.into(),
            object("networking.k8s.io/v1", "Ingress", "in", ingress),
        ),
        (
            SERVICE.into(),
            object("gateway.networking.k8s.io/v1", "HTTPRoute", "in", route),
        ),
        (
            web("", ""),
            object("autoscaling/v2", "HorizontalPodAutoscaler", "web", scaler),
        ),
        (
            web("", ""),
            object("policy/v1", "PodDisruptionBudget", "web", budget),
        ),
        (
            object(RBAC, "Role", "reader", ""),
            object(RBAC, "RoleBinding", "b", binding),
        ),
        (account, object(RBAC, "RoleBinding", "b", binding)),
    ] {
        let both = format!("{named}{user}");
        let lines = found(&both, &user);
        assert!(
            matches!(&lines[..], [it] if it.starts_with("broken-reference")),
            "{both}{lines:?}"
        );
        assert_eq!(found(&both, ""), [""; 0]);
    }
}

#[test]
fn keys_ports_and_labels_are_followed() {
    let keyed = web(ENV_KEY, "") + SETTINGS;
    let served = web("", "") + SERVICE;
    let routed = SERVICE.to_owned()
        + &object(
            "gateway.networking.k8s.io/v1",
            "HTTPRoute",
            "in",
            "spec: {rules: [{backendRefs: [{name: front, port: 80}]}]}",
        );
    for (base, from, to, message) in [
        (
            &keyed,
            "mode: a, ",
            "",
            "ConfigMap/settings loses the key mode, but Deployment/web still needs it",
        ),
        (
            &keyed,
            "key: mode",
            "key: speed",
            "ConfigMap/settings lacks the key speed, but Deployment/web needs it",
        ),
        (
            &keyed,
            "name: settings",
            "name: setings",
            "ConfigMap/setings is not rendered, but Deployment/web needs it; did you mean settings?",
        ),
        (
            &served,
            "name: http",
            "name: web",
            "Deployment/web loses the port http, but Service/front still needs it",
        ),
        (
            &served,
            "targetPort: http",
            "targetPort: web",
            "Deployment/web lacks the port web, but Service/front needs it",
        ),
        (
            &served,
            "app: shop",
            "app: store",
            "no pod is left with the labels app=shop (Deployment/web had them), but Service/front still selects them",
        ),
        (
            &served,
            "selector: {app: shop",
            "selector: {app: store",
            "no pod has the labels app=store, but Service/front selects them",
        ),
        (
            &routed,
            "port: 80",
            "port: 81",
            "Service/front loses the port 80, but HTTPRoute/in still needs it",
        ),
    ] {
        assert_eq!(
            edited(base, from, to)[0],
            format!("broken-reference: {message}")
        );
    }
}

#[test]
fn what_may_be_missing_or_comes_from_elsewhere_is_not_broken() {
    let optional = web(
        "envFrom: [{configMapRef: {name: settings, optional: true}}]",
        "",
    );
    assert_eq!(found(&(optional.clone() + SETTINGS), &optional), [""; 0]);

    let user = web(
        "env: [{valueFrom: {secretKeyRef: {name: login, key: user}}}]",
        "",
    );
    assert_eq!(found(&web("", ""), &user), [""; 0]);
    for maker in [
        object(
            "external-secrets.io/v1",
            "ExternalSecret",
            "x",
            "spec: {target: {name: login}}",
        ),
        object("bitnami.com/v1alpha1", "SealedSecret", "login", ""),
        object(
            "cert-manager.io/v1",
            "Certificate",
            "x",
            "spec: {secretName: login}",
        ),
    ] {
        assert_eq!(edited(&(user.clone() + LOGIN), LOGIN, &maker), [""; 0]);
    }
    let served = web("", "") + SERVICE;
    for selector in [
        "{cnpg.io/cluster: db}",
        "{app: shop, statefulset.kubernetes.io/pod-name: web-0}",
    ] {
        let lines = edited(
            &served,
            "selector: {app: shop}",
            &format!("selector: {selector}"),
        );
        assert_eq!(lines, [""; 0]);
    }
    assert_eq!(
        edited(&served, "targetPort: http", "targetPort: 9000"),
        [""; 0]
    );
}

#[test]
fn only_variables_and_sub_paths_of_a_changed_key_go_stale() {
    let mount = |rest| format!("volumeMounts: [{{name: v, {rest}}}]");
    let renamed =
        "volumes: [{name: v, configMap: {name: settings, items: [{key: mode, path: m.txt}]}}]";
    for (user, is_stale) in [
        (web(ENV_FROM, ""), true),
        (web(ENV_KEY, ""), true),
        (web(&ENV_KEY.replace("mode", "size"), ""), false),
        (web(&mount(""), VOLUME), false),
        (web(&mount("subPath: mode"), VOLUME), true),
        (web(&mount("subPath: size"), VOLUME), false),
        (web(&mount("subPath: m.txt"), renamed), true),
        (
            web(ENV_FROM, "").replace("replicas: 2", "replicas: 0"),
            false,
        ),
        (
            web(ENV_FROM, "").replace("apps/v1, kind: Deployment", "batch/v1, kind: Job"),
            false,
        ),
    ] {
        let lines = edited(&(user.clone() + SETTINGS), "mode: a", "mode: b");
        let stale = "stale-config: the pods of Deployment/web keep the old value of ConfigMap/settings until they restart";
        assert_eq!(lines, Vec::from_iter(is_stale.then_some(stale)), "{user}");
    }
}

#[test]
fn reloader_and_wave_restart_by_their_annotations() {
    let auto = "reloader.stakater.com/auto: 'true'";
    let search = "reloader.stakater.com/search: 'true'";
    let excluded =
        format!("{auto}, configmaps.exclude.reloader.stakater.com/reload: 'x, settings'");
    for (on_workload, on_config, code) in [
        (auto, "", "pod-restart"),
        (auto, "reloader.stakater.com/ignore: 'true'", "stale-config"),
        (&excluded, "", "stale-config"),
        ("reloader.stakater.com/auto: 'false'", "", "stale-config"),
        (
            "secret.reloader.stakater.com/auto: 'true'",
            "",
            "stale-config",
        ),
        (
            "configmap.reloader.stakater.com/reload: 'x,set.*'",
            "",
            "pod-restart",
        ),
        (search, "", "stale-config"),
        (search, "reloader.stakater.com/match: 'true'", "pod-restart"),
        (
            "wave.pusher.com/update-on-config-change: 'true'",
            "",
            "pod-restart",
        ),
    ] {
        let base = annotated(&web(ENV_FROM, ""), on_workload) + &annotated(SETTINGS, on_config);
        let lines = edited(&base, "mode: a", "mode: b");
        assert!(
            matches!(&lines[..], [it] if it.starts_with(code)),
            "{base}{lines:?}"
        );
    }
}

#[test]
fn many_users_of_one_config_are_counted_in_one_line() {
    let reloaded = annotated(&web(ENV_FROM, ""), "reloader.stakater.com/auto: 'true'");
    let many =
        String::from_iter((0..80).map(|it| reloaded.replace("name: web", &format!("name: w{it}"))));
    let lines = edited(&(many + &web(ENV_FROM, "") + SETTINGS), "mode: a, ", "");
    assert_eq!(lines.len(), 2);
    assert!(lines[0].contains("81 workloads load it; 80 restart, 1 keeps the old value"));
    assert!(lines[1].starts_with("stale-config: the pods of Deployment/web keep"));
}

#[test]
fn a_rollout_stands_for_the_deployment_that_it_borrows() {
    let rollout = object(
        "argoproj.io/v1alpha1",
        "Rollout",
        "canary",
        "spec: {workloadRef: {kind: Deployment, name: web}}",
    );
    let base = web(ENV_FROM, "") + SETTINGS + &rollout;
    assert_eq!(
        edited(&base, "web:1", "web:2"),
        ["pod-restart: the pods of Rollout/canary restart with the new template of Deployment/web"]
    );
    assert!(edited(&base, "mode: a", "mode: b")[0].contains("pods of Rollout/canary keep"));
    assert_eq!(edited(&base, "replicas: 2", "replicas: 0"), [""; 0]);
    assert_eq!(
        edited(&web("", ""), "replicas: 2", "replicas: 0"),
        ["pod-restart: Deployment/web goes to zero replicas, so all its pods stop"]
    );
}

fn job(container: &str, annotations: &str) -> String {
    let job = web(container, "").replace("apps/v1, kind: Deployment", "batch/v1, kind: Job");
    annotated(&job.replace("web:1", "job:1"), annotations)
}

#[test]
fn the_order_names_the_hooks_that_run_and_the_waves_that_change() {
    let base = web("", "") + &job("", "helm.sh/hook: pre-upgrade");
    assert_eq!(
        edited(&base, "web:1", "web:2"),
        ["sync-order: the sync runs Job/web (unchanged) in PreSync, then Deployment/web in wave 0"]
    );
    assert_eq!(edited(&base, "job:1", "job:2"), [""; 0]);
    assert_eq!(
        edited(
            &(web("", "") + &job("", "helm.sh/hook: test")),
            "web:1",
            "web:2"
        ),
        [""; 0]
    );

    let waves = web("", "") + &annotated(SETTINGS, "argocd.argoproj.io/sync-wave: '-1'");
    assert_eq!(edited(&waves, "web:1", "web:2"), [""; 0]);
    assert_eq!(
        found("", &waves),
        ["sync-order: the sync runs ConfigMap/settings in wave -1, then Deployment/web in wave 0"]
    );
}

#[test]
fn a_hook_cannot_have_what_a_later_phase_first_creates() {
    let hook = job(ENV_FROM, "argocd.argoproj.io/hook: PreSync");
    let is_broken =
        |base: &str, target: String| found(base, &target).concat().contains("will stall");
    assert!(is_broken("", hook.clone() + SETTINGS));
    assert!(!is_broken(SETTINGS, hook.clone() + SETTINGS));
    assert!(!is_broken(&hook, hook.clone() + SETTINGS));
    assert!(!is_broken(
        "",
        hook + &annotated(SETTINGS, "argocd.argoproj.io/hook: PreSync")
    ));
    assert!(is_broken(
        "",
        web(ENV_FROM, "") + &annotated(SETTINGS, "argocd.argoproj.io/sync-wave: '1'")
    ));
}

#[test]
fn neighbours_matter_only_if_they_could_notice() {
    let base = web(ENV_FROM, "") + SETTINGS + SERVICE;
    for (from, to, is_searched) in [
        ("web:1", "web:2", false),
        (
            "name: settings}, data",
            "name: settings, labels: {a: b}}, data",
            false,
        ),
        (ENV_FROM, ENV_KEY, false),
        ("mode: a", "mode: b", true),
        ("port: 80", "port: 81", true),
        ("name: settings", "name: other", true),
    ] {
        let target = base.replacen(from, to, 1);
        let count = with_app(&base, &target, |app| namespaces_to_search(&app).len());
        assert_eq!(count, usize::from(is_searched), "{to}");
    }
}
