//! `--file`.

use super::{distinct_config_maps, two_edited_apps};
use crate::support::{assert_contains, assert_lacks};

#[test]
fn one_run_writes_every_format_masked_and_uncoloured() {
    let sandbox = two_edited_apps();
    let formats = ["fields", "unified", "summary", "json", "markdown", "html"];
    let files = formats.map(|format| format!("--file={format}:{}", sandbox.path(format).display()));
    let output = sandbox.command(&["--color", "always"]).args(files).run();

    assert_contains(&output.assert_code(1).stdout, "Plan: ");
    for format in formats {
        let text = sandbox.read(format);
        assert_contains(&text, "Secret");
        for unwanted in ["CANARY", "Q0FOQVJZ", "\x1b"] {
            assert_lacks(&text, unwanted);
        }
    }
}

#[test]
fn an_empty_result_replaces_all_parts_of_a_long_one() {
    let sandbox = two_edited_apps();
    let file = format!(
        "--file=markdown,split=2000:{}",
        sandbox.path("pr.md").display()
    );
    sandbox
        .repo
        .write("web/more.yaml", distinct_config_maps(30, "new"));
    sandbox.run(&[&file]).assert_code(1);
    assert!(
        sandbox
            .read("pr.3.md")
            .starts_with("<!-- argocd-diff part 3 -->")
    );

    sandbox.repo.commit();
    sandbox.run(&[&file]).assert_code(0);
    assert_contains(&sandbox.read("pr.md"), "No changes.");
    assert!(!sandbox.path("pr.2.md").exists() && !sandbox.path("pr.3.md").exists());
}

#[test]
fn a_file_that_cannot_be_written_fails_the_run() {
    let output = two_edited_apps().run(&["--file", "json:absent/report.json"]);
    output.assert_fails_with(&[
        "cannot write the report to absent/report.json",
        "a folder that exists",
    ]);
}

#[test]
fn a_full_disk_leaves_the_earlier_report_whole() {
    let sandbox = two_edited_apps();
    let page = sandbox.write("out/report.html", "earlier");
    let limited = format!(r#"trap '' XFSZ; ulimit -f 8; exec "$0" --no-cache --file html:{page}"#);
    let output = sandbox
        .program("sh", &["-c", &limited, crate::support::sandbox::BINARY])
        .run();

    output.assert_fails_with(&["cannot write the report"]);
    assert_eq!(sandbox.read("out/report.html"), "earlier");
    assert_eq!(sandbox.path("out").read_dir().unwrap().count(), 1);
}
