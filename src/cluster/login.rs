//! Turns a kubeconfig's user into a client that is logged in.

use std::sync::OnceLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use jiff::Timestamp;
use kube::config::AuthInfo;
use secrecy::{ExposeSecret, SecretString};
use tokio::runtime::Runtime;

use super::{connector, exec_plugin};
use crate::error::{Context, Error, Result};

/// An OIDC token that holds only `"exp": 0`.
const EXPIRED_ID_TOKEN: &str = "e30.eyJleHAiOjB9.";

/// A client, and what it takes to make another when its credential expires.
pub struct Session {
    config: kube::Config,
    client: kube::Client,
    expires: Option<Timestamp>,
    silent: bool,
}

impl Session {
    pub fn open(config: kube::Config, silent: bool) -> Result<Self> {
        let mut logged_in = config.clone();
        let expires = log_in(&mut logged_in.auth_info, silent)?;
        let _inside_runtime = runtime()?.enter();
        Ok(Self {
            config,
            client: connector::client(&logged_in)?,
            expires,
            silent,
        })
    }

    /// The client, and the runtime that drives it.
    pub fn client(&mut self) -> Result<(&'static Runtime, kube::Client)> {
        if self.expires.is_some_and(|time| time <= Timestamp::now()) {
            *self = Self::open(self.config.clone(), self.silent)?;
        }
        Ok((runtime()?, self.client.clone()))
    }
}

/// Drives every connection. Its one thread only moves bytes.
fn runtime() -> Result<&'static Runtime> {
    static RUNTIME: OnceLock<Result<Runtime>> = OnceLock::new();
    let start = || {
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        Ok(builder.worker_threads(1).enable_all().build()?)
    };
    RUNTIME.get_or_init(start).as_ref().map_err(Error::clone)
}

/// Replaces a token file or an exec plugin by what it yields, and says when that expires.
fn log_in(user: &mut AuthInfo, silent: bool) -> Result<Option<Timestamp>> {
    // As in kubectl, the file beats a token beside it, which may be one that was since rotated.
    if let Some(path) = user.token_file.take() {
        match std::fs::read_to_string(&path) {
            Err(_) if user.token.is_some() => {}
            read => {
                let token = read.with_context(|| format!("cannot read the token file {path}"))?;
                user.token = Some(token.into());
            }
        }
    }
    if let Some(provider) = user.auth_provider.as_mut().filter(|it| it.name == "oidc") {
        // kube's refresher takes its TLS from the process.
        rustls::crypto::aws_lc_rs::default_provider()
            .install_default()
            .ok();
        // kubectl gets a first token with the refresh token, while kube only replaces one.
        let token = provider.config.entry("id-token".to_owned());
        token.or_insert_with(|| EXPIRED_ID_TOKEN.to_owned());
    }
    if user.username.is_some() {
        user.password.get_or_insert_default();
    }
    let mut expires = None;
    if let Some(plugin) = user.exec.take().filter(|_| !has_own_login(user)) {
        let credential = exec_plugin::run(&plugin, silent)?;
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

/// kubectl runs no plugin for such a user.
fn has_own_login(user: &AuthInfo) -> bool {
    let has_certificate =
        user.client_certificate.is_some() || user.client_certificate_data.is_some();
    user.token.is_some() || user.username.is_some() || has_certificate
}

/// kube panics on a token that cannot go in a header, such as one that ends in a newline.
fn usable_token(token: SecretString) -> Result<Option<SecretString>> {
    let token = token.expose_secret().trim();
    if http::HeaderValue::from_str(token).is_err() {
        return Err(Error::new(
            "the token holds a line break or control character",
        ));
    }
    Ok((!token.is_empty()).then(|| token.into()))
}
