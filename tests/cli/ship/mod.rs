//! Installing the program, the names that it goes by, completion, `doctor` and the shipped roles.

mod completion;
mod doctor;
mod help;
mod krew;
mod link;
mod rbac;

use crate::support::Sandbox;

/// Gives the binary all its names in the sandbox's folder on PATH.
fn install(sandbox: &Sandbox) {
    let bin = sandbox.path("bin");
    let link = sandbox.command(&["link", "--dir"]).args([bin]);
    link.run().assert_code(0);
}
