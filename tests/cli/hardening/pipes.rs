//! Readers that have gone, and disks that are full.

use super::after;
use crate::support::{Sandbox, application, config_map};

/// Leaves descriptor 4 as a pipe that nobody reads.
const CLOSED_PIPE: &str = "mkfifo ../pipe; exec 3<>../pipe 4>../pipe 3<&-; rm ../pipe";

const COMMANDS: [(&[&str], i32); 5] = [
    (&["-vv"], 1),
    (&["-vv", "--output=json"], 1),
    (&["affected"], 0),
    (&["render", "web"], 0),
    (&["version"], 0),
];

fn edited_web() -> Sandbox {
    let sandbox = Sandbox::new();
    let repo = &sandbox.repo;
    repo.write("apps/web.yaml", application("web", "web"));
    repo.write("web/all.yaml", config_map("web", "1")).commit();
    repo.write("web/all.yaml", config_map("web", "2"));
    sandbox
}

#[test]
fn every_command_keeps_its_exit_code_when_both_streams_are_closed() {
    let sandbox = edited_web();
    for (args, code) in COMMANDS {
        let command = after(&sandbox, &format!("{CLOSED_PIPE}; exec >&4 2>&4"));
        command.args(args).run().assert_code(code);
    }
}

#[test]
fn every_command_fails_when_its_output_cannot_be_stored() {
    let sandbox = edited_web();
    for (args, _) in COMMANDS {
        let output = after(&sandbox, "exec >/dev/full").args(args).run();
        output.assert_fails_with(&["No space left"]);
    }
}
