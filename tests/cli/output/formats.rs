//! What is printed to a pipe, and `KUBECTL_EXTERNAL_DIFF`.

use insta::assert_snapshot;

use super::{distinct_config_maps, two_edited_apps};
use crate::support::{assert_contains, assert_lacks};

#[test]
fn fields_is_the_default() {
    assert_snapshot!(two_edited_apps().run(&[]), @"");
}

#[test]
fn summary_has_a_line_for_each_resource() {
    assert_snapshot!(two_edited_apps().run(&["-o", "summary"]), @"");
}

#[test]
fn unified_is_a_patch_that_git_can_read() {
    let sandbox = two_edited_apps();
    let output = sandbox.run(&["-o", "unified", "-U", "1"]);
    assert_snapshot!(output, @"");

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
    assert_snapshot!(output, @"");
    assert_eq!(sandbox.path("tmp").read_dir().unwrap().count(), 0);
}

#[test]
fn an_external_diff_leaves_other_formats_alone() {
    let sandbox = two_edited_apps();
    sandbox.set_env("KUBECTL_EXTERNAL_DIFF", "echo external");
    sandbox.report(&[]).assert_code(1);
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
