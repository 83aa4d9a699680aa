//! What is printed to a pipe, and `KUBECTL_EXTERNAL_DIFF`.

use insta::assert_snapshot;
use rustix::process::Signal;

use super::{distinct_config_maps, two_edited_apps};
use crate::support::{assert_contains, assert_lacks, wait_until};

#[test]
fn fields_is_the_default() {
    assert_snapshot!(two_edited_apps().run(&[]), @r#"
    main (751f33e) → working tree

    ── api ~1 ──────────────────────────────────────────────────────────────────────────────────────────
       why     api/config.yaml

     ~ ConfigMap default/api
       ~ data.value: slow → quick

    ── web ~2 ──────────────────────────────────────────────────────────────────────────────────────────
       why     web/config.yaml, web/secret.yaml

     ~ ConfigMap default/web
       ~ data.value: small → large

     ~ Secret default/db
       ~ data.password: "***" → "*** (changed)"

    Plan: 0 to add, 3 to change, 0 to remove.
    Apps: 2 changed.
    --- exit 1
    "#);
}

#[test]
fn summary_has_a_line_for_each_resource() {
    assert_snapshot!(two_edited_apps().run(&["-o", "summary"]), @r"
    main (751f33e) → working tree

    ── api ~1 ──────────────────────────────────────────────────────────────────────────────────────────
       why     api/config.yaml
     ~ ConfigMap default/api  1 field

    ── web ~2 ──────────────────────────────────────────────────────────────────────────────────────────
       why     web/config.yaml, web/secret.yaml
     ~ ConfigMap default/web  1 field
     ~ Secret default/db  1 field

    Plan: 0 to add, 3 to change, 0 to remove.
    Apps: 2 changed.
    --- exit 1
    ");
}

#[test]
fn unified_is_a_patch_that_git_can_read() {
    let sandbox = two_edited_apps();
    let output = sandbox.run(&["-o", "unified", "-U", "1"]);
    assert_snapshot!(output, @r#"
    main (751f33e) → working tree

    ── api ~1 ──────────────────────────────────────────────────────────────────────────────────────────
       why     api/config.yaml

    # modified ConfigMap default/api
    --- a/api/ConfigMap/default/api
    +++ b/api/ConfigMap/default/api
    @@ -2,3 +2,3 @@
     data:
    -  value: slow
    +  value: quick
     kind: ConfigMap

    ── web ~2 ──────────────────────────────────────────────────────────────────────────────────────────
       why     web/config.yaml, web/secret.yaml

    # modified ConfigMap default/web
    --- a/web/ConfigMap/default/web
    +++ b/web/ConfigMap/default/web
    @@ -2,3 +2,3 @@
     data:
    -  value: small
    +  value: large
     kind: ConfigMap

    # modified Secret default/db
    --- a/web/Secret/default/db
    +++ b/web/Secret/default/db
    @@ -2,3 +2,3 @@
     data:
    -  password: "***"
    +  password: "*** (changed)"
     kind: Secret

    Plan: 0 to add, 3 to change, 0 to remove.
    Apps: 2 changed.
    --- exit 1
    "#);

    let patch = sandbox.write("report.diff", &output.stdout);
    assert_eq!(
        sandbox.repo.git(&["apply", "--numstat", &patch]),
        "1\t1\tapi/ConfigMap/default/api\n1\t1\tweb/ConfigMap/default/web\n1\t1\tweb/Secret/default/db"
    );
}

#[test]
fn a_pipe_gets_colour_only_on_request() {
    let sandbox = two_edited_apps();
    assert_lacks(&sandbox.run(&[]).stdout, "\x1b");
    assert_contains(&sandbox.run(&["--color", "always"]).stdout, "\x1b[32m");
}

#[test]
fn a_closed_pipe_ends_quietly_with_the_usual_code() {
    let sandbox = two_edited_apps();
    sandbox
        .repo
        .write("web/more.yaml", distinct_config_maps(600, "new"));
    let mut running = sandbox.command(&[]).spawn();
    drop(running.child.stdout.take());
    let output = running.wait();
    assert_eq!(output.assert_code(1).stderr, "");
}

#[test]
fn an_external_diff_gets_two_folders_of_masked_manifests() {
    let sandbox = two_edited_apps();
    sandbox
        .repo
        .remove("api/config.yaml")
        .write("api/README", "");
    sandbox.script("show", r#"echo "$1"; cd "$2/.."; grep -rE 'value|password' "${2##*/}" "${3##*/}" | sort; wc -c <"$(ls "$3"/api*)" | tr -d ' '; exit 1"#);
    let output = sandbox
        .command(&[])
        .env("KUBECTL_EXTERNAL_DIFF", "show 'an argument'")
        .run();
    assert_snapshot!(output, @r#"
    main (751f33e) → working tree

    info    orphaned  api: ConfigMap/api will be deleted only when api is synced with pruning (it does not sync by itself)

    an argument
    BASE/api.v1.ConfigMap.default.api.yaml:  value: slow
    BASE/web.v1.ConfigMap.default.web.yaml:  value: small
    BASE/web.v1.Secret.default.db.yaml:  password: "***"
    TARGET/web.v1.ConfigMap.default.web.yaml:  value: large
    TARGET/web.v1.Secret.default.db.yaml:  password: "*** (changed)"
    0

    Plan: 0 to add, 2 to change, 1 to remove.
    Apps: 2 changed.
    Findings: 1 info.
    --- exit 1
    "#);
    assert_eq!(sandbox.path("tmp").read_dir().unwrap().count(), 0);
}

#[test]
fn an_external_diff_leaves_other_formats_alone() {
    let sandbox = two_edited_apps();
    sandbox.set_env("KUBECTL_EXTERNAL_DIFF", "echo external");
    sandbox.report(&[]).assert_code(1);
}

#[test]
fn a_signal_ends_the_external_diff_and_removes_its_manifests() {
    let sandbox = two_edited_apps();
    sandbox.script("wait", r#"touch "$HOME/started"; exec sleep 600"#);
    let running = sandbox
        .command(&[])
        .env("KUBECTL_EXTERNAL_DIFF", "wait")
        .spawn();
    wait_until("the program starts", || {
        sandbox.path("home/started").exists()
    });
    running.signal(Signal::TERM);

    // The program holds stdout open for as long as it lives.
    running.wait().assert_code(143);
    assert_eq!(sandbox.path("tmp").read_dir().unwrap().count(), 0);
}

#[test]
fn a_failing_external_diff_fails_the_run() {
    let sandbox = two_edited_apps();
    sandbox.script("broken", "exit 2");
    for program in ["broken", "absent"] {
        let output = sandbox
            .command(&[])
            .env("KUBECTL_EXTERNAL_DIFF", program)
            .run();
        output.assert_fails_with(&[&format!("KUBECTL_EXTERNAL_DIFF ({program}) failed")]);
    }
}
