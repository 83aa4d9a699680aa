//! `--lint`: gives each side's manifests to a linter, and reports the lines that the change adds.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::diff;
use crate::error::{Error, Result};
use crate::manifest::{Resource, yaml};
use crate::process::{Command, Output};
use crate::report::{Finding, FindingCode};

const MAX_FINDINGS: usize = 100;
/// From here up, the shell says that it could not run the program, or that a signal ended it.
const FIRST_SHELL_STATUS: i32 = 126;

/// Such as `4 tests, 3 passed`, which differs whenever a resource is added.
static TALLY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:\d+ \w+, \d+ \w+|Summary: )").expect("the pattern is valid"));
/// Such as `stdin:12:3` or `line 12`, which differ whenever a line is added above.
static POSITION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\d+(?::\d+)*|(?:stdin>?|^-)(?::\d+)+|\b(?:line|column) \d+")
        .expect("the pattern is valid")
});

/// Runs `command` in a shell, once for each side, with the manifests on its standard input.
///
/// Secrets are masked as in the report. It is an error if the linter gives no verdict on the target.
pub fn lint(
    command: &str,
    base: &[Resource],
    target: &[Resource],
    options: &diff::Options,
) -> Result<Vec<Finding>> {
    if target.is_empty() {
        return Ok(Vec::new());
    }
    let after = run(command, target, options)?;
    if after.status.success() && lines(&after).is_empty() {
        return Ok(Vec::new());
    }
    // Without a verdict on the base, everything counts as new.
    let before = run(command, base, options).ok();
    let introduced = introduced(before.as_ref(), &after).ok_or_else(|| no_verdict(&after))?;
    Ok(findings(introduced))
}

fn run(command: &str, resources: &[Resource], options: &diff::Options) -> Result<Output> {
    let documents = resources
        .iter()
        .map(|resource| yaml::to_string(&options.masker().object(resource.value())));
    let output = Command::new("sh")
        .name("the linter")
        .args(["-c", command])
        .stdin(documents.collect::<Vec<_>>().join("---\n"))
        .run()?;
    match output.status.code() {
        Some(code) if code < FIRST_SHELL_STATUS => Ok(output),
        _ => Err(no_verdict(&output)),
    }
}

fn no_verdict(output: &Output) -> Error {
    output.failure("the linter").with_hint(
        "check the --lint command: it gets manifests on stdin and prints its findings on stdout",
    )
}

/// The new lines, or nothing if the linter broke down instead of judging.
///
/// Linters fail both when they find something and when they break. Only a report on stdout, or a
/// pass of the base, shows that the linter works.
fn introduced(before: Option<&Output>, after: &Output) -> Option<Vec<String>> {
    let mut new = subtract(lines(after), before.map(lines).unwrap_or_default());
    if after.status.success() {
        return Some(new);
    }
    let has_report = !after.stdout.trim_ascii().is_empty();
    let base_passed = before.is_some_and(|before| before.status.success());
    let looks_like_a_crash =
        after.status.code() != Some(1) && !after.stderr.trim_ascii().is_empty();
    if (!has_report && !base_passed) || (looks_like_a_crash && (!has_report || new.is_empty())) {
        return None;
    }
    if new.is_empty() && base_passed {
        new.push(format!(
            "the linter passes the base, but not this change ({})",
            after.status
        ));
    }
    Some(new)
}

/// What the linter said. Its stderr counts only where it failed with nothing on stdout.
fn lines(output: &Output) -> Vec<String> {
    let reports_on_stderr = !output.status.success() && output.stdout.trim_ascii().is_empty();
    let text = String::from_utf8_lossy(if reports_on_stderr {
        &output.stderr
    } else {
        &output.stdout
    });
    let text = console::strip_ansi_codes(&text);
    let lines = text.lines().map(str::trim);
    lines
        .filter(|line| !line.is_empty() && !TALLY.is_match(line))
        .map(str::to_owned)
        .collect()
}

/// Each known line cancels one that is the same but for its position in the input.
fn subtract(mut lines: Vec<String>, known: Vec<String>) -> Vec<String> {
    let gist = |line: &str| POSITION.replace_all(line, "").trim().to_owned();
    let mut counts: HashMap<String, usize> = HashMap::new();
    for line in known {
        *counts.entry(gist(&line)).or_default() += 1;
    }
    lines.retain(|line| match counts.get_mut(&gist(line)) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    });
    lines
}

fn findings(mut lines: Vec<String>) -> Vec<Finding> {
    if lines.len() > MAX_FINDINGS {
        let more = lines.drain(MAX_FINDINGS..).count();
        lines.push(format!("and {more} more new lines from the linter"));
    }
    lines
        .into_iter()
        .map(|line| Finding::new(FindingCode::Lint, line))
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(command: &str, base: &[&str], target: &[&str]) -> Result<Vec<String>> {
        let secret = |name: &&str| {
            Resource::new(
                json!({"kind": "Secret", "metadata": {"name": name}, "stringData": {"key": "CANARY"}}),
            )
        };
        let [base, target] =
            [base, target].map(|names| names.iter().map(secret).collect::<Vec<_>>());
        let findings = lint(command, &base, &target, &diff::Options::default())?;
        Ok(findings
            .into_iter()
            .map(|finding| finding.message)
            .collect())
    }

    #[test]
    fn reports_only_new_lines_wherever_the_old_ones_move() {
        let command = "grep -n bad; echo '3 tests, 2 passed'; exit 1";
        assert_eq!(
            check(command, &["bad-1"], &["bad-2", "bad-1"]).unwrap(),
            ["3:  name: bad-2"]
        );
        assert!(
            check(command, &["bad-1"], &["good", "bad-1"])
                .unwrap()
                .is_empty()
        );
    }

    #[test]
    fn a_failure_after_a_passing_base_is_a_finding_however_quiet() {
        assert_eq!(
            check("! grep bad >&2", &["good"], &["bad"]).unwrap(),
            ["name: bad"]
        );
        assert_eq!(
            check("! grep -q bad", &["good"], &["bad"]).unwrap(),
            ["the linter passes the base, but not this change (exit status: 1)"]
        );
    }

    #[test]
    fn a_linter_that_breaks_down_is_an_error() {
        for command in [
            "no-such-linter",
            "kill -9 $$",
            "false",
            "echo no policies >&2; exit 1",
            "echo banner; echo panic >&2; exit 2",
        ] {
            let error = check(command, &["a"], &["b"]).unwrap_err();
            assert!(
                error.message.starts_with("the linter"),
                "{command}: {error}"
            );
        }
    }

    #[test]
    fn the_linter_never_sees_a_secret() {
        let lines = check("cat", &[], &["a"]).unwrap();
        assert!(lines.iter().any(|line| line.contains("***")), "{lines:?}");
        assert!(!lines.concat().contains("CANARY"));
    }
}
