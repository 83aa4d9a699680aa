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
    "fetch.negotiationAlgorithm=noop",
    "fetch.writeCommitGraph=false",
    "maintenance.auto=false",
    "gc.auto=0",
];

/// `git SUBCOMMAND` in `dir`, set up to leave the repository as it is.
pub fn git(dir: &Path, subcommand: &str) -> Command {
    let mut command = Command::new("git");
    for name in LOCATION_VARIABLES {
        command.env_remove(name);
    }
    command
        .name(format!("git {subcommand}"))
        .current_dir(dir)
        .envs(VARIABLES)
        .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]))
        .arg(subcommand);
    command
}
