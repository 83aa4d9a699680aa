//! Turns a kubeconfig's user into a client that is logged in.
//!
//! kube can run an exec plugin itself, but does so three times for each client and quotes the
//! plugin's output in its errors. So the plugin runs here, once, and again when its answer expires.

use std::io::IsTerminal;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use jiff::Timestamp;
use kube::config::{AuthInfo, ExecConfig, ExecInteractiveMode};
use serde::Deserialize;
use serde_json::json;

use super::transport::runtime;
use crate::error::{Context, Error, Result};
use crate::once::lock;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A client, and what it takes to make another when its credential expires.
pub struct Session {
    config: kube::Config,
    client: kube::Client,
    expires: Option<Timestamp>,
}

impl Session {
    pub fn open(mut config: kube::Config) -> Result<Self> {
        config.default_retry = false;
        config.connect_timeout = Some(CONNECT_TIMEOUT);
        let mut logged_in = config.clone();
        let expires = log_in(&mut logged_in.auth_info)?;
        let _inside_runtime = runtime()?.enter();
        Ok(Self {
            config,
            client: kube::Client::try_from(logged_in)?,
            expires,
        })
    }

    pub fn client(&mut self) -> Result<kube::Client> {
        if self.expires.is_some_and(|time| time <= Timestamp::now()) {
            *self = Self::open(self.config.clone())?;
        }
        Ok(self.client.clone())
    }
}

#[derive(Deserialize)]
struct ExecCredential {
    status: Credential,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Credential {
    token: Option<String>,
    client_certificate_data: Option<String>,
    client_key_data: Option<String>,
    expiration_timestamp: Option<String>,
}

/// Replaces a token file or an exec plugin by what it yields, and says when that expires.
fn log_in(user: &mut AuthInfo) -> Result<Option<Timestamp>> {
    if let Some(path) = user.token_file.take().filter(|_| user.token.is_none()) {
        let token = std::fs::read_to_string(&path)
            .with_context(|| format!("cannot read the token file {path}"))?;
        user.token = Some(token.into());
    }
    let mut expires = None;
    if let Some(plugin) = user.exec.take().filter(|_| user.token.is_none()) {
        let credential = run_plugin(&plugin)?;
        user.token = credential.token.map(Into::into);
        if let Some(certificate) = credential.client_certificate_data {
            user.client_certificate_data = Some(BASE64.encode(certificate));
        }
        if let Some(key) = credential.client_key_data {
            user.client_key_data = Some(BASE64.encode(key).into());
        }
        expires = credential
            .expiration_timestamp
            .and_then(|time| time.parse().ok());
    }
    user.token = user.token.take().map(usable_token).transpose()?.flatten();
    Ok(expires)
}

/// kube panics on a token that cannot go in a header, such as one that ends in a newline.
fn usable_token(token: secrecy::SecretString) -> Result<Option<secrecy::SecretString>> {
    let token = secrecy::ExposeSecret::expose_secret(&token).trim();
    if http::HeaderValue::from_str(token).is_err() {
        return Err(Error::new(
            "the token holds a line break or control character",
        ));
    }
    Ok((!token.is_empty()).then(|| token.into()))
}

fn run_plugin(plugin: &ExecConfig) -> Result<Credential> {
    let program = plugin.command.as_deref().unwrap_or_default();
    let interactive = plugin.interactive_mode != Some(ExecInteractiveMode::Never)
        && std::io::stdin().is_terminal();
    let mut request = json!({
        "apiVersion": plugin.api_version,
        "kind": "ExecCredential",
        "spec": {"interactive": interactive},
    });
    if let Some(cluster) = &plugin.cluster {
        request["spec"]["cluster"] = serde_json::to_value(cluster)?;
    }
    let variables = plugin.env.iter().flatten();
    let mut command = Command::new(program);
    command
        .args(plugin.args.iter().flatten())
        .envs(variables.filter_map(|entry| Some((entry.get("name")?, entry.get("value")?))))
        .env("KUBERNETES_EXEC_INFO", request.to_string())
        // Plugins show their sign-in address here even when they cannot read an answer.
        .stderr(Stdio::inherit());

    static TERMINAL: Mutex<()> = Mutex::new(());
    let _turn_at_terminal = interactive.then(|| {
        command.stdin(Stdio::inherit());
        lock(&TERMINAL)
    });
    let output = command.output().map_err(|error| Error {
        message: format!("cannot run the login plugin `{program}`: {error}"),
        hint: plugin.install_hint.clone(),
    })?;
    if !output.status.success() {
        let message = format!("the login plugin `{program}` failed ({})", output.status);
        return Err(Error::new(message).with_hint("log in to the cluster again"));
    }
    match serde_yaml::from_slice::<ExecCredential>(&output.stdout) {
        Ok(credential) => Ok(credential.status),
        Err(_) => Err(Error::new(format!(
            "the login plugin `{program}` did not print an ExecCredential"
        ))),
    }
}
