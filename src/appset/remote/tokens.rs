//! Which token a provider is sent, if any.
//!
//! A branch chooses both the Secret and the API address. So a token goes only where the cluster's
//! own objects already send it, or to a host that the user named with `--allow-host`.

use secrecy::ExposeSecret;
use url::Url;

use super::api::Token;
use super::host::{Connection, Host, SecretRef};
use super::pairings::Pairing;
use super::servers::Asker;
use crate::argocd::{self, secret_field};
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::GitHubApp;
use crate::fetch::http;

const STRICT_MODE: &str = "applicationsetcontroller.enable.tokenref.strict.mode";

/// Where one generator wants to send a token.
struct Recipient<'a> {
    asker: Asker<'a>,
    host: Host,
    base: Url,
    insecure: bool,
}

/// The API's root, and the token for it.
pub fn choose(asker: Asker, host: Host, connection: &Connection) -> Result<(Url, Option<Token>)> {
    let mut recipient = Recipient {
        asker,
        host,
        base: host.base_url(&connection.api)?,
        insecure: connection.insecure,
    };
    let stored = match &connection.token_ref {
        _ if host == Host::GitHub && !connection.app_secret_name.is_empty() => {
            recipient.app_token(connection)
        }
        Some(reference) => recipient.stored_token(reference),
        None => Ok(String::new()),
    };
    let token = match stored {
        Ok(token) if !token.is_empty() => Some(token),
        Ok(_) => recipient.users_token(),
        // Asking with no token instead could give a shorter list, which would read as deletions.
        Err(error) => {
            let variable = host.token_variable();
            let token = recipient
                .users_token()
                .ok_or_else(|| also_hint(error.clone(), variable))?;
            asker.warnings.may_lack_apps(format!(
                "{variable} stands in for Argo CD's token, and may see other things: {error}"
            ));
            Some(token)
        }
    };
    Ok((recipient.base, token.map(|token| host.token(&token))))
}

fn also_hint(error: Error, variable: &str) -> Error {
    let first = error
        .hint
        .as_ref()
        .map(|hint| format!("{hint}; or "))
        .unwrap_or_default();
    error.with_hint(format!(
        "{first}set {variable}, with --allow-host for a server of your own"
    ))
}

impl Recipient<'_> {
    fn stored_token(&self, reference: &SecretRef) -> Result<String> {
        let SecretRef {
            secret_name: name,
            key,
        } = reference;
        let Asker {
            remote,
            namespace,
            settings,
            ..
        } = self.asker;
        let secret = remote.secret(namespace, name)?;
        let is_paired = |it: &Pairing| {
            it.namespace == namespace && it.connection.token_ref.as_ref() == Some(reference)
        };
        if !self.is_trusted(is_paired) && !self.serves(secret_field(&secret, "url")) {
            return Err(self.refusal(name));
        }
        let is_strict = settings.param_flag(STRICT_MODE) == Some(true);
        if is_strict && secret.label(argocd::SECRET_TYPE_LABEL) != Some("scm-creds") {
            return Err(
                Error::new(format!("Argo CD's strict mode refuses the Secret {name}"))
                    .with_hint(format!("label it {}=scm-creds", argocd::SECRET_TYPE_LABEL)),
            );
        }
        let token = secret_field(&secret, key).map(|token| token.trim().to_owned());
        token.ok_or_else(|| {
            Error::new(format!("the Secret {name} has no key {key}")).with_hint("correct tokenRef")
        })
    }

    /// A generator that names no API uses the one in the App's Secret.
    fn app_token(&mut self, connection: &Connection) -> Result<String> {
        let (remote, name) = (self.asker.remote, &connection.app_secret_name);
        let secret = remote.secret(&self.asker.settings.namespace, name)?;
        let mut app = GitHubApp::from_secret(&secret).ok_or_else(|| {
            Error::new(format!("the Secret {name} holds no GitHub App"))
                .with_hint("give it githubAppID and githubAppPrivateKey")
        })?;
        if connection.api.is_empty() {
            self.base = self.host.base_url(&app.api_url)?;
        } else if self.serves(Some(app.api_url.clone()))
            || self.is_trusted(|it| it.connection.app_secret_name == *name)
        {
            app.api_url = connection.api.trim_end_matches('/').to_owned();
        } else {
            return Err(self.refusal(name));
        }
        let token = remote
            .answers
            .fetcher
            .github_app_token(&app, &connection.owner)?;
        Ok(token.expose_secret().to_owned())
    }

    /// The token in the environment goes to the CI job's own server too, or else the public service.
    fn users_token(&self) -> Option<String> {
        let variable = self.host.token_variable();
        let token = std::env::var(variable)
            .ok()
            .filter(|token| !token.is_empty())?;
        let own = std::env::var(self.host.server_variable()).ok();
        let public = || self.host.base_url("").ok().map(String::from);
        if self.serves(own.filter(|url| !url.is_empty()).or_else(public))
            || self.is_trusted(|pairing| pairing.host == self.host)
        {
            return Some(token);
        }
        let server = self.server();
        self.asker.warnings.warn(format!(
            "{variable} was not sent to {server}; allow that with --allow-host {server}"
        ));
        None
    }

    /// Whether the user allows this server, or one of the cluster's `relevant` generators uses it.
    fn is_trusted(&self, relevant: impl Fn(&Pairing) -> bool) -> bool {
        let remote = self.asker.remote;
        let is_same = |it: &&Pairing| {
            it.base.origin() == self.base.origin() && (it.connection.insecure || !self.insecure)
        };
        remote.answers.fetcher.is_allowed_host(&self.base)
            || remote
                .pairings
                .providers
                .iter()
                .filter(is_same)
                .any(relevant)
    }

    /// Whether this is the API of the server at `url`, with its certificate checked.
    fn serves(&self, url: Option<String>) -> bool {
        let Some(url) = url.and_then(|url| http::parse_url(url.trim()).ok()) else {
            return false;
        };
        let origin = self.base.origin().ascii_serialization();
        let site = origin.replace("://api.github.com", "://github.com");
        !self.insecure && [origin, site].contains(&url.origin().ascii_serialization())
    }

    fn refusal(&self, secret: &str) -> Error {
        let server = self.server();
        Error::new(format!(
            "the token in the Secret {secret} was not sent to {server}, because nothing in the cluster pairs the two"
        ))
        .with_kind(ErrorKind::Unavailable)
        .with_hint(format!("if you trust that server, pass --allow-host {server}"))
    }

    fn server(&self) -> String {
        let host = self.base.host_str().unwrap_or_default();
        self.base
            .port()
            .map_or_else(|| host.to_owned(), |port| format!("{host}:{port}"))
    }
}
