//! The git binary, for what gix cannot do.

use std::path::Path;

use crate::process::Command;

/// These would point git at another repository, as they do when we are run from a hook.
const LOCATION_VARIABLES: [&str; 5] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
];

/// Each of these keeps git from writing to the repository, or from asking a question.
const VARIABLES: [(&str, &str); 3] = [
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_TERMINAL_PROMPT", "0"),
];

const SETTINGS: [&str; 9] = [
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "filter.lfs.clean=",
    "filter.lfs.process=",
    "filter.lfs.required=false",
    "sparse.expectFilesOutsideOfPatterns=false",
    "fetch.writeCommitGraph=false",
    "maintenance.auto=false",
    "gc.auto=0",
];

/// `git SUBCOMMAND` in `dir`, set up to leave the repository as it is.
pub fn git(dir: &Path, subcommand: &str) -> Command {
    git_with(dir, &[], subcommand)
}

pub fn git_with(dir: &Path, settings: &[&str], subcommand: &str) -> Command {
    let mut command = Command::new("git");
    for name in LOCATION_VARIABLES {
        command.env_remove(name);
    }
    command
        .name(format!("git {subcommand}"))
        .current_dir(dir)
        .envs(VARIABLES)
        .args(
            SETTINGS
                .iter()
                .chain(settings)
                .flat_map(|setting| ["-c", setting]),
        )
        .arg(subcommand);
    command
}

/// A child cannot use the terminal, so ssh or a credential manager that asked there would hang.
pub fn without_prompts(command: &mut Command) -> &mut Command {
    if std::env::var_os("SSH_ASKPASS_REQUIRE").is_none() {
        command.envs([("SSH_ASKPASS_REQUIRE", "force"), ("SSH_ASKPASS", "false")]);
    }
    command.env("GCM_INTERACTIVE", "never")
}
