//! Requests to Argo CD's API server. All of them are reads.

use std::time::Duration;

use reqwest::header::{ACCEPT, AUTHORIZATION, HeaderName};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::login::Login;
use crate::cluster::ListedApplication;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::http::{Http, Reply, Request};
use crate::manifest::Resource;

const FOR_EVER: Duration = Duration::from_secs(365 * 24 * 3600);
const WRONG_ADDRESS: &str = "check the server's address, and --grpc-web-root-path, --plaintext or \
                             a proxy's --header in ARGOCD_OPTS";

pub struct Client {
    pub login: Login,
    http: Http,
    timeout: Option<Duration>,
}

impl Client {
    pub fn new(login: Login, timeout: Option<Duration>) -> Self {
        Self {
            login,
            http: Http::new(|_| None),
            timeout: timeout.map(|it| if it.is_zero() { FOR_EVER } else { it }),
        }
    }

    /// `path` follows `/api/`.
    pub fn get<T: DeserializeOwned>(&self, path: &[&str], query: &[(&str, &str)]) -> Result<T> {
        serde_json::from_slice(&self.bytes(path, query)?).map_err(|_| self.not_argocd(path))
    }

    pub fn list(&self, kind: &str, path: &[&str]) -> Result<Vec<ListedApplication>> {
        ListedApplication::parse_list(kind, &self.bytes(path, &[])?)
            .map_err(|_| self.not_argocd(path))
    }

    pub fn objects(&self, kind: &str, path: &[&str]) -> Result<Vec<Resource>> {
        let items = self.list(kind, path)?;
        Ok(items
            .iter()
            .map(ListedApplication::with_field_owners)
            .collect())
    }

    /// Whether the login may read `object`, such as `shop/*`, of a resource such as `applications`.
    pub fn may_get(&self, resource: &str, object: &str) -> Result<bool> {
        #[derive(Deserialize)]
        struct Answer {
            value: String,
        }
        let mut path = vec!["v1", "account", "can-i", resource, "get"];
        path.extend(object.split('/'));
        Ok(self.get::<Answer>(&path, &[])?.value == "yes")
    }

    fn bytes(&self, path: &[&str], query: &[(&str, &str)]) -> Result<Vec<u8>> {
        let reply = self.http.send(&self.request(path, query)?);
        let reply = reply.map_err(|error| match error.message.contains("peer certificate") {
            true => error.with_hint("name its authority with --server-crt FILE in ARGOCD_OPTS"),
            false => error,
        })?;
        match reply.status.as_u16() {
            200 => Ok(reply.body),
            401 => Err(self.logged_out(reply.complains_of("expired"))),
            _ => Err(refusal(&reply)),
        }
    }

    fn request(&self, path: &[&str], query: &[(&str, &str)]) -> Result<Request> {
        let login = &self.login;
        let mut url = login.server.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().push("api").extend(path);
        }
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        let mut request = Request::get(url)
            .header(ACCEPT, "application/json")
            .transport(&login.transport);
        if let Some(timeout) = self.timeout {
            request = request.timeout(timeout);
        }
        for (name, value) in &login.headers {
            request = request.secret_header(name.clone(), value)?;
        }
        // Where a proxy takes the usual header, the token travels as the CLI's own does.
        let is_taken = login.headers.iter().any(|(name, _)| *name == AUTHORIZATION);
        match (login.has_token(), is_taken) {
            (false, _) => Ok(request),
            (true, false) => request.authorization(Some(&format!("Bearer {}", login.token))),
            (true, true) => {
                request.secret_header(HeaderName::from_static("grpc-metadata-token"), &login.token)
            }
        }
    }

    pub fn logged_out(&self, has_expired: bool) -> Error {
        let name = &self.login.name;
        let message = match (self.login.has_token(), has_expired) {
            (false, _) => format!("you are not logged in to the Argo CD at {name}"),
            (true, true) => format!("your login to the Argo CD at {name} has expired"),
            (true, false) => format!("the Argo CD at {name} does not accept your login"),
        };
        Error::new(message)
            .with_kind(ErrorKind::Refused)
            .with_hint(&self.login.renewal)
    }

    /// The body is not quoted, since a proxy's page may echo a credential.
    fn not_argocd(&self, path: &[&str]) -> Error {
        let (server, path) = (&self.login.server, path.join("/"));
        Error::new(format!(
            "{server} did not answer api/{path} as Argo CD does"
        ))
        .with_kind(ErrorKind::Unreachable)
        .with_hint(WRONG_ADDRESS)
    }
}

fn refusal(reply: &Reply) -> Error {
    match reply.complains_of("permission denied") {
        true => reply.error().with_hint("ask for role:readonly in Argo CD"),
        false => reply
            .error()
            .with_kind(ErrorKind::Unreachable)
            .with_hint(WRONG_ADDRESS),
    }
}
