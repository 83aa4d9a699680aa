//! Keeps the manual true to the flags.

use std::fmt::Write;
use std::path::Path;

use clap::{Arg, Command};

use super::{config, parse};

fn manual(page: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("docs")
        .join(page)
}

fn reference() -> String {
    let mut root = parse::command();
    root.build();
    let mut page = String::from(
        "# Command reference\n\n<!-- Generated: run `UPDATE_DOCS=1 cargo test --lib reference`. -->\n",
    );
    let own =
        |arg: &&Arg| !arg.is_global_set() && !["help", "version"].contains(&arg.get_id().as_str());
    let report_flags = |arg: &&Arg| arg.get_help_heading() == Some("Report");
    section(
        &mut page,
        &mut root.clone(),
        root.get_arguments().filter(own),
    );
    for command in root.get_subcommands() {
        section(
            &mut page,
            &mut command.clone(),
            command
                .get_arguments()
                .filter(own)
                .filter(|arg| !report_flags(arg)),
        );
        if command.get_arguments().any(|arg| report_flags(&arg)) {
            page.push_str("\nIt also takes the main command's flags.\n");
        }
    }
    page.push_str("\n## Flags that commands share\n");
    for heading in [
        "Sides",
        "Apps",
        "Cluster",
        "Rendering",
        "Exit code",
        "General",
    ] {
        write!(page, "\n### {heading}\n").unwrap();
        table(
            &mut page,
            root.get_arguments()
                .filter(|arg| arg.get_help_heading() == Some(heading)),
        );
    }
    page
}

fn section<'a>(page: &mut String, command: &mut Command, args: impl Iterator<Item = &'a Arg>) {
    let usage = command.render_usage().to_string().replace("Usage: ", "");
    let (name, about) = (
        command.get_bin_name().unwrap(),
        command.get_about().unwrap(),
    );
    write!(page, "\n## `{name}`\n\n{about}.\n\n```text\n{usage}\n```\n").unwrap();
    table(page, args);
}

fn table<'a>(page: &mut String, args: impl Iterator<Item = &'a Arg>) {
    let rows: String = args.map(row).collect();
    if !rows.is_empty() {
        write!(page, "\n| Argument | Means |\n|---|---|\n{rows}").unwrap();
    }
}

fn row(arg: &Arg) -> String {
    let short = arg
        .get_short()
        .map(|short| format!("-{short}, "))
        .unwrap_or_default();
    let mut help = arg.get_help().map(ToString::to_string).unwrap_or_default();
    if arg.get_action().takes_values() {
        let choices: Vec<_> = arg
            .get_possible_values()
            .iter()
            .map(|value| format!("`{}`", value.get_name()))
            .collect();
        if !choices.is_empty() && !arg.is_hide_possible_values_set() {
            write!(help, " [one of {}]", choices.join(", ")).unwrap();
        }
        if let [default] = arg.get_default_values() {
            write!(help, " [default: {}]", default.to_string_lossy()).unwrap();
        }
    }
    format!(
        "| `{}` | {} |\n",
        format!("{short}{arg}").replace('|', "\\|"),
        help.trim()
    )
}

#[test]
fn the_command_reference_is_generated_from_the_flags() {
    let path = manual("commands.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, reference()).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), reference());
}

#[test]
fn the_manual_lists_the_config_keys_and_each_is_a_flag() {
    let keys: Vec<_> = config::ALLOWED
        .iter()
        .map(|key| format!("`{key}`"))
        .collect();
    assert!(
        std::fs::read_to_string(manual("usage.md"))
            .unwrap()
            .contains(&keys.join(", "))
    );
    let command = parse::command();
    for key in config::ALLOWED {
        assert!(
            command
                .get_arguments()
                .any(|arg| arg.get_long() == Some(key)),
            "{key}"
        );
    }
}
