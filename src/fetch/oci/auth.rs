//! Answering a registry's `WWW-Authenticate` challenge.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use regex::Regex;
use reqwest::StatusCode;
use reqwest::header::WWW_AUTHENTICATE;
use secrecy::ExposeSecret;
use serde_json::Value;
use url::{Url, form_urlencoded};

use crate::error::{Error, ErrorKind, Result};
use crate::fetch::client::Client;
use crate::fetch::credentials::{Access, Login};
use crate::fetch::failure;
use crate::fetch::http::{self, Reply, Request};
use crate::fetch::location::Endpoint;
use crate::once::lock;

/// Public registries whose logins are, by design, checked on another host.
const KNOWN_TOKEN_SERVICES: [(&str, &str); 3] = [
    ("registry-1.docker.io", "https://auth.docker.io"),
    ("index.docker.io", "https://auth.docker.io"),
    ("registry.gitlab.com", "https://gitlab.com"),
];

static PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([A-Za-z_]+) *= *(?:"([^"]*)"|([^, ]*))"#).expect("the pattern is valid")
});

/// The state of our login to one repository.
pub struct Session {
    registry: Url,
    pull_scope: String,
    grant: Mutex<Grant>,
}

#[derive(Clone, Default)]
struct Grant {
    authorization: Option<String>,
    /// The token service that was asked without the credential, being another server.
    withheld_from: Option<Endpoint>,
}

impl Session {
    pub fn new(registry: &Url, repository: &str) -> Self {
        Self {
            registry: registry.clone(),
            pull_scope: format!("repository:{repository}:pull"),
            grant: Mutex::default(),
        }
    }

    /// Sends what `build` makes of the current authorization, logging in first if that is asked.
    pub fn send(
        &self,
        client: &Client,
        access: &Access,
        build: impl Fn(Option<&str>) -> Result<Request>,
    ) -> Result<Reply> {
        let mut grant = lock(&self.grant).clone();
        let mut reply = client.http.send(&build(grant.authorization.as_deref())?)?;
        // A server that we were redirected to has no claim on the registry's credential.
        if reply.status == StatusCode::UNAUTHORIZED && reply.url.origin() == self.registry.origin()
        {
            grant = self.answer(client, access, &reply)?;
            *lock(&self.grant) = grant.clone();
            if grant.authorization.is_some() {
                reply = client.http.send(&build(grant.authorization.as_deref())?)?;
            }
        }
        match grant.withheld_from {
            Some(service) if reply.status.is_client_error() => {
                Err(withheld(reply.error(), &service))
            }
            _ => Ok(reply),
        }
    }

    fn answer(&self, client: &Client, access: &Access, reply: &Reply) -> Result<Grant> {
        let challenges = reply.headers.get_all(WWW_AUTHENTICATE).iter();
        let bearer = challenges
            .filter_map(|challenge| challenge.to_str().ok())
            .find_map(bearer_parameters);
        let Some(parameters) = bearer else {
            return Ok(Grant {
                authorization: access.secrets.login.as_ref().map(Login::basic),
                withheld_from: None,
            });
        };
        let realm = http::parse_url(parameters.get("realm").map_or("", String::as_str))
            .map_err(|error| failure::unusable(format!("the registry's token service: {error}")))?;
        let is_trusted = self.trusts(client, &realm);
        let withheld_from = (!is_trusted && access.has_credential()).then(|| Endpoint::of(&realm));
        let request = self.token_request(realm, &parameters, access, is_trusted)?;
        let token = client
            .http
            .send(&request)?
            .successful()
            .and_then(|body| token_in(&body));
        match (token, withheld_from) {
            (Err(error), Some(service)) => Err(withheld(error, &service)),
            (token, withheld_from) => Ok(Grant {
                authorization: Some(format!("Bearer {}", token?)),
                withheld_from,
            }),
        }
    }

    fn trusts(&self, client: &Client, realm: &Url) -> bool {
        let origin = realm.origin().ascii_serialization();
        let registry = self.registry.host_str().unwrap_or_default();
        let is_downgrade = self.registry.scheme() == "https" && realm.scheme() != "https";
        realm.origin() == self.registry.origin()
            || KNOWN_TOKEN_SERVICES.contains(&(registry, &origin))
            || (client.credentials.is_allowed(&Endpoint::of(realm)) && !is_downgrade)
    }

    fn token_request(
        &self,
        mut realm: Url,
        parameters: &HashMap<String, String>,
        access: &Access,
        is_trusted: bool,
    ) -> Result<Request> {
        let service = parameters
            .get("service")
            .map(|service| ("service", service.as_str()));
        let scope = parameters
            .get("scope")
            .filter(|scope| scope.starts_with("repository:"));
        let scope = ("scope", scope.unwrap_or(&self.pull_scope).as_str());
        let fields = service.into_iter().chain([scope]);
        if let Some(token) = access.secrets.refresh_token.as_ref().filter(|_| is_trusted) {
            let form = form_urlencoded::Serializer::new(String::new())
                .extend_pairs(fields)
                .append_pair("grant_type", "refresh_token")
                .append_pair("client_id", env!("CARGO_PKG_NAME"))
                .append_pair("refresh_token", token.expose_secret())
                .finish();
            let request = Request::post(realm, "application/x-www-form-urlencoded", form);
            return Ok(request.transport(&access.transport));
        }
        realm.query_pairs_mut().extend_pairs(fields);
        let start = if is_trusted { &realm } else { &self.registry };
        let login = access.secrets.login.as_ref().map(Login::basic);
        let request = Request::get(start.clone()).transport(&access.transport);
        Ok(request
            .authorization(login.as_deref().filter(|_| is_trusted))?
            .moved_to(realm))
    }
}

pub(super) fn bearer_parameters(challenge: &str) -> Option<HashMap<String, String>> {
    let (scheme, parameters) = challenge.trim().split_once(' ')?;
    let pairs = PARAMETER.captures_iter(parameters).filter_map(|found| {
        let value = found.get(2).or(found.get(3))?.as_str();
        Some((found[1].to_lowercase(), value.to_owned()))
    });
    scheme
        .eq_ignore_ascii_case("bearer")
        .then(|| pairs.collect())
}

fn token_in(body: &[u8]) -> Result<String> {
    let answer: Value = serde_json::from_slice(body).unwrap_or_default();
    ["token", "access_token"]
        .iter()
        .find_map(|key| answer[key].as_str().filter(|token| !token.is_empty()))
        .map(str::to_owned)
        .ok_or_else(|| failure::refused(Error::new("the registry's token service gave no token")))
}

fn withheld(error: Error, service: &Endpoint) -> Error {
    Error::new(format!(
        "{error} (the registry asks for its credential to be sent to {service}, another host)"
    ))
    .with_kind(ErrorKind::Unavailable)
    .with_hint(format!(
        "if you trust that host with it, pass --allow-host {service}"
    ))
}
