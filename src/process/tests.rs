use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use super::command::parse_timeout;
use super::{Command, TempDir};

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

#[test]
fn returns_both_streams_and_the_status() {
    let output = shell("echo out; echo err >&2; exit 3").run().unwrap();
    assert_eq!(output.stdout, b"out\n");
    assert_eq!(output.stderr, b"err\n");
    assert_eq!(output.status.code(), Some(3));
}

#[test]
fn passes_more_than_a_pipe_holds_in_every_direction() {
    let input = vec![b'x'; 1 << 20];
    let script = "head -c 300000 /dev/zero >&2; cat";
    let output = shell(script).stdin(&input).run_checked().unwrap();
    assert!(output.stdout == input);
    assert_eq!(output.stderr.len(), 300_000);
}

#[test]
fn a_child_may_ignore_its_input() {
    let output = shell("echo done").stdin(vec![0; 1 << 20]).run_checked();
    assert_eq!(output.unwrap().stdout, b"done\n");
}

#[test]
fn a_failure_quotes_stderr_and_never_stdout() {
    let error = shell("echo hunter2; echo no such chart >&2; exit 1")
        .name("helm template")
        .run_checked()
        .unwrap_err();
    assert_eq!(error.message, "helm template failed: no such chart");
}

#[test]
fn a_long_complaint_keeps_both_ends() {
    let script = "{ echo first; seq 100000; echo last; } >&2; exit 1";
    let message = shell(script).run_checked().unwrap_err().message;
    assert!(message.starts_with("sh failed: first") && message.ends_with("last"));
    assert!(message.len() < 10_000);
}

#[test]
fn a_missing_program_is_named() {
    let error = Command::new("no-such-tool").run().unwrap_err();
    assert_eq!(error.message, "cannot run no-such-tool: not found");
    assert!(error.hint.unwrap().contains("install no-such-tool"));
}

#[test]
fn a_crash_names_its_signal() {
    let error = shell("kill -KILL $$").run_checked().unwrap_err();
    assert_eq!(error.message, "sh crashed (signal 9)");
}

#[test]
fn a_flood_on_either_stream_is_stopped() {
    for script in ["yes", "yes >&2"] {
        let error = shell(script).output_limit(1 << 20).run().unwrap_err();
        assert!(error.message.contains("limit of 1 MB"), "{error}");
    }
}

#[test]
fn a_timeout_ends_the_whole_process_group() {
    for script in ["sleep 600 3>alive & wait", "sleep 600 3>alive &"] {
        let dir = TempDir::new().unwrap();
        let fifo = dir.path().join("alive");
        Command::new("mkfifo").arg(&fifo).run_checked().unwrap();
        // The read ends only once the grandchild, which holds the other end, is gone.
        let reader = std::thread::spawn(move || fs::read(fifo).unwrap());
        let error = shell(script)
            .current_dir(dir.path())
            .timeout(Duration::from_secs(1))
            .run()
            .unwrap_err();
        assert_eq!(error.message, "sh timed out after 1s");
        assert!(reader.join().unwrap().is_empty());
    }
}

#[test]
fn the_timeout_is_a_go_duration() {
    for (text, milliseconds) in [
        ("2s", 2_000),
        ("1m30s", 90_000),
        ("1.5s", 1_500),
        ("500ms", 500),
        ("3m", 180_000),
        ("", 90_000),
        ("soon", 90_000),
    ] {
        assert_eq!(parse_timeout(text).as_millis(), milliseconds, "{text}");
    }
    assert!(parse_timeout("0") > Duration::from_secs(86_400));
}

#[test]
fn a_temporary_folder_is_private_and_goes_with_all_it_holds() {
    let dir = TempDir::new().unwrap();
    let path = dir.path().to_owned();
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    fs::create_dir_all(path.join("locked/inner")).unwrap();
    fs::set_permissions(path.join("locked"), fs::Permissions::from_mode(0o500)).unwrap();
    drop(dir);
    assert!(!path.exists());
}
