//! `--explain`.

use serde_json::Value;

use super::{Branch, CHART, TEMPLATE, VALUES, helm_app, list, text};
use crate::support::{REPO_URL, Report, application, assert_lacks, config_map, tools};

/// Each of an app's changes as `what <- file:line key, ...`.
fn causes(report: &Report, app: &str) -> Vec<String> {
    let line = |what: String, causes: &Value| {
        let place =
            |it: &Value| format!("{}:{} {}", text(&it["file"]), it["line"], text(&it["key"]));
        let places = Vec::from_iter(list(causes).iter().map(|it| place(it).trim().to_owned()));
        format!("{what} <- {}", places.join(", "))
    };
    let mut lines = Vec::new();
    for resource in list(&report.app(app)["resources"]) {
        if resource["status"] != "modified" {
            let what = format!("{} {}", text(&resource["status"]), text(&resource["name"]));
            lines.push(line(what, &resource["causes"]));
        }
        let changes = list(&resource["changes"]).iter();
        lines.extend(changes.map(|it| line(text(&it["path"]).to_owned(), &it["causes"])));
    }
    lines
}

#[track_caller]
fn check(branch: &Branch, app: &str, expected: &[&str]) -> Report {
    let report = branch.preview(&["--explain"]);
    assert_eq!(causes(&report, app), expected);
    report
}

#[track_caller]
fn check_with_both_helms(branch: &Branch, expected: &[&str]) {
    check(branch, "web", expected);
    let real = branch.preview(&["--explain", "--helm-engine=binary"]);
    assert_eq!(causes(&real, "web"), expected);
}

fn set(generator: &str, value: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {{name: set, namespace: argocd}}
spec:
  goTemplate: true
  generators:
{generator}
  template:
    metadata: {{name: '{{{{ .name }}}}'}}
    spec:
      project: default
      destination: {{server: 'https://kubernetes.default.svc', namespace: '{{{{ .name }}}}'}}
      source:
        repoURL: {REPO_URL}
        path: web
        helm:
          parameters:
          - {{name: log.level, value: '{{{{ {value} }}}}'}}
"
    )
}

fn with_set(set: &str, files: &[(&str, &str)]) -> Branch {
    Branch::with_chart("releaseName: web", &[&[("app.yaml", set)], files].concat())
}

const DEPLOYMENT: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: web
        image: web:1
        args:
        - --one
        - --two
        - --three
        - --four
        envFrom:
        - configMapRef: {name: settings}
";

#[test]
fn adjacent_values_are_told_apart_and_an_overridden_one_is_no_cause() {
    let branch = Branch::with_chart(
        "valueFiles: [prod.yaml]",
        &[("web/prod.yaml", "replicas: 2\n")],
    );
    branch.edit("web/values.yaml", "replicas: 1", "replicas: 5");
    branch.add(
        "web/prod.yaml",
        "# why\nlog:\n  level: warn\n  format: json\nreplicas: 3\n",
    );
    let expected = [
        "data.format <- web/prod.yaml:4 log.format",
        "data.level <- web/prod.yaml:3 log.level",
        "data.replicas <- web/prod.yaml:5 replicas",
    ];
    check_with_both_helms(&branch, &expected);
    assert_lacks(&branch.preview(&[]).output.stdout, "causes");
}

#[test]
fn a_deletion_has_its_line_on_the_base_side() {
    let prod = "replicas: 2\nlog:\n  level: warn\n";
    let branch = Branch::with_chart("valueFiles: [prod.yaml]", &[("web/prod.yaml", prod)]);
    branch.add("web/prod.yaml", "replicas: 3\n");
    check(
        &branch,
        "web",
        &[
            "data.level <- web/prod.yaml:3 log.level",
            "data.replicas <- web/prod.yaml:1 replicas",
        ],
    );
}

#[test]
fn edits_that_each_suffice_are_both_named() {
    let branch = Branch::with_chart("valueFiles: [prod.yaml]", &[("web/prod.yaml", "")]);
    branch.add("web/prod.yaml", "replicas: 2\n");
    branch.add(
        "web/values.yaml",
        &VALUES.replace('1', "2").replace("text", "json"),
    );
    let expected = [
        "data.format <- web/values.yaml:4 log.format",
        "data.replicas <- web/prod.yaml:1 replicas, web/values.yaml:1 replicas",
    ];
    check(&branch, "web", &expected);
}

#[test]
fn a_new_helper_is_named_with_the_line_that_calls_it() {
    let branch = Branch::with_chart("releaseName: web", &[]);
    branch.add(
        "web/templates/_tier.tpl",
        "{{ define \"tier\" }}gold{{ end }}\n",
    );
    branch.add(
        "web/templates/all.yaml",
        &format!(
            "{TEMPLATE}  tier: {{{{ include \"tier\" . }}}}\n  chart: {{{{ .Chart.Name }}}}\n"
        ),
    );
    branch.edit("web/values.yaml", "info", "warn");
    let expected = [
        "data.chart <- web/templates/all.yaml:10",
        "data.level <- web/values.yaml:3 log.level",
        "data.tier <- web/templates/_tier.tpl:1, web/templates/all.yaml:9",
    ];
    check(&branch, "web", &expected);
}

/// Of a large chart, only the templates that an edit can reach are rendered again.
#[test]
fn a_large_chart_has_the_causes_that_the_real_helm_gives() {
    let map = |name: &str, value: &str| config_map(name, &format!("{{{{ {value} }}}}"));
    let sum = "include (print .Template.BasePath \"/all.yaml\") . | sha256sum";
    let files = [
        (
            "web/templates/large.yaml",
            map("large", "repeat 40000 \"a\""),
        ),
        (
            "web/templates/_name.tpl",
            "{{ define \"name\" }}old{{ end }}\n".to_owned(),
        ),
        (
            "web/templates/helped.yaml",
            map("helped", "include \"name\" ."),
        ),
        ("web/templates/sum.yaml", map("sum", sum)),
        (
            "web/templates/file.yaml",
            map("file", ".Files.Get \"note.txt\""),
        ),
        (
            "web/templates/z.yaml",
            "{{ $_ := set .Values \"copy\" .Values.first }}".to_owned(),
        ),
        ("web/templates/copy.yaml", map("copy", ".Values.copy")),
        (
            "web/templates/gone.yaml",
            format!(
                "{{{{ if .Values.isOn }}}}\n{}{{{{ end }}}}",
                map("gone", "1")
            ),
        ),
        ("web/note.txt", "old".to_owned()),
        ("web/prod.yaml", "first: old\n\nisOn: true\n".to_owned()),
    ];
    let files = Vec::from_iter(files.iter().map(|(path, text)| (*path, text.as_str())));
    let branch = Branch::with_chart("valueFiles: [prod.yaml]", &files);
    for path in ["web/templates/_name.tpl", "web/note.txt", "web/prod.yaml"] {
        branch.edit(path, "old", "new");
    }
    branch
        .edit("web/prod.yaml", "true", "false")
        .edit("web/values.yaml", "info", "warn");
    let expected = [
        "data.value <- web/prod.yaml:1 first",
        "data.value <- web/note.txt:1",
        "removed gone <- web/prod.yaml:3 isOn",
        "data.value <- web/templates/_name.tpl:1",
        "data.value <- web/values.yaml:3 log.level",
        "data.level <- web/values.yaml:3 log.level",
    ];
    check_with_both_helms(&branch, &expected);
}

#[test]
fn inline_values_parameters_and_a_version_are_named() {
    let helm = "values: |\n  log:\n    level: warn\nparameters:\n- name: replicas\n  value: '2'";
    let template = format!("{TEMPLATE}  version: v{{{{ .Chart.Version }}}}\n");
    let branch = Branch::with_chart(helm, &[("web/templates/all.yaml", &template)]);
    branch
        .edit("app.yaml", "warn", "error")
        .edit("app.yaml", "'2'", "'3'");
    branch.add("web/Chart.yaml", &CHART.replace("1.0.0", "1.1.0"));
    let expected = [
        "data.level <- app.yaml:16 spec.source.helm.values.log.level",
        "data.replicas <- app.yaml:19 spec.source.helm.parameters[name=replicas].value",
        "data.version <- web/Chart.yaml:3 version",
    ];
    let report = check(&branch, "web", &expected);
    let spec = list(&report.app("web")["specChanges"]).iter();
    assert_eq!(
        Vec::from_iter(spec.map(|it| it["causes"][0]["line"].clone())),
        [19, 16]
    );
}

#[test]
fn plain_manifests_are_their_own_causes() {
    let maps = config_map("old", "1") + &config_map("kept", "1") + &config_map("moved", "1");
    let branch = Branch::from(&[
        ("app.yaml", &application("web", "web")),
        ("web/maps.yaml", &maps),
        ("web/web.yaml", DEPLOYMENT),
    ]);
    branch.add("web/maps.yaml", &config_map("kept", "1"));
    branch.add(
        "web/more.yaml",
        &(config_map("new", "1") + &config_map("moved", "2")),
    );
    branch.edit("web/web.yaml", "        - --one\n", "").edit(
        "web/web.yaml",
        "        - --three\n",
        "",
    );
    branch.edit("web/web.yaml", "web:1", "web:2");
    let container = "spec.template.spec.containers[name=web]";
    let expected = [
        "data.value <- web/maps.yaml:21 data.value, web/more.yaml:14 data.value",
        "added new <- web/more.yaml:2",
        "removed old <- web/maps.yaml:2",
        &format!("{container}.args[0] <- web/web.yaml:15 {container}.args[0]"),
        &format!("{container}.args[2] <- web/web.yaml:17 {container}.args[2]"),
        &format!("{container}.image <- web/web.yaml:13 {container}.image"),
    ];
    check(&branch, "web", &expected);
}

#[test]
fn kustomize_is_run_at_most_once_more_for_each_hunk() {
    let overlay = "\
resources:
- ../base
patches:
- path: patch.yaml
images:
- name: web
  newTag: '2'
configMapGenerator:
- name: settings
  literals:
  - MODE=slow
";
    let patch = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  replicas: 2\n  minReadySeconds: 5\n";
    let branch = Branch::from(&[
        ("app.yaml", &application("web", "prod")),
        ("base/kustomization.yaml", "resources:\n- web.yaml\n"),
        ("base/web.yaml", DEPLOYMENT),
        ("prod/kustomization.yaml", overlay),
        ("prod/patch.yaml", patch),
    ]);
    branch.edit("base/web.yaml", "--two", "--2").edit(
        "prod/patch.yaml",
        "2\n  minReadySeconds: 5",
        "3\n  minReadySeconds: 6",
    );
    branch.edit("prod/kustomization.yaml", "'2'", "'3'").edit(
        "prod/kustomization.yaml",
        "slow",
        "fast",
    );
    branch.add(
        "base/kustomization.yaml",
        "resources:\n- web.yaml\n- extra.yaml\n",
    );
    branch.add("base/extra.yaml", &config_map("extra", "1"));
    let (log, real) = (branch.write("log", ""), tools::path("kustomize"));
    branch.script(
        "kustomize",
        &format!("echo \"$1\" >>'{log}'; exec '{}' \"$@\"", real.display()),
    );
    let container = "spec.template.spec.containers[name=web]";
    let literal = "prod/kustomization.yaml:11 configMapGenerator[name=settings].literals[0]";
    let expected = [
        "added extra <- base/extra.yaml:2, base/kustomization.yaml:3 resources[1]",
        &format!("data.MODE <- {literal}"),
        &format!("metadata.name <- {literal}"),
        "spec.minReadySeconds <- prod/patch.yaml:6 spec.minReadySeconds",
        "spec.replicas <- prod/patch.yaml:5 spec.replicas",
        &format!("{container}.args[1] <- base/web.yaml:16 {container}.args[1]"),
        &format!("{container}.envFrom[0].configMapRef.name <- {literal}"),
        &format!("{container}.image <- prod/kustomization.yaml:7 images[name=web].newTag"),
    ];
    check(&branch, "web", &expected);
    assert!(branch.read("log").matches("build").count() <= 2 + 6);
}

#[test]
fn a_resource_that_moves_to_another_app_has_causes_for_that_and_for_its_fields() {
    let apps = application("one", "one") + &application("two", "two");
    let branch = Branch::from(&[
        ("apps.yaml", &apps),
        ("one/a.yaml", &config_map("a", "1")),
        ("one/moved.yaml", &config_map("moved", "1")),
        ("two/b.yaml", &config_map("b", "1")),
    ]);
    branch.repo.remove("one/moved.yaml");
    branch.add("two/moved.yaml", &config_map("moved", "2"));
    let expected = [
        "added moved <- two/moved.yaml:2",
        "data.value <- two/moved.yaml:7 data.value",
    ];
    check(&branch, "two", &expected);
}

#[test]
fn against_the_cluster_only_what_the_change_does_has_causes() {
    let branch = Branch::with_chart("releaseName: web", &[("app.yaml", "")]);
    let argocd = branch.argocd();
    let namespace = &argocd.namespace;
    argocd.store(
        &application("web", "web")
            .replace("namespace: default", &format!("namespace: {namespace}")),
    );
    argocd.store_config_map(
        "web",
        &[("replicas", "7"), ("level", "info"), ("format", "text")],
    );
    branch
        .edit("web/values.yaml", "info", "warn")
        .edit("web/values.yaml", "text", "json");
    let report = branch.report(&["--base", "main", "--live", "--explain"]);
    let line = |pointer: &str| {
        let field = report.fields().find(|it| it["pointer"] == pointer).unwrap();
        field.get("causes").map(|it| it[0]["line"].clone())
    };
    assert_eq!(
        ["/data/level", "/data/format", "/data/replicas"].map(line),
        [Some(3.into()), Some(4.into()), None]
    );
}

#[test]
fn a_jsonnet_library_is_named() {
    let main = "local lib = import 'lib.libsonnet';\n{\n  apiVersion: 'v1',\n  kind: 'ConfigMap',\n  metadata: { name: 'web' },\n  data: { size: lib.size, mode: 'slow' },\n}\n";
    let branch = Branch::from(&[
        ("app.yaml", &application("web", "web")),
        ("web/main.jsonnet", main),
        ("web/lib.libsonnet", "{\n  size: 'small',\n}\n"),
    ]);
    branch
        .edit("web/main.jsonnet", "slow", "fast")
        .edit("web/lib.libsonnet", "small", "large");
    check(
        &branch,
        "web",
        &[
            "data.mode <- web/main.jsonnet:6",
            "data.size <- web/lib.libsonnet:2",
        ],
    );
}

#[test]
fn a_cause_is_followed_through_a_parent() {
    let child = helm_app(
        "{{ $name }}",
        "web",
        "valuesObject:\n  log:\n    level: {{ $level }}",
    );
    let template =
        format!("{{{{- range $name, $level := .Values.levels }}}}\n{child}{{{{- end }}}}\n")
            .replace("metadata:\n", "metadata:\n  namespace: argocd\n");
    let branch = Branch::with_chart(
        "",
        &[
            ("app.yaml", &application("root", "root")),
            ("root/Chart.yaml", CHART),
            ("root/values.yaml", "levels:\n  one: warn\n  two: warn\n"),
            ("root/templates/apps.yaml", &template),
        ],
    );
    branch.add(
        "root/values.yaml",
        "levels:\n  one: error\n  two: debug\n  three: info\n",
    );
    branch.edit("web/values.yaml", "text", "json");
    let format = "data.format <- web/values.yaml:4 log.format";
    let report = check(
        &branch,
        "one",
        &[format, "data.level <- root/values.yaml:2 levels.one"],
    );
    assert_eq!(
        causes(&report, "two"),
        [format, "data.level <- root/values.yaml:3 levels.two"]
    );
    assert_eq!(
        causes(&report, "three"),
        ["added three <- root/values.yaml:4 levels.three"]
    );
}

#[test]
fn a_root_that_manages_itself_is_followed() {
    let root = application("root", "apps").replace("namespace: default", "namespace: argocd");
    let child = helm_app(
        "web",
        "web",
        "valuesObject:\n  replicas: 2\n  log: {level: warn}",
    );
    let branch = Branch::with_chart(
        "",
        &[
            ("app.yaml", ""),
            ("apps/root.yaml", &root),
            ("apps/web.yaml", &child),
        ],
    );
    branch
        .edit("apps/web.yaml", "replicas: 2", "replicas: 3")
        .edit("apps/web.yaml", "warn", "error");
    branch.edit(
        "apps/root.yaml",
        "  project:",
        "  revisionHistoryLimit: 1\n  project:",
    );
    let expected = [
        "data.level <- apps/web.yaml:16 spec.source.helm.valuesObject.log.level",
        "data.replicas <- apps/web.yaml:15 spec.source.helm.valuesObject.replicas",
    ];
    check(&branch, "web", &expected);
}

#[test]
fn a_cause_is_followed_through_a_set() {
    let generator = format!(
        "  - git: {{repoURL: '{REPO_URL}', revision: HEAD, files: [{{path: 'envs/*.yaml'}}]}}"
    );
    let files = [
        ("envs/a.yaml", "name: a\nlevel: warn\n"),
        ("envs/b.yaml", "name: b\nlevel: warn\n"),
    ];
    let branch = with_set(&set(&generator, ".level"), &files);
    branch
        .edit("envs/a.yaml", "warn", "error")
        .add("envs/c.yaml", "name: c\nlevel: warn\n");
    branch.edit(
        "app.yaml",
        "        helm:\n",
        "        helm:\n          valuesObject: {replicas: 2}\n",
    );
    let replicas = "data.replicas <- app.yaml:17 spec.template.spec.source.helm.valuesObject";
    let report = check(
        &branch,
        "a",
        &["data.level <- envs/a.yaml:2 level", replicas],
    );
    assert_eq!(causes(&report, "b"), [replicas]);
    assert_eq!(causes(&report, "c"), ["added c <- envs/c.yaml:1 name"]);
}

#[test]
fn a_label_of_a_cluster_is_followed_through_a_set() {
    let secret = "\
apiVersion: v1
kind: Secret
metadata:
  name: here
  namespace: argocd
  labels:
    argocd.argoproj.io/secret-type: cluster
    level: warn
    region: north
stringData: {name: here, server: 'https://kubernetes.default.svc'}
";
    let branch = with_set(
        &set("  - clusters: {}", ".metadata.labels.level"),
        &[("cluster.yaml", secret)],
    );
    branch
        .edit("cluster.yaml", "warn", "error")
        .edit("cluster.yaml", "north", "south");
    check(
        &branch,
        "here",
        &["data.level <- cluster.yaml:8 metadata.labels.level"],
    );
}

#[test]
fn what_no_edit_does_has_no_cause() {
    let helm = "parameters:\n- {name: log.format, value: r$ARGOCD_APP_REVISION}";
    let branch = Branch::with_chart(helm, &[]);
    branch.edit("web/values.yaml", "info", "warn").repo.commit();
    check(
        &branch,
        "web",
        &[
            "data.format <- ",
            "data.level <- web/values.yaml:3 log.level",
        ],
    );
}

#[test]
fn past_the_limit_a_cause_is_a_whole_file() {
    let branch = Branch::with_chart("releaseName: web", &[]);
    let more = String::from_iter((0..61).map(|it| format!("key{it}: 1\n")));
    branch.add("web/values.yaml", &(VALUES.replace("info", "warn") + &more));
    branch.edit("web/templates/all.yaml", "format: ", "format: plain-");
    check(
        &branch,
        "web",
        &[
            "data.format <- web/templates/all.yaml:8",
            "data.level <- web/values.yaml:null",
        ],
    );
}

#[test]
fn a_cause_may_be_in_another_checkout() {
    const URL: &str = "https://git.example.test/org/charts.git";
    let app = helm_app("web", "web", "valuesObject:\n  replicas: 2").replace(REPO_URL, URL);
    let branch = Branch::from(&[("app.yaml", &app)]);
    let charts = crate::support::Repo::init(branch.path("charts"));
    charts.git(&["remote", "add", "origin", URL]);
    charts
        .write("web/Chart.yaml", CHART)
        .write("web/values.yaml", VALUES);
    charts
        .write("web/templates/all.yaml", TEMPLATE)
        .commit()
        .branch("change");
    charts.write(
        "web/values.yaml",
        VALUES.replace("info", "warn").replace("text", "json"),
    );
    branch.edit("app.yaml", "replicas: 2", "replicas: 3");
    let expected = [
        "data.format <- ../charts/web/values.yaml:4 log.format",
        "data.level <- ../charts/web/values.yaml:3 log.level",
        "data.replicas <- app.yaml:15 spec.source.helm.valuesObject.replicas",
    ];
    assert_eq!(
        causes(
            &branch.preview(&["--explain", "--with-repo=../charts"]),
            "web"
        ),
        expected
    );
}
