//! Servers that cannot outlive the tests.

use std::collections::BTreeSet;
use std::fs::File;
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

/// Runs a server until its own input closes, which happens however the test process ends.
const GUARDIAN: &str = r#"
folder=$1; shift
{ "$@" </dev/null & echo $! >"$folder/pid"; wait; : >"$folder/ended"; } &
read -r _
kill -KILL "$(cat "$folder/pid")"
wait
rm -rf "$folder"
"#;

pub struct Daemon {
    guardian: Child,
    folder: PathBuf,
}

impl Daemon {
    /// A new folder for a server's files, to be handed to [`Daemon::start`].
    pub fn folder() -> PathBuf {
        let folder = tempfile::Builder::new().prefix("test-server-").tempdir();
        folder.unwrap().keep()
    }

    /// Starts `server` in `folder`, which is removed when the server ends.
    pub fn start(server: &Command, folder: &Path) -> Self {
        let log = File::create(folder.join("server.log")).unwrap();
        let variables = server.get_envs();
        let guardian = Command::new("sh")
            .args(["-c", GUARDIAN, "guardian"])
            .arg(folder)
            .arg(server.get_program())
            .args(server.get_args())
            .envs(variables.filter_map(|(name, value)| Some((name, value?))))
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(log.try_clone().unwrap())
            .stderr(log)
            // A signal to the tests' group must leave the guardian to do its job.
            .process_group(0)
            .spawn()
            .unwrap();
        Self {
            guardian,
            folder: folder.to_owned(),
        }
    }

    /// Polls `is_ready`, and fails with the server's log if it ends first.
    pub fn wait_until(&self, mut is_ready: impl FnMut() -> bool) {
        super::wait_until("the server is ready", || {
            if self.folder.join("ended").exists() {
                let log = std::fs::read_to_string(self.folder.join("server.log"));
                panic!("the server ended:\n{}", log.unwrap_or_default());
            }
            is_ready()
        });
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        // Waiting closes the guardian's input first.
        self.guardian.wait().ok();
    }
}

/// A loopback port that nothing listens on, and that no other test will be given.
pub fn free_port() -> u16 {
    static GIVEN: Mutex<BTreeSet<u16>> = Mutex::new(BTreeSet::new());
    loop {
        // Below the range from which the kernel picks, so that no connection takes it meanwhile.
        let port = fastrand::u16(15_000..32_000);
        if GIVEN.lock().unwrap().insert(port) && TcpListener::bind(("127.0.0.1", port)).is_ok() {
            return port;
        }
    }
}
