//! The environment in which git talks to a remote.
//!
//! Credentials travel in variables and private files, never in arguments. Unless the user asked
//! for their own, git and ssh are kept from every configuration file, helper, key and agent.

use std::env;
use std::ffi::OsString;
use std::fs::OpenOptions;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use secrecy::ExposeSecret;
use url::Url;

use crate::error::{Error, Result};
use crate::fetch::credentials::{Access, Credentials, RepoCreds};
use crate::fetch::http;
use crate::fetch::location::Scheme;
use crate::process::find_program;
use crate::process::{Command, TempDir};

/// What git keeps of our environment when it must not use the user's set-up.
const INHERITED: [&str; 11] = [
    "PATH",
    "TMPDIR",
    "LD_LIBRARY_PATH",
    "GIT_EXEC_PATH",
    "DEVELOPER_DIR",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "GIT_SSL_CAINFO",
    "GIT_SSL_CAPATH",
    "all_proxy",
    "ALL_PROXY",
];

/// A git hook sets these, and they would turn a fetch on the user's repository.
const REPOSITORY_VARIABLES: [&str; 7] = [
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_SHALLOW_FILE",
    "GIT_NAMESPACE",
];

pub struct Environment {
    is_isolated: bool,
    variables: Vec<(&'static str, OsString)>,
    config: Vec<(&'static str, String)>,
    /// Holds keys and certificates until git has finished.
    files: TempDir,
}

impl Environment {
    /// `authorization` is the value of the header for an HTTP remote.
    pub fn new(
        credentials: &Credentials,
        access: &Access,
        authorization: Option<&str>,
    ) -> Result<Self> {
        let mut this = Self {
            is_isolated: access.mode != RepoCreds::Local,
            variables: Vec::new(),
            config: Vec::new(),
            files: TempDir::new()?,
        };
        this.set("LC_ALL", "C");
        this.set("GIT_TERMINAL_PROMPT", "0");
        for (key, value) in [
            ("gc.auto", "0"),
            ("maintenance.auto", "false"),
            ("fetch.unpackLimit", "1"),
        ] {
            this.config.push((key, value.into()));
        }
        if this.is_isolated {
            this.set("HOME", this.files.path().to_owned());
            this.set("GIT_CONFIG_NOSYSTEM", "1");
            this.set("GIT_ALLOW_PROTOCOL", "https:http:ssh:git");
        } else {
            // Nobody could answer a prompt, so ssh and Git Credential Manager fail instead of waiting.
            this.set("GCM_INTERACTIVE", "never");
            this.set("SSH_ASKPASS_REQUIRE", "force");
            this.set(
                "SSH_ASKPASS",
                env::var_os("SSH_ASKPASS").unwrap_or("false".into()),
            );
        }
        if access.location.is_http() {
            this.set_up_http(credentials, access, authorization)?;
        } else if access.location.scheme == Scheme::Ssh && this.is_isolated {
            this.set_up_ssh(credentials, access)?;
        }
        Ok(this)
    }

    /// Git, set to work in the bare repository `git_dir`, or in none.
    pub fn git(&self, git_dir: Option<&Path>) -> Command {
        let mut command = Command::new("git");
        // The user's own settings from the environment keep their numbers; ours follow.
        let mut count = 0;
        if self.is_isolated {
            let inherited = INHERITED
                .iter()
                .filter_map(|name| Some((name, env::var_os(name)?)));
            command.env_clear().envs(inherited);
        } else {
            count = env::var("GIT_CONFIG_COUNT")
                .ok()
                .and_then(|text| text.parse().ok())
                .unwrap_or(0usize);
            for name in REPOSITORY_VARIABLES {
                command.env_remove(name);
            }
        }
        for (key, value) in &self.config {
            command.env(format!("GIT_CONFIG_KEY_{count}"), key);
            command.env(format!("GIT_CONFIG_VALUE_{count}"), value);
            count += 1;
        }
        command
            .env("GIT_CONFIG_COUNT", count.to_string())
            .envs(self.variables.iter().cloned())
            .env("GIT_DIR", git_dir.unwrap_or(self.files.path()))
            .current_dir(self.files.path());
        command
    }

    fn set(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.variables.push((name, value.into()));
    }

    fn private_file(&self, name: &str, content: &str) -> Result<PathBuf> {
        let path = self.files.path().join(name);
        let mut file = OpenOptions::new()
            .write(true)
            .create_new(true)
            .mode(0o600)
            .open(&path)?;
        writeln!(file, "{}", content.trim())?;
        Ok(path)
    }

    fn set_up_http(
        &mut self,
        credentials: &Credentials,
        access: &Access,
        authorization: Option<&str>,
    ) -> Result<()> {
        http::check_address(&Url::parse(&access.location.url)?)?;
        let transport = &access.transport;
        if let Some(authorization) = authorization {
            self.config.push((
                "http.extraHeader",
                format!("Authorization: {authorization}"),
            ));
        }
        if !transport.client_identity.is_empty() {
            let identity = self.private_file("client.pem", &transport.client_identity)?;
            self.set("GIT_SSL_CERT", &identity);
            self.set("GIT_SSL_KEY", identity);
        }
        // Git would show both of those to whichever host it is sent on to.
        if authorization.is_some() || !transport.client_identity.is_empty() {
            self.config.push(("http.followRedirects", "false".into()));
        }
        if let Some(bundle) = credentials.ca_bundle(&access.location.endpoint.host) {
            self.set("GIT_SSL_CAINFO", self.private_file("ca.pem", &bundle)?);
        } else if self.is_isolated
            && let Some(file) = env::var_os("GIT_SSL_CAINFO").or(env::var_os("SSL_CERT_FILE"))
        {
            self.set(
                "GIT_SSL_CAINFO",
                std::path::absolute(file).unwrap_or_default(),
            );
        }
        if transport.insecure {
            self.set("GIT_SSL_NO_VERIFY", "true");
        }
        if self.is_isolated {
            self.set_up_proxy(access)?;
        }
        Ok(())
    }

    /// Git has rules of its own for the variables, so it is told only what Go's come to.
    fn set_up_proxy(&mut self, access: &Access) -> Result<()> {
        let (proxies, url) = (
            access.transport.proxies(),
            Url::parse(&access.location.url)?,
        );
        if let Some(proxy) = proxies.for_url(&url)? {
            // With no port, git would take a SOCKS proxy's for any.
            let port = proxy.port_or_known_default().unwrap_or_default();
            let start = &proxy[..url::Position::AfterHost];
            self.set("http_proxy", format!("{start}:{port}"));
            self.set("https_proxy", format!("{start}:{port}"));
        } else if proxies.exempts(&url) {
            self.set("no_proxy", "*");
        }
        Ok(())
    }

    /// Paths are relative to the private folder, because ssh splits and expands those in options.
    fn set_up_ssh(&mut self, credentials: &Credentials, access: &Access) -> Result<()> {
        if find_program("ssh").is_none() {
            return Err(Error::new("cannot run ssh: not found")
                .with_hint("install an OpenSSH client, or put its folder on PATH"));
        }
        let mut options = vec![
            "BatchMode=yes".to_owned(),
            "ConnectTimeout=10".into(),
            "IdentitiesOnly=yes".into(),
            "IdentityAgent=none".into(),
            "GlobalKnownHostsFile=/dev/null".into(),
            "UpdateHostKeys=no".into(),
            "LogLevel=ERROR".into(),
        ];
        match &access.secrets.ssh_key {
            Some(key) => {
                self.private_file("key", &key.expose_secret().replace("\r\n", "\n"))?;
                options.push("IdentityFile=key".into());
            }
            None => options.push("PubkeyAuthentication=no".into()),
        }
        if access.transport.insecure {
            options.extend([
                "StrictHostKeyChecking=no".into(),
                "UserKnownHostsFile=/dev/null".into(),
            ]);
        } else {
            self.private_file(
                "known_hosts",
                &credentials.known_hosts().unwrap_or_default(),
            )?;
            options.extend([
                "StrictHostKeyChecking=yes".into(),
                "UserKnownHostsFile=known_hosts".into(),
            ]);
        }
        if !access.transport.proxy.is_empty() {
            options.push(self.socks_proxy(&access.transport.proxy)?);
        }
        let options = options.iter().flat_map(|option| ["-o", option]);
        let words = ["ssh", "-F", "/dev/null"].into_iter().chain(options);
        self.set("GIT_SSH_COMMAND", shell_words::join(words));
        Ok(())
    }

    /// Ssh speaks no SOCKS itself. Argo CD uses `connect-proxy`; BSD's `nc` does it without a login.
    fn socks_proxy(&mut self, proxy: &str) -> Result<String> {
        let url = Url::parse(proxy)
            .map_err(|_| Error::new("the repository's proxy is not a valid URL"))?;
        let server = format!(
            "{}:{}",
            url.host_str().unwrap_or_default(),
            url.port().unwrap_or(1080)
        );
        let server = shell_words::quote(&server);
        if find_program("connect-proxy").is_some() {
            if let Some(password) = url.password() {
                self.set("SOCKS5_USER", url.username());
                self.set("SOCKS5_PASSWD", password);
            }
            Ok(format!("ProxyCommand=connect-proxy -S {server} -5 %h %p"))
        } else if find_program("nc").is_some() && url.password().is_none() {
            Ok(format!("ProxyCommand=nc -X 5 -x {server} %h %p"))
        } else {
            Err(
                Error::new("SSH through the repository's proxy needs the program connect-proxy")
                    .with_hint("install connect-proxy, or use --repo-creds local"),
            )
        }
    }
}
