//! Requests and replies as values.

use std::time::Duration;

use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LINK};
use reqwest::{Method, StatusCode};
use url::Url;

use super::Transport;
use crate::argocd::repo_url;
use crate::error::{Error, Result};
use crate::fetch::failure;

/// Has no `Debug`, since it holds secrets.
#[derive(Clone)]
pub struct Request {
    pub(super) method: Method,
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    pub(super) body: Vec<u8>,
    pub(super) transport: Transport,
    pub(super) timeout: Option<Duration>,
}

impl Request {
    pub fn get(url: Url) -> Self {
        Self {
            method: Method::GET,
            url,
            headers: HeaderMap::new(),
            body: Vec::new(),
            transport: Transport::default(),
            timeout: None,
        }
    }

    /// Is retried like a GET, so it must be safe to repeat.
    pub fn post(url: Url, content_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self {
            method: Method::POST,
            body: body.into(),
            ..Self::get(url).header(CONTENT_TYPE, content_type)
        }
    }

    pub fn header(mut self, name: HeaderName, value: &'static str) -> Self {
        self.headers.insert(name, HeaderValue::from_static(value));
        self
    }

    /// A header that only this request's own server ever sees.
    pub fn secret_header(mut self, name: HeaderName, value: &str) -> Result<Self> {
        let mut value = HeaderValue::from_str(value.trim_end())
            .map_err(|_| Error::new("the credential has a character that HTTP does not allow"))?;
        value.set_sensitive(true);
        self.headers.insert(name, value);
        Ok(self)
    }

    /// Sets the whole value of the `Authorization` header, if there is one.
    pub fn authorization(self, value: Option<&str>) -> Result<Self> {
        match value {
            Some(value) => self.secret_header(AUTHORIZATION, value),
            None => Ok(self),
        }
    }

    pub fn transport(mut self, transport: &Transport) -> Self {
        self.transport = transport.clone();
        self
    }

    /// Waits this long for the reply, in place of the usual time.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// The same request for another URL. Secrets stay behind unless the server is the same.
    pub fn moved_to(mut self, url: Url) -> Self {
        if !is_same_server(&self.url, &url) {
            let public = self
                .headers
                .iter()
                .filter(|(_, value)| !value.is_sensitive());
            self.headers = public
                .map(|(name, value)| (name.clone(), value.clone()))
                .collect();
            self.body.clear();
            self.transport.client_identity.clear();
        }
        self.url = url;
        self
    }
}

/// Moving from HTTP to HTTPS on the standard ports stays with the server.
pub fn is_same_server(from: &Url, to: &Url) -> bool {
    let is_upgrade = to.scheme() == "https" && from.port().is_none() && to.port().is_none();
    from.origin() == to.origin() || (is_upgrade && from.host() == to.host())
}

/// The answer at the end of any redirects. The body of a failure is left empty.
pub struct Reply<T = Vec<u8>> {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub url: Url,
    pub body: T,
}

impl<T> Reply<T> {
    /// The body, or an error that gives the URL and the status.
    pub fn successful(self) -> Result<T> {
        match self.status {
            status if status.is_success() => Ok(self.body),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::NOT_FOUND => {
                Err(failure::refused(self.error()))
            }
            _ => Err(self.error()),
        }
    }

    /// Says which URL answered with which status.
    pub fn error(&self) -> Error {
        Error::new(format!("{} answered {}", describe(&self.url), self.status))
    }

    /// The `rel="next"` target of the `Link` header. Ask for it through [`Request::moved_to`].
    pub fn next_page(&self) -> Option<Url> {
        let values = self.headers.get_all(LINK).iter();
        values
            .filter_map(|value| value.to_str().ok())
            .flat_map(|value| value.split('<').skip(1))
            .filter_map(|link| link.split_once('>'))
            .find(|(_, parameters)| parameters.replace(['"', ' '], "").contains("rel=next"))
            .and_then(|(target, _)| self.url.join(target).ok())
    }
}

/// Accepts `http` and `https` only.
pub fn parse_url(text: &str) -> Result<Url> {
    Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| {
            let shown = repo_url::without_credentials(text.split('?').next().unwrap_or(text));
            Error::new(format!("{shown:?} is not an http or https URL"))
        })
}

/// The URL without its login and query, either of which can be a secret.
pub fn describe(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}
