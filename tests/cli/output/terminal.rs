//! The pager and `--interactive`, on a pseudo-terminal.

use super::two_edited_apps;
use crate::support::{assert_contains, assert_lacks};

const PROMPT: &str = "Show an app";

#[test]
fn only_output_taller_than_the_terminal_is_paged() {
    let sandbox = two_edited_apps();
    sandbox.set_env("PAGER", "sed 's/^/paged /'");
    let shown = |args: &[&str], rows| sandbox.command(args).in_terminal(80, rows).finish();

    let paged = shown(&[], 10);
    assert_contains(&paged.text, "paged Plan: ");
    assert_eq!(paged.code, Some(1));
    assert_lacks(&shown(&[], 60).text, "paged");
    assert_lacks(&shown(&["--no-pager"], 10).text, "paged");
}

#[test]
fn a_missing_or_failing_pager_does_not_lose_the_report() {
    let sandbox = two_edited_apps();
    for pager in ["absent", "false", ""] {
        let shown = sandbox
            .command(&[])
            .env("PAGER", pager)
            .in_terminal(80, 10)
            .finish();
        assert_contains(&shown.text, "Plan: 0 to add, 3 to change");
    }
}

#[test]
fn a_terminal_gets_its_width_and_colour_unless_that_is_declined() {
    let sandbox = two_edited_apps();
    let coloured = sandbox.command(&[]).in_terminal(50, 60).finish();
    assert_contains(&coloured.raw, "\x1b[32m");
    let rule = coloured
        .text
        .lines()
        .find(|line| line.starts_with("── web"))
        .unwrap();
    assert_eq!(rule.chars().count(), 50);

    let plain = sandbox
        .command(&[])
        .env("NO_COLOR", "1")
        .in_terminal(50, 60)
        .finish();
    assert_lacks(&plain.raw, "\x1b[32m");
}

#[test]
fn the_user_searches_picks_and_returns_to_the_list() {
    let sandbox = two_edited_apps();
    let mut terminal = sandbox.command(&["-i"]).in_terminal(80, 60);
    terminal.expect(PROMPT).expect("api  ~1").expect("web  ~2");
    terminal.send("we").expect("quit) › we").send("\r");
    terminal
        .expect(&format!("Apps: 1 changed.\n\n? {PROMPT}"))
        .send("\x1b");
    let transcript = terminal.finish();

    assert_contains(&transcript.text, "small → large");
    assert_lacks(&transcript.text, "quick");
    assert_contains(&transcript.text, "Plan: 0 to add, 3 to change");
    assert_eq!(transcript.code, Some(1));
}

#[test]
fn an_interrupted_prompt_gives_the_cursor_back() {
    let sandbox = two_edited_apps();
    let mut terminal = sandbox.command(&["-i"]).in_terminal(80, 60);
    terminal.expect("web  ~2").send("\x03");
    let raw = terminal.finish().raw;
    assert!(raw.rfind("\x1b[?25h") >= raw.rfind("\x1b[?25l"), "{raw:?}");
}

#[test]
fn with_nothing_to_pick_there_is_no_prompt() {
    let sandbox = two_edited_apps();
    sandbox.repo.commit();
    let transcript = sandbox.command(&["-i"]).in_terminal(80, 60).finish();
    assert_contains(&transcript.text, "No changes.");
    assert_lacks(&transcript.text, PROMPT);
}

#[test]
fn interactive_without_a_terminal_is_an_error() {
    two_edited_apps()
        .run(&["-i"])
        .assert_fails_with(&["--interactive needs a terminal"]);
}
