//! An interrupted run leaves no process and no temporary file.

use std::fs;

use rustix::process::Signal;

use super::{edited_chart, values, wrap_helm};
use crate::support::sandbox::BINARY;
use crate::support::{Report, Sandbox, assert_contains, wait_until};

/// Makes `helm template` deaf to polite signals, start a child and wait. Both note their ids.
fn hang_helm(sandbox: &Sandbox) {
    let log = sandbox.write("processes", "");
    let hang = format!("trap '' INT TERM HUP; sleep 600 & echo $$ $! >>'{log}'; wait");
    wrap_helm(
        sandbox,
        &format!("if [ \"$1\" = template ]; then {hang}; fi"),
    );
}

fn wait_for_hung_processes_to_end(sandbox: &Sandbox) {
    for id in sandbox.read("processes").split_whitespace() {
        wait_until("a child has ended", || {
            let state = sandbox
                .program("ps", &["-o", "stat=", "-p", id])
                .run()
                .stdout;
            // In a container, nothing may be there to reap an orphan.
            state.trim().is_empty() || state.trim().starts_with('Z')
        });
    }
}

fn temporary_files(sandbox: &Sandbox) -> usize {
    fs::read_dir(sandbox.path("tmp")).unwrap().count()
}

#[test]
fn a_signal_stops_every_child_and_removes_temporary_files() {
    for (signal, code) in [(Signal::INT, 130), (Signal::TERM, 143), (Signal::HUP, 129)] {
        let sandbox = edited_chart(&["a", "b", "c"]);
        hang_helm(&sandbox);
        let run = sandbox.command(&["--concurrency=2"]).spawn();
        wait_until("two renders run", || {
            sandbox.read("processes").lines().count() == 2
        });
        assert!(temporary_files(&sandbox) > 0);

        run.signal(signal);
        assert_eq!(run.wait().assert_code(code).text(), "");
        wait_for_hung_processes_to_end(&sandbox);
        assert_eq!(temporary_files(&sandbox), 0);
    }
}

#[test]
fn a_run_under_nohup_outlives_a_hangup() {
    let sandbox = edited_chart(&["web"]);
    let (started, gate) = (sandbox.path("started"), sandbox.path("gate"));
    let wait = format!("touch {started:?}; until [ -e {gate:?} ]; do sleep 0.05; done");
    wrap_helm(&sandbox, &wait);
    let run = sandbox.program("nohup", &[BINARY, "-o", "json"]).spawn();
    wait_until("helm starts", || started.exists());
    run.signal(Signal::HUP);
    sandbox.write("gate", "");
    assert_eq!(values(&Report::parse(run.wait())), ["web: old -> new"]);
}

#[test]
fn a_tool_that_hangs_is_ended_with_its_children_and_the_failure_is_not_cached() {
    let sandbox = edited_chart(&["web"]);
    hang_helm(&sandbox);
    let report = sandbox
        .command(&[])
        .env("ARGOCD_EXEC_TIMEOUT", "2s")
        .report();
    assert_eq!(report.assert_code(2).failed(), ["web"]);
    assert_contains(&report.errors(), "ARGOCD_EXEC_TIMEOUT");
    wait_for_hung_processes_to_end(&sandbox);
    assert_eq!(temporary_files(&sandbox), 0);

    wrap_helm(&sandbox, "");
    assert_eq!(values(&sandbox.report(&[])), ["web: old -> new"]);
    assert_eq!(temporary_files(&sandbox), 0);
}
