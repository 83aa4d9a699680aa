//! Starts a real etcd and kube-apiserver on loopback. No controllers run, so objects stay as stored.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::daemon::{Daemon, free_port};
use super::tls::Authority;
use super::tools;

/// How many administrators, and as many users without rights, the token file holds.
pub const USERS: usize = 5000;

const AUDIT_POLICY: &str = "
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete]
rules:
  - {level: None, users: [harness, 'system:apiserver']}
  - {level: Metadata}
";

const API_SERVER_FLAGS: [&str; 15] = [
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
    "--service-cluster-ip-range=10.96.0.0/16",
    "--tls-cert-file=server.crt",
    "--tls-private-key-file=server.key",
    "--client-ca-file=ca.crt",
    "--token-auth-file=tokens.csv",
    "--authorization-mode=RBAC",
    "--disable-admission-plugins=ServiceAccount",
    "--service-account-issuer=https://issuer.invalid",
    "--service-account-key-file=accounts.pub",
    "--service-account-signing-key-file=accounts.key",
    "--audit-policy-file=audit.yaml",
    "--audit-log-path=audit.log",
];

pub struct ControlPlane {
    pub url: String,
    pub authority: Authority,
    pub api_server: Daemon,
    folder: PathBuf,
    secret: String,
    _etcd: Daemon,
}

impl ControlPlane {
    /// Returns before the server is ready.
    pub fn start(flags: &[&str]) -> Self {
        let programs = (tools::path("etcd"), tools::path("kube-apiserver"));
        let (etcd, etcd_url) = start_etcd(programs.0);
        let (folder, port) = (Daemon::folder(), free_port());
        let authority = Authority::generate();
        let secret = uuid::Uuid::new_v4().simple().to_string();
        let identity = authority.issue("kube-apiserver");
        let accounts = rcgen::KeyPair::generate().unwrap();
        for (name, content) in [
            ("ca.crt", authority.pem()),
            ("server.crt", identity.certificate),
            ("server.key", identity.key),
            ("accounts.key", accounts.serialize_pem()),
            ("accounts.pub", accounts.public_key_pem()),
            ("tokens.csv", token_file(&secret)),
            ("audit.yaml", AUDIT_POLICY.to_owned()),
        ] {
            fs::write(folder.join(name), content).unwrap();
        }
        let mut command = Command::new(programs.1);
        command
            .args(API_SERVER_FLAGS)
            .args(flags)
            .arg(format!("--etcd-servers={etcd_url}"))
            .arg(format!("--secure-port={port}"));
        Self {
            url: format!("https://127.0.0.1:{port}"),
            authority,
            api_server: Daemon::start(&command, &folder),
            folder,
            secret,
            _etcd: etcd,
        }
    }

    pub fn token(&self, user: &str) -> String {
        format!("{}-{user}", self.secret)
    }

    /// One JSON event a line, written as each request arrives.
    pub fn audit_log(&self) -> String {
        fs::read_to_string(self.folder.join("audit.log")).unwrap_or_default()
    }
}

fn start_etcd(program: PathBuf) -> (Daemon, String) {
    let url = format!("http://127.0.0.1:{}", free_port());
    let mut command = Command::new(program);
    command
        .args(["--data-dir=data", "--unsafe-no-fsync"])
        .arg(format!("--listen-client-urls={url}"))
        .arg(format!("--advertise-client-urls={url}"))
        .arg(format!(
            "--listen-peer-urls=http://127.0.0.1:{}",
            free_port()
        ))
        // etcd 3.4 refuses to start on Arm without this.
        .env("ETCD_UNSUPPORTED_ARCH", "arm64");
    (Daemon::start(&command, &Daemon::folder()), url)
}

fn token_file(secret: &str) -> String {
    let line = |name: String, group| format!("{secret}-{name},{name},{name},{group}\n");
    let mut lines = line("harness".to_owned(), "system:masters");
    for number in 0..USERS {
        lines += &line(format!("admin-{number}"), "system:masters");
        lines += &line(format!("user-{number}"), "people");
    }
    lines
}
