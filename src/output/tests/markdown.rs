//! Comments, whole and in parts.

use insta::assert_snapshot;

use super::fixtures::*;
use super::trust::crowded_report_full_of;
use crate::mask::Masked;
use crate::output::markdown::{self, MIN_PART_BYTES};
use crate::output::{Format, Options};
use crate::report::{Finding, FindingCode, Report};

fn parts(report: &Report, options: &Options, bytes: usize) -> Vec<String> {
    markdown::parts(&Masked::unchecked(report.clone()), options, bytes)
}

/// What is left of a comment outside fences and code, by CommonMark's rules for backticks.
fn outside_code(markdown: &str) -> String {
    let mut outside = String::new();
    let mut open_fence = None;
    for line in markdown.lines() {
        let backticks = line
            .trim_start()
            .chars()
            .take_while(|character| *character == '`')
            .count();
        match open_fence {
            Some(length) if backticks >= length && line.trim().len() == backticks => {
                open_fence = None
            }
            Some(_) => {}
            None if backticks >= 3 => open_fence = Some(backticks),
            None if line.starts_with("<summary>") => {
                let mut pieces = line.split("<code>");
                outside.extend(pieces.next());
                outside.extend(pieces.map(|code| &code[code.find('<').unwrap()..]));
            }
            None => {
                assert!(
                    line.matches('`').count() % 2 == 0 && !line.contains("``"),
                    "{line}"
                );
                outside.extend(line.split('`').step_by(2).chain(["\n"]));
            }
        }
    }
    assert_eq!(open_fence, None, "a fence stays open in:\n{markdown}");
    outside
}

fn assert_well_formed(parts: &[String], bytes: usize) {
    for (number, part) in (1..).zip(parts) {
        assert!(part.len() <= bytes, "{} bytes:\n{part}", part.len());
        assert!(part.starts_with(&format!("<!-- argocd-diff part {number} -->\n")));
        let outside = outside_code(part);
        assert_eq!(
            outside.matches("<details").count(),
            outside.matches("</details>").count(),
            "{part}"
        );
    }
}

#[test]
fn a_comment_leads_with_its_summary() {
    let pod = |image| object("Pod", "web", &format!("spec: {{image: 'web:{image}'}}"));
    let mut web = app("web", &pod(1), &pod(2));
    web.reasons.push("web/pod.yaml".to_owned());
    let finding = Finding::new(FindingCode::ImmutableField, "spec.image cannot change");
    web.findings.push(finding.about(&web.resources[0].id()));
    assert_snapshot!(show(&report(vec![web]), Format::Markdown), @r"
    <!-- argocd-diff part 1 -->
    ## Argo CD diff

    **Plan: 0 to add, 1 to change, 0 to remove.**

    - Apps: 1 changed.
    - Findings: 1 error.

    Compared: main → topic

    ### Findings

    - ❌ **immutable-field** (error) Pod web in web: `spec.image` cannot change

    | Images | From | To | In |
    |---|---|---|---|
    | `web` | `1` | `2` | web |

    <details open>
    <summary><b><code>web</code></b> <code>~1</code></summary>

    - _why:_ `web/pod.yaml`

    **Change** Pod web

    ```diff
    @@ spec.image @@
    - web:1
    + web:2
    ```

    </details>
    ");
}

#[test]
fn an_empty_result_is_still_a_comment() {
    assert_snapshot!(show(&report(Vec::new()), Format::Markdown), @r"
    <!-- argocd-diff part 1 -->
    ## Argo CD diff

    ✅ **No changes.**

    - Apps: none.

    Compared: main → topic
    ");
}

#[test]
fn manifest_text_stays_in_code() {
    for attack in [
        "```\n@evil\n```",
        "`@evil",
        "a|@evil|",
        "</details><evil>",
        "</code>@evil",
        "[evil](x)",
        "\n/close\n",
        "\\`@evil`",
    ] {
        let comment = show(&crowded_report_full_of(attack), Format::Markdown);
        assert!(!outside_code(&comment).contains("evil"), "{comment}");
        assert!(
            !comment.lines().any(|line| line.starts_with('/')),
            "{comment}"
        );
    }
}

#[test]
fn parts_are_cut_between_resources() {
    let manifests = |value: &str| {
        String::from_iter(
            (0..40).map(|n| object("Pod", &format!("p{n}"), &format!("x: {value}{n}é"))),
        )
    };
    let report = report(vec![app("web", &manifests("old"), &manifests("new"))]);
    for bytes in (MIN_PART_BYTES..2000).step_by(37) {
        let parts = parts(&report, &Options::default(), bytes);
        assert_well_formed(&parts, bytes);
        for n in 0..40 {
            let whole = format!("Pod p{n}\n\n```diff\n@@ x @@\n- old{n}é\n+ new{n}é\n```");
            assert_eq!(
                parts.iter().filter(|part| part.contains(&whole)).count(),
                1,
                "{whole}"
            );
        }
    }
}

#[test]
fn only_an_oversized_resource_is_truncated() {
    let long = String::from_iter((0..500).map(|number| format!("línea {number}\n")));
    let small = app(
        "api",
        &object("Pod", "p", "x: old"),
        &object("Pod", "p", "x: new"),
    );
    let parts = parts(
        &report(vec![text_edit("a\n", &long), small]),
        &Options::default(),
        2000,
    );
    assert_well_formed(&parts, 2000);
    assert_eq!(parts.concat().matches("_Truncated: ").count(), 1);
    assert!(parts.concat().contains("+ new"));
}

#[test]
fn no_text_makes_a_part_too_large() {
    for unit in [
        "word ", "é", "`", "&", "\x1b", "\u{202e}", "| ", "@a\n", "(",
    ] {
        let report = crowded_report_full_of(&unit.repeat(3000));
        for show_hidden in [false, true] {
            let options = Options {
                show_hidden,
                ..Options::default()
            };
            assert_well_formed(&parts(&report, &options, MIN_PART_BYTES), MIN_PART_BYTES);
        }
    }
}
