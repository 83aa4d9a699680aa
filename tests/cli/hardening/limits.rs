//! The limits in `docs/limits.md`, each met with 1 GB of address space.

use super::{NO_CLUSTER, after, assert_app_fails, chart_app};
use crate::support::{Reply, Report, Sandbox, Stub, application, assert_contains, config_map};

const CAP: &str = "ulimit -v 1048576";

fn capped(sandbox: &Sandbox, args: &[&str]) -> Report {
    after(sandbox, CAP).args(args).report()
}

/// The app `web` with one ConfigMap, committed.
fn web() -> Sandbox {
    let sandbox = Sandbox::new();
    let repo = &sandbox.repo;
    repo.write("apps/web.yaml", application("web", "web"));
    repo.write("web/all.yaml", config_map("web", "1")).commit();
    sandbox
}

#[test]
fn the_allocator_leaves_room_under_a_cap_just_above_its_usual_reserve() {
    let sandbox = web();
    sandbox.repo.write("web/all.yaml", config_map("web", "2"));
    for megabytes in [1100, 1150, 1200, 1250] {
        let cap = format!("ulimit -v {}", megabytes << 10);
        let report = after(&sandbox, &cap).report();
        assert_eq!(report.changes(), ["web: modified ConfigMap/web"], "{cap}");
    }
}

fn with_spec(spec: &str) -> String {
    format!("apiVersion: a.test/v1\nkind: A\nmetadata: {{name: a}}\nspec: {spec}\n")
}

/// A manifest that nests this many levels, its own included.
fn nested(levels: usize, leaf: &str) -> String {
    let below = levels - 1;
    with_spec(&["{a: ".repeat(below), leaf.into(), "}".repeat(below)].concat())
}

#[test]
fn an_ordinary_run_fits_however_many_threads_it_asks_for() {
    let sandbox = web();
    sandbox.repo.write("web/all.yaml", config_map("web", "2"));
    let report = capped(&sandbox, &["--concurrency=200"]);
    assert_eq!(
        report.assert_code(1).changes(),
        ["web: modified ConfigMap/web"]
    );
}

#[test]
fn dry_runs_fit_and_jq_that_grows_without_end_is_skipped() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    let namespace = argocd.server.new_namespace("capped");
    let app =
        application("web", "web").replace("namespace: default", &format!("namespace: {namespace}"));
    let growing = r#"'.["a" | until(false; . + .)]'"#;
    let rule = format!("{{kind: ConfigMap, name: c0, jqPathExpressions: [{growing}]}}");
    argocd.store(&format!("{app}  ignoreDifferences: [{rule}]\n"));
    let maps = |value| String::from_iter((0..20).map(|n| config_map(&format!("c{n}"), value)));
    argocd.server.store(&namespace, &maps("1"));
    sandbox.repo.write("web/all.yaml", maps("1")).commit();
    sandbox.repo.write("web/all.yaml", maps("2"));

    let command = after(&sandbox, CAP).env_remove(NO_CLUSTER);
    let report = command.args(["--server-side"]).report();
    assert_eq!(report.assert_code(1).changes().len(), 20);
    assert_contains(&report.warnings(), "ran out of time or memory");
}

#[test]
fn the_deepest_manifest_is_shown_in_every_format_and_a_deeper_one_is_refused() {
    let sandbox = web();
    sandbox
        .repo
        .write("web/all.yaml", nested(500, "before"))
        .commit();
    sandbox.repo.write("web/all.yaml", nested(500, "after"));
    let formats = ["fields", "unified", "json", "markdown", "html"];
    let files = formats.map(|format| format!("--file={format}:../{format}"));
    after(&sandbox, CAP).args(files).run().assert_code(1);
    for format in formats {
        assert_contains(&sandbox.read(format), "after");
    }

    sandbox.repo.write("web/all.yaml", nested(501, "after"));
    assert_app_fails(&capped(&sandbox, &[]), "web", "more than 500 levels deep");
}

#[test]
fn runaway_aliases_are_refused() {
    let double = |level: usize| format!("\n- &a{} [*a{level}, *a{level}]", level + 1);
    let levels: String = (0..40).map(double).collect();
    let sandbox = web();
    let manifest = with_spec(&format!("\n- &a0 {}{levels}", "x".repeat(10_000)));
    sandbox.repo.write("web/all.yaml", manifest);
    assert_app_fails(&capped(&sandbox, &[]), "web", "more than 64 MB");
}

#[test]
fn endless_output_on_both_sides_is_refused() {
    let sandbox = web();
    sandbox.script(
        "kustomize",
        "[ $1 = version ] && exec echo v5.8.1\nexec cat /dev/zero",
    );
    sandbox
        .repo
        .write("web/kustomization.yaml", "resources: []")
        .commit();
    sandbox
        .repo
        .write("web/kustomization.yaml", "resources: [all.yaml]");
    assert_app_fails(&capped(&sandbox, &[]), "web", "limit of 256 MB");
}

#[test]
fn an_archive_that_unpacks_past_a_gigabyte_is_refused() {
    let mut header = tar::Header::new_gnu();
    header.set_path("web/zeros").unwrap();
    header.set_size(1_000_000_001);
    header.set_cksum();
    let index = "entries:\n  web:\n  - name: web\n    version: 1.0.0\n    urls: [web.tgz]\n";
    let server = Stub::start(move |request| match request.path.as_str() {
        "/index.yaml" => Reply::new(200, index),
        _ => Reply::new(200, header.as_bytes().to_vec()),
    });
    let sandbox = web();
    sandbox
        .repo
        .write("apps/web.yaml", chart_app("web", &server.url));
    assert_app_fails(&capped(&sandbox, &[]), "web", "limit of 1 GB");
}

#[test]
fn a_set_with_too_many_apps_or_an_endless_template_is_refused() {
    let set = |name: &str, generator: &str, template: &str| {
        format!(
            "---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {{name: {name}}}
spec:
  goTemplate: true
  generators: [{generator}]
  template:
    metadata: {{name: '{template}'}}
    spec: {{project: default, destination: {{name: in-cluster}}}}
"
        )
    };
    let list = |key: &str| {
        let elements = Vec::from_iter((0..224).map(|number| format!("{{{key}: x{number}}}")));
        format!("{{list: {{elements: [{}]}}}}", elements.join(", "))
    };
    let matrix = format!("{{matrix: {{generators: [{}, {}]}}}}", list("a"), list("b"));
    let endless = "{{ range 1000000000000 }}{{ end }}";
    let sandbox = web();
    sandbox.write("many.yaml", set("many", &matrix, "{{ .a }}-{{ .b }}"));
    sandbox.write("endless.yaml", set("endless", &list("a"), endless));
    for (file, cause) in [
        ("../many.yaml", "50,000 Applications"),
        ("../endless.yaml", "the template exceeds the limit"),
    ] {
        let output = after(&sandbox, CAP).args(["generate", file]).run();
        output.assert_fails_with(&[cause]);
    }
}

#[test]
fn jsonnet_that_grows_without_end_is_stopped() {
    let sandbox = web();
    let program = "local grow(text) = if text == '' then 0 else grow(text + text); grow('a')";
    sandbox.repo.write("web/main.jsonnet", program);
    assert_app_fails(&capped(&sandbox, &[]), "web", "memory limit of 768 MB");
}

#[test]
fn a_chain_of_symlinks_past_the_limit_is_not_called_a_loop() {
    let sandbox = web();
    let repo = &sandbox.repo;
    repo.write("links/0", config_map("linked", "1"));
    for number in 1..=40 {
        repo.symlink(&format!("links/{number}"), &(number - 1).to_string());
    }
    repo.symlink("web/linked.yaml", "../links/39");
    assert_eq!(
        capped(&sandbox, &[]).changes(),
        ["web: added ConfigMap/linked"]
    );
    repo.symlink("web/linked.yaml", "../links/40");
    assert_app_fails(&capped(&sandbox, &[]), "web", "limit of 40 symlinks");
}

#[test]
fn running_out_of_memory_is_a_failure_like_any_other() {
    let sandbox = web();
    // Rust ends with this signal when an allocation fails.
    sandbox.script("kustomize", "kill -ABRT $PPID");
    sandbox
        .repo
        .write("web/kustomization.yaml", "resources: []");
    let output = sandbox.run(&["--no-cluster"]);
    assert_eq!(output.assert_code(2).stdout, "");
}
