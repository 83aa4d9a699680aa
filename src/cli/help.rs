//! What `-h` and `--help` show.

use clap::{Arg, Command};

/// The flags of `-h`, in words that fit a line of 80 columns.
const EVERYDAY: [(&str, &str); 16] = [
    ("base", "What the change is merged into"),
    ("target", "The change [default: the working tree]"),
    ("commit", "Preview what one commit did"),
    ("selector", "Only apps with these labels"),
    ("all", "Every app, reached by the change or not"),
    ("env", "Only this one of the environments"),
    ("context", "The kubeconfig context of Argo CD's cluster"),
    ("no_cluster", "Take apps and settings from git alone"),
    ("live", "Compare with the cluster"),
    ("drift", "Audit the cluster against git"),
    ("explain", "Name the edit behind each changed field"),
    ("interactive", "Pick the apps to look at from a list"),
    ("output", "fields, unified, summary, json, markdown or html"),
    ("comment", "Post the report on the pull request"),
    ("fail_on", "Exit with 3 on this finding or severity"),
    ("verbose", "Log what is done"),
];

const EXAMPLES: [(&str, &str); 5] = [
    ("", "What would merging my working tree do?"),
    ("--no-cluster", "The same, with apps taken from git"),
    ("'web-*' --live", "What will the next sync do to these?"),
    ("--commit HEAD", "What did the last commit do?"),
    ("--comment", "In CI: post it on the pull request"),
];

const EXIT_CODES: &str =
    "Exit codes: 0 no differences, 1 differences, 2 failure or a gap, 3 --fail-on.";

/// Comes last, since each command gets its own copies of the shared flags.
pub fn arrange(command: Command, program: &str) -> Command {
    let shared = Vec::from_iter(
        command
            .get_arguments()
            .filter(|it| it.is_global_set())
            .cloned(),
    );
    let is_brief = std::env::args_os().any(|word| word == "-h");
    let examples =
        EXAMPLES.map(|(args, means)| format!("  {:<36} {means}\n", format!("{program} {args}")));
    let command = command
        .help_template(format!(
            "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\nExamples:\n{}\n{{all-args}}{{after-help}}",
            examples.concat()
        ))
        .mut_subcommands(|command| {
            let own = |arg: &Arg| arg.clone().hide(!uses(command.get_name(), arg));
            let copies = Vec::from_iter(shared.iter().map(own));
            command.args(copies)
        });
    if !is_brief {
        return command.after_help(format!(
            "A flag beats the variable ARGOCD_DIFF_<FLAG>, which beats .argocd-diff.yaml on the base side.\n{EXIT_CODES}"
        ));
    }
    let is_shared = |arg: &Arg| arg.get_help_heading().is_some();
    let shorten = |arg: Arg| if is_shared(&arg) { brief(arg) } else { arg };
    command
        .after_help(format!("--help lists every flag.\n{EXIT_CODES}"))
        .mut_args(shorten)
        .mut_subcommands(|command| match command.get_name() {
            "cache" | "link" | "completion" | "version" => command,
            _ => command
                .mut_args(shorten)
                .after_help("--help lists every flag."),
        })
}

fn brief(arg: Arg) -> Arg {
    match EVERYDAY.iter().find(|(id, _)| arg.get_id() == id) {
        Some((_, words)) if arg.get_action().takes_values() => {
            let name = arg.get_value_names().and_then(<[_]>::first);
            let name = name
                .and_then(|it| it.split('|').next())
                .unwrap_or_default()
                .to_owned();
            (arg.value_name(name).hide_possible_values(true))
                .help(*words)
                .help_heading(None)
        }
        Some((_, words)) => arg.help(*words).help_heading(None),
        None => arg.hide(true),
    }
}

/// Every command accepts every shared flag, so that one set of variables serves them all.
fn uses(command: &str, arg: &Arg) -> bool {
    let (id, heading) = (arg.get_id().as_str(), arg.get_help_heading());
    let gates = heading == Some("Exit code");
    let filters = matches!(id, "selector" | "project" | "all");
    match command {
        "affected" | "render" => id != "only_new_findings",
        "generate" => id != "only_new_findings" && !filters,
        "doctor" => !gates && !filters && !matches!(id, "show_secrets" | "no_pager"),
        "demo" => {
            heading == Some("General") && id != "config"
                || id.starts_with("helm")
                || id == "kustomize"
        }
        "cache" => id == "cache_dir",
        _ => false,
    }
}
