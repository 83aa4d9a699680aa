//! Builds git repositories with the real git.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The remote `origin` of a sandbox's repository. Nothing ever contacts it.
pub const REPO_URL: &str = "https://git.example.test/org/gitops.git";

/// Fixed, so that the same files give the same commit ids.
pub(super) const GIT_VARIABLES: [(&str, &str); 10] = [
    // The remote is asked about its branches, and tests talk to loopback only.
    ("GIT_CONFIG_COUNT", "1"),
    ("GIT_CONFIG_KEY_0", "http.https://git.example.test.proxy"),
    ("GIT_CONFIG_VALUE_0", "http://127.0.0.1:1"),
    ("GIT_CONFIG_NOSYSTEM", "1"),
    ("GIT_AUTHOR_NAME", "Test"),
    ("GIT_AUTHOR_EMAIL", "test@example.test"),
    ("GIT_AUTHOR_DATE", "2025-01-01T00:00:00Z"),
    ("GIT_COMMITTER_NAME", "Test"),
    ("GIT_COMMITTER_EMAIL", "test@example.test"),
    ("GIT_COMMITTER_DATE", "2025-01-01T00:00:00Z"),
];

pub struct Repo {
    root: PathBuf,
}

impl Repo {
    /// An empty repository on `main`, with no remote.
    pub fn init(root: impl Into<PathBuf>) -> Self {
        let repo = Self::at(root);
        fs::create_dir_all(&repo.root).unwrap();
        repo.git(&["init", "--quiet", "--template=", "--initial-branch=main"]);
        repo
    }

    /// A repository that exists already, such as a clone.
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Writes a file in the working tree, with its folders.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.make_room(path), content).unwrap();
        self
    }

    pub fn symlink(&self, path: &str, target: &str) -> &Self {
        std::os::unix::fs::symlink(target, self.make_room(path)).unwrap();
        self
    }

    /// Removes a file or a folder from the working tree.
    pub fn remove(&self, path: &str) -> &Self {
        let path = self.root.join(path);
        let removed = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        removed.unwrap();
        self
    }

    /// Commits the whole working tree.
    pub fn commit(&self) -> &Self {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=Change"]);
        self
    }

    /// Starts a branch here and checks it out.
    pub fn branch(&self, name: &str) -> &Self {
        self.git(&["checkout", "--quiet", "-b", name]);
        self
    }

    pub fn checkout(&self, revision: &str) -> &Self {
        self.git(&["checkout", "--quiet", revision]);
        self
    }

    /// Runs git, which must succeed, and returns its trimmed output.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let output = Command::new("git")
            .args(["-c", "maintenance.auto=false"])
            .args(args)
            .current_dir(&self.root)
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .envs(GIT_VARIABLES)
            .output()
            .unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "git {args:?}: {stderr}");
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    fn make_room(&self, path: &str) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        if path.symlink_metadata().is_ok_and(|it| it.is_symlink()) {
            fs::remove_file(&path).unwrap();
        }
        path
    }
}
