//! A real Gitea on loopback, shared by all tests: git over HTTPS and SSH, a Helm repository, an
//! OCI registry and an API. Nothing on it can be read without logging in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use reqwest::blocking::{Client, RequestBuilder};
use reqwest::{Certificate, Method};
use serde_json::{Value, json};

use crate::support::api_server::unique_name;
use crate::support::daemon::{Daemon, free_port};
use crate::support::tls::Authority;
use crate::support::{ArgoCd, Repo, tools};

pub const USER: &str = "robot";
pub const PASSWORD: &str = "planted-gitea-password";

pub struct Gitea {
    /// `127.0.0.1:PORT`, which is also the registry's address.
    pub host: String,
    /// `https://127.0.0.1:PORT`
    pub url: String,
    /// Signs the server's certificate.
    pub authority: Authority,
    /// An API token of [`USER`], with every right.
    pub token: String,
    /// A private key that logs in as [`USER`].
    pub ssh_key: String,
    /// The line for the server in a `known_hosts` file.
    pub known_host: String,
    ssh_port: u16,
    folder: PathBuf,
    client: Client,
    daemon: Daemon,
}

impl Gitea {
    /// Starts on first use, in about five seconds.
    pub fn shared() -> &'static Self {
        static SERVER: LazyLock<Gitea> = LazyLock::new(Gitea::start);
        &SERVER
    }

    fn start() -> Self {
        let (folder, port, ssh_port) = (Daemon::folder(), free_port(), free_port());
        let authority = Authority::generate();
        let identity = authority.issue("gitea");
        for (name, content) in [
            ("app.ini", settings(&folder, port, ssh_port)),
            ("ca.pem", authority.pem()),
            ("cert.pem", identity.certificate),
            ("key.pem", identity.key),
        ] {
            fs::write(folder.join(name), content).unwrap();
        }
        let (_, host_key) = generate_ssh_key(&folder.join("host_key"));
        let (ssh_key, public_key) = generate_ssh_key(&folder.join("user_key"));
        let mut server = Command::new(tools::path("gitea"));
        server.args(["web", "--config"]).arg(folder.join("app.ini"));
        server.env("HOME", &folder).env("GITEA_WORK_DIR", &folder);
        let trusted = Certificate::from_pem(authority.pem().as_bytes()).unwrap();
        let client = Client::builder().no_proxy().tls_certs_only([trusted]);
        let mut gitea = Self {
            host: format!("127.0.0.1:{port}"),
            url: format!("https://127.0.0.1:{port}"),
            token: String::new(),
            known_host: format!("[127.0.0.1]:{ssh_port} {host_key}"),
            client: client.timeout(crate::support::PATIENCE).build().unwrap(),
            daemon: Daemon::start(&server, &folder),
            authority,
            ssh_key,
            ssh_port,
            folder,
        };
        gitea.create_user(&public_key);
        gitea
    }

    /// The first user to sign up becomes the administrator.
    fn create_user(&mut self, public_key: &str) {
        let health = format!("{}/api/healthz", self.url);
        self.daemon
            .wait_until(|| self.client.get(&health).send().is_ok());
        let form = [
            ("user_name", USER),
            ("email", "robot@example.test"),
            ("password", PASSWORD),
            ("retype", PASSWORD),
        ];
        self.client
            .post(format!("{}/user/sign_up", self.url))
            .form(&form)
            .send()
            .unwrap();
        self.post("/user/keys", &json!({"title": "test", "key": public_key}));
        let token = self.post(
            &format!("/users/{USER}/tokens"),
            &json!({"name": "test", "scopes": ["all"]}),
        );
        self.token = token["sha1"].as_str().unwrap().to_owned();
    }

    /// A file that holds the certificate authority.
    pub fn ca_file(&self) -> String {
        self.folder.join("ca.pem").to_str().unwrap().to_owned()
    }

    /// Makes an Argo CD trust the server's certificate and host key.
    pub fn introduce_to(&self, argocd: &ArgoCd) {
        argocd
            .store_config_map(
                "argocd-tls-certs-cm",
                &[("127.0.0.1", &self.authority.pem())],
            )
            .store_config_map(
                "argocd-ssh-known-hosts-cm",
                &[("ssh_known_hosts", &self.known_host)],
            );
    }

    /// Any request, as [`USER`]. `path` starts at the server's root.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.client.request(method, format!("{}{path}", self.url));
        request.basic_auth(USER, Some(PASSWORD))
    }

    /// Creates something through the API. `path` starts after `/api/v1`.
    #[track_caller]
    pub fn post(&self, path: &str, body: &Value) -> Value {
        let request = self.request(Method::POST, &format!("/api/v1{path}"));
        serde_json::from_str(&succeed(request.json(body))).unwrap()
    }

    /// Creates a private organisation, and returns its name.
    pub fn new_organisation(&self) -> String {
        let name = unique_name("org");
        self.post("/orgs", &json!({"username": name, "visibility": "private"}));
        name
    }

    /// Creates the private repository `owner/name`, with every branch and tag of `repo`.
    pub fn publish_repository(&self, owner: &str, name: &str, repo: &Repo) {
        let options = json!({"name": name, "private": true, "default_branch": "main"});
        self.post(&format!("/orgs/{owner}/repos"), &options);
        let url = format!("https://{USER}:{PASSWORD}@{}/{owner}/{name}.git", self.host);
        let trust = format!("http.sslCAInfo={}", self.ca_file());
        let refspecs = ["refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*"];
        repo.git(&[&["-c", &trust, "push", "--quiet", &url], &refspecs[..]].concat());
    }

    /// Adds a packaged chart to the owner's Helm repository.
    pub fn publish_chart(&self, owner: &str, package: &Path) {
        let request = self.request(
            Method::POST,
            &format!("/api/packages/{owner}/helm/api/charts"),
        );
        succeed(request.body(fs::read(package).unwrap()));
    }

    pub fn https_url(&self, owner: &str, name: &str) -> String {
        format!("{}/{owner}/{name}.git", self.url)
    }

    pub fn ssh_url(&self, owner: &str, name: &str) -> String {
        format!("ssh://git@127.0.0.1:{}/{owner}/{name}.git", self.ssh_port)
    }

    pub fn helm_url(&self, owner: &str) -> String {
        format!("{}/api/packages/{owner}/helm", self.url)
    }
}

#[track_caller]
fn succeed(request: RequestBuilder) -> String {
    let response = request.send().unwrap();
    let (status, url) = (response.status(), response.url().clone());
    let text = response.text().unwrap();
    assert!(status.is_success(), "{url} answered {status}: {text}");
    text
}

/// Gives the private key and the public one.
fn generate_ssh_key(path: &Path) -> (String, String) {
    let mut keygen = Command::new(tools::path("ssh-keygen"));
    keygen
        .args(["-q", "-t", "ed25519", "-N", "", "-C", "test", "-f"])
        .arg(path);
    assert!(keygen.status().unwrap().success());
    let read = |path: &Path| fs::read_to_string(path).unwrap();
    (read(path), read(&path.with_extension("pub")))
}

fn settings(folder: &Path, port: u16, ssh_port: u16) -> String {
    let folder = folder.display();
    format!(
        "
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = {folder}

[server]
PROTOCOL = https
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
DOMAIN = 127.0.0.1
ROOT_URL = https://127.0.0.1:{port}/
CERT_FILE = {folder}/cert.pem
KEY_FILE = {folder}/key.pem
OFFLINE_MODE = true
LFS_START_SERVER = true
START_SSH_SERVER = true
BUILTIN_SSH_SERVER_USER = git
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = {ssh_port}
SSH_SERVER_HOST_KEYS = {folder}/host_key

[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000

[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$10$16

[service]
REQUIRE_SIGNIN_VIEW = true

[oauth2]
ENABLED = false
JWT_SIGNING_ALGORITHM = HS256

[actions]
ENABLED = false

[indexer]
ISSUE_INDEXER_TYPE = db

[cron.update_checker]
ENABLED = false

[log]
LEVEL = Warn
"
    )
}
