//! A sandbox in which runs are measured.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Instant;

use serde_json::Value;

use crate::Options;
use crate::support::{ApiServer, ArgoCd, Report, Sandbox, tools};

/// Contents by path.
pub type Files = BTreeMap<String, String>;

#[derive(Clone, Copy)]
pub struct Cost {
    /// Seconds, as is `cpu`, which includes the tools'.
    pub wall: f64,
    pub cpu: f64,
    /// The peak of the largest process, which may be a tool.
    pub megabytes: f64,
    pub tools_started: usize,
}

impl Cost {
    /// The median times, and the worst of the rest.
    pub fn typical(samples: &[Self]) -> Self {
        Self {
            wall: median(samples.iter().map(|it| it.wall)),
            cpu: median(samples.iter().map(|it| it.cpu)),
            megabytes: samples.iter().map(|it| it.megabytes).fold(0.0, f64::max),
            tools_started: samples.iter().map(|it| it.tools_started).max().unwrap(),
        }
    }
}

pub fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    let mut samples = Vec::from_iter(samples);
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The wall time in seconds.
pub fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}

pub struct Rig {
    pub sandbox: Sandbox,
    binary: PathBuf,
    repeat: u16,
}

impl Rig {
    /// The files are on `main`, packed as in a clone, and a branch from there is checked out.
    pub fn new(options: &Options, files: &Files) -> Self {
        let sandbox = Sandbox::new();
        let import = sandbox.program("git", &["fast-import", "--quiet"]);
        import.stdin(import_stream(files)).run().assert_code(0);
        sandbox.repo.git(&["reset", "--quiet", "--hard"]);
        sandbox.repo.branch("topic");

        let log = sandbox.write("started", "");
        // Not helm: a wrapper is asked for its version on every run, and the real one only once.
        for name in ["kustomize", "git"] {
            let real = tools::path(name);
            sandbox.script(
                name,
                &format!("echo >>'{log}'; exec '{}' \"$@\"", real.display()),
            );
        }
        Self {
            sandbox,
            binary: std::path::absolute(&options.binary).unwrap(),
            repeat: options.repeat,
        }
    }

    /// Connects to an Argo CD of its own, on a server with the usual caching.
    pub fn argocd(&self) -> ArgoCd {
        static SERVER: LazyLock<ApiServer> = LazyLock::new(|| ApiServer::start(&[]));
        let argocd = ArgoCd::in_new_namespace(&SERVER);
        self.sandbox.add_context("admin", &argocd.admin);
        self.sandbox
            .set_env("ARGOCD_DIFF_ARGOCD_NAMESPACE", &argocd.namespace);
        argocd
    }

    pub fn repeat<T>(&self, mut run: impl FnMut() -> T) -> Vec<T> {
        (0..self.repeat).map(|_| run()).collect()
    }

    pub fn empty_cache(&self) {
        self.sandbox
            .program("rm", &["-rf", "../cache"])
            .run()
            .assert_code(0);
    }

    /// Makes the branch one commit that replaces `from` with `to` in a file.
    pub fn commit_edit(&self, path: &str, from: &str, to: &str) {
        let repo = &self.sandbox.repo;
        repo.git(&["reset", "--quiet", "--hard", "main"]);
        let content = self.sandbox.read(&format!("repo/{path}"));
        repo.write(path, content.replace(from, to)).commit();
    }

    /// Runs the binary, which must find that `changed` apps and sets change.
    pub fn measure(&self, args: &[&str], changed: usize) -> Cost {
        self.sandbox.write("started", "");
        let command = self.sandbox.program(
            "time",
            &["--quiet", "--format=%U %S %M", "--output=../usage"],
        );
        let command = command.args([&self.binary]).args(args).args(["-o", "json"]);
        let (wall, output) = timed(|| command.run());
        let report = Report::parse(output);
        let summary = &report.assert_code(1).json["summary"];
        assert_eq!(summary["applications"]["changed"], changed, "{summary}");

        let usage = self.sandbox.read("usage");
        let usage: Vec<f64> = usage
            .split_whitespace()
            .map(|it| it.parse().unwrap())
            .collect();
        Cost {
            wall,
            cpu: usage[0] + usage[1],
            megabytes: usage[2] * 1024.0 / 1e6,
            tools_started: self.sandbox.read("started").lines().count(),
        }
    }

    /// The typical costs of a run with an empty cache, and of that run repeated.
    pub fn cold_and_warm(&self, args: &[&str], changed: usize) -> (Cost, Cost) {
        let samples = self.repeat(|| {
            self.empty_cache();
            (self.measure(args, changed), self.measure(args, changed))
        });
        let (cold, warm): (Vec<_>, Vec<_>) = samples.into_iter().unzip();
        (Cost::typical(&cold), Cost::typical(&warm))
    }
}

/// Stores the objects several at a time.
pub fn store_all(argocd: &ArgoCd, objects: &[Value]) {
    let (server, namespace) = (argocd.server, &argocd.namespace);
    std::thread::scope(|scope| {
        for share in objects.chunks(objects.len().div_ceil(4)) {
            scope.spawn(move || {
                for object in share {
                    server.store_object(namespace, object);
                }
            });
        }
    });
}

fn import_stream(files: &Files) -> String {
    let mut stream =
        "commit refs/heads/main\ncommitter Test <test@example.test> 0 +0000\ndata 0\n".to_owned();
    for (path, content) in files {
        let length = content.len();
        writeln!(stream, "M 644 inline {path}\ndata {length}\n{content}").unwrap();
    }
    stream
}
