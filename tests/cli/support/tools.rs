//! The real programs that tests use. `tests/tools.sh` finds or installs them on first use.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

pub const PROJECT_ROOT: &str = env!("CARGO_MANIFEST_DIR");

type Provision = OnceLock<bool>;

/// The folder with `helm` (3), `kustomize`, `kubectl` and the rest, which sandboxes put on PATH.
pub fn bin_dir() -> PathBuf {
    static CATALOGUE: Provision = OnceLock::new();
    provide(&CATALOGUE, None)
}

/// A program from `tests/tools.sh`, such as `helm4`, `newgit` or `chromium`, or else from PATH.
pub fn path(name: &str) -> PathBuf {
    static CHROMIUM: Provision = OnceLock::new();
    static SHELLS: Provision = OnceLock::new();
    static KREW: Provision = OnceLock::new();
    let folder = match name {
        "chromium" => provide(&CHROMIUM, Some("chromium")),
        "zsh" | "fish" => provide(&SHELLS, Some("shells")),
        "krew" | "validate-krew-manifest" => provide(&KREW, Some("krew")),
        _ => bin_dir(),
    };
    // Following the link gives the program its own name back, which git goes by.
    std::fs::read_link(folder.join(name))
        .or_else(|_| which::which(name))
        .unwrap_or_else(|_| panic!("the tests need `{name}` on PATH"))
}

fn provide(provision: &Provision, group: Option<&str>) -> PathBuf {
    let root = Path::new(PROJECT_ROOT);
    let succeeded = provision.get_or_init(|| {
        let mut script = Command::new(root.join("tests/tools.sh"));
        let status = script.args(group).stdin(Stdio::null()).status();
        status.is_ok_and(|status| status.success())
    });
    let group = group.unwrap_or_default();
    assert!(
        succeeded,
        "a program is missing: `tests/tools.sh {group}` says what to install"
    );
    root.join(".tools/bin")
}
