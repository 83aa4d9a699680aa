//! What the tests of the binary share.
//!
//! A test starts from a [`Sandbox`]: an empty home and a git repository. [`Sandbox::argocd`] adds
//! an Argo CD namespace of its own on a real API server. The programs come from [`tools`].

pub mod api_server;
pub mod argocd;
pub mod command;
mod control_plane;
pub mod daemon;
pub mod manifests;
pub mod repo;
pub mod report;
pub mod sandbox;
pub mod scenario;
pub mod stub;
pub mod terminal;
pub mod tls;
pub mod tools;

pub use api_server::{ApiServer, User};
pub use argocd::ArgoCd;
pub use command::{Cmd, Output};
pub use manifests::{application, config_map};
pub use repo::{REPO_URL, Repo};
pub use report::Report;
pub use sandbox::Sandbox;
pub(crate) use scenario::scenarios;
pub use stub::{Reply, Stub};

use std::time::{Duration, Instant};

/// Generous, since it only turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(240);

/// Polls until `condition` holds.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    let mut pause = Duration::from_millis(5);
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(200));
    }
}

/// The seeds of a property test: the range that `variable` gives, or else the usual one.
pub fn seeds(variable: &str, usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    let Ok(text) = std::env::var(variable) else {
        return usual;
    };
    let (first, end) = text.split_once("..").expect("a range such as 0..300");
    first.parse().unwrap()..end.parse().unwrap()
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "did not expect {part:?} in:\n{text}");
}
