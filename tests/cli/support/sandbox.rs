//! An empty environment in which to run the binary.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use serde_json::json;
use tempfile::TempDir;

use super::repo::GIT_VARIABLES;
use super::{ApiServer, ArgoCd, Cmd, Output, REPO_URL, Repo, Report, User, tools};

pub const BINARY: &str = env!("CARGO_BIN_EXE_kubectl-argocd-diff");

/// Holds `repo`, `home`, `cache`, `tmp`, `bin` and `kubeconfig`. Nothing else reaches a command.
pub struct Sandbox {
    /// On `main` with no commit yet. Its `origin` is [`REPO_URL`].
    pub repo: Repo,
    root: PathBuf,
    variables: Mutex<BTreeMap<String, OsString>>,
    kubeconfig: Mutex<serde_json::Value>,
    _folder: TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("test-").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["home", "tmp", "bin"] {
            fs::create_dir(root.join(name)).unwrap();
        }
        let repo = Repo::init(root.join("repo"));
        repo.git(&["remote", "add", "origin", REPO_URL]);
        Self {
            repo,
            variables: Mutex::new(initial_variables(&root)),
            kubeconfig: Mutex::new(json!({"clusters": [], "users": [], "contexts": []})),
            root,
            _folder: folder,
        }
    }

    /// A path inside the sandbox and outside its repository, unless it starts with `repo/`.
    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    /// Writes a file, and returns its path ready for use as an argument.
    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path.to_str().unwrap().to_owned()
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative))
            .unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    /// Puts a shell script first on PATH, and returns its path.
    pub fn script(&self, name: &str, body: &str) -> String {
        let path = self.path("bin").join(name);
        // A child writes it. Were it open here when another test forks, it could not be run.
        let status = Command::new("sh")
            .args([
                "-c",
                r#"printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0""#,
            ])
            .arg(&path)
            .arg(body)
            .status();
        assert!(status.unwrap().success());
        path.to_str().unwrap().to_owned()
    }

    /// Leaves only these programs, and the sandbox's scripts, on PATH.
    pub fn only_tools(&self, names: &[&str]) {
        for name in names {
            std::os::unix::fs::symlink(tools::path(name), self.path("bin").join(name)).unwrap();
        }
        self.set_env("PATH", self.path("bin"));
    }

    /// Sets a variable for every later command.
    pub fn set_env(&self, name: &str, value: impl AsRef<OsStr>) {
        let mut variables = self.variables.lock().unwrap();
        variables.insert(name.to_owned(), value.as_ref().to_owned());
    }

    /// Installs Argo CD's settings in a new namespace of the shared server, and connects to it.
    pub fn argocd(&self) -> ArgoCd {
        let argocd = ArgoCd::in_new_namespace(ApiServer::shared());
        self.add_context("admin", &argocd.admin);
        self.set_env("ARGOCD_DIFF_ARGOCD_NAMESPACE", &argocd.namespace);
        argocd
    }

    /// The same, for a test that must have the only Argo CD of its cluster. Such tests take turns.
    pub fn only_argocd(&self, namespace: &str) -> ArgoCd {
        let argocd = ArgoCd::alone_in(namespace);
        self.add_context("admin", &argocd.admin);
        argocd
    }

    /// Adds a kubeconfig context. The first becomes the current one.
    pub fn add_context(&self, name: &str, user: &User) {
        let login = json!({"token": user.token});
        self.add_raw_context(name, user.server.kubeconfig_entry(), login);
    }

    /// The same, from the `cluster` and `user` of a kubeconfig.
    pub fn add_raw_context(&self, name: &str, cluster: serde_json::Value, user: serde_json::Value) {
        let mut config = self.kubeconfig.lock().unwrap();
        let context = json!({"cluster": name, "user": name});
        for (list, key, value) in [
            ("clusters", "cluster", cluster),
            ("users", "user", user),
            ("contexts", "context", context),
        ] {
            let entries = config[list].as_array_mut().unwrap();
            entries.push(json!({"name": name, key: value}));
        }
        config["current-context"] = config["contexts"][0]["name"].clone();
        self.write("kubeconfig", config.to_string());
    }

    /// The binary, about to run in the repository.
    pub fn command(&self, args: &[&str]) -> Cmd {
        self.program(BINARY, args)
    }

    /// Any other program, in the same environment.
    pub fn program(&self, program: impl AsRef<OsStr>, args: &[&str]) -> Cmd {
        let variables = self.variables.lock().unwrap();
        let mut command = Command::new(program);
        command.args(args).current_dir(self.repo.root());
        command.env_clear().envs(&*variables);
        let mut aliases = vec![(self.root.to_str().unwrap().to_owned(), "$ROOT")];
        if let Some(namespace) = variables.get("ARGOCD_DIFF_ARGOCD_NAMESPACE") {
            aliases.push((namespace.to_str().unwrap().to_owned(), "argocd"));
        }
        Cmd::new(command, aliases)
    }

    pub fn run(&self, args: &[&str]) -> Output {
        self.command(args).run()
    }

    /// Runs the binary with `-o json`.
    #[track_caller]
    pub fn report(&self, args: &[&str]) -> Report {
        self.command(args).report()
    }
}

fn initial_variables(root: &Path) -> BTreeMap<String, OsString> {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let ours = [root.join("bin"), tools::bin_dir()];
    let path = std::env::join_paths(ours.into_iter().chain(std::env::split_paths(&inherited)));
    let mut variables = BTreeMap::from([("PATH".to_owned(), path.unwrap())]);
    for (name, place) in [
        ("HOME", "home"),
        ("TMPDIR", "tmp"),
        ("XDG_CACHE_HOME", "cache"),
        ("KUBECONFIG", "kubeconfig"),
    ] {
        variables.insert(name.to_owned(), root.join(place).into());
    }
    let fixed = [("COLUMNS", "100"), ("TZ", "UTC"), ("LANG", "C.UTF-8")];
    for (name, value) in fixed.into_iter().chain(GIT_VARIABLES) {
        variables.insert(name.to_owned(), value.into());
    }
    variables
}
