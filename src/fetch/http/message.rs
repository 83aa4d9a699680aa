//! Requests and replies as values.

use std::time::Duration;

use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LINK};
use reqwest::{Method, StatusCode};
use url::Url;

use super::transport::Transport;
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
    pub(super) is_repeatable: bool,
    pub(super) keeps_error_body: bool,
    pub(super) limit_hint: Option<&'static str>,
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
            is_repeatable: true,
            keeps_error_body: false,
            limit_hint: None,
        }
    }

    /// Is retried like a GET, unless it is marked [`Request::once`].
    pub fn post(url: Url, content_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self {
            method: Method::POST,
            body: body.into(),
            ..Self::get(url).header(CONTENT_TYPE, content_type)
        }
    }

    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Is sent again only after a rate limit, which means that the server did nothing.
    pub fn once(mut self) -> Self {
        self.is_repeatable = false;
        self
    }

    /// Gives the start of a failure's body too. It may echo a credential.
    pub fn keep_error_body(mut self) -> Self {
        self.keeps_error_body = true;
        self
    }

    /// Names another way out of a rate limit than waiting.
    pub fn when_limited(mut self, hint: &'static str) -> Self {
        self.limit_hint = Some(hint);
        self
    }

    pub fn optional_header(mut self, name: HeaderName, value: Option<&str>) -> Self {
        let value = value.and_then(|value| HeaderValue::from_str(value).ok());
        self.headers.extend(value.map(|value| (name, value)));
        self
    }

    pub fn header(mut self, name: HeaderName, value: &'static str) -> Self {
        self.headers.insert(name, HeaderValue::from_static(value));
        self
    }

    /// A header that only this request's own server ever sees.
    pub fn secret_header(mut self, name: HeaderName, value: &str) -> Result<Self> {
        let mut value = HeaderValue::from_str(value.trim_end()).map_err(|_| {
            failure::refused(Error::new(
                "the credential has a character that HTTP does not allow",
            ))
        })?;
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

/// The answer at the end of any redirects. A failure has a body only under
/// `keep_error_body`.
pub struct Reply<T = Vec<u8>> {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub url: Url,
    pub body: T,
    /// The start of a failure's body. Errors here never quote it, since it may echo a credential.
    pub(super) complaint: Vec<u8>,
}

impl<T> Reply<T> {
    /// The body, or an error that gives the URL and the status.
    pub fn successful(self) -> Result<T> {
        match self.status.is_success() {
            true => Ok(self.body),
            false => Err(self.error()),
        }
    }

    /// Says which URL answered with which status.
    pub fn error(&self) -> Error {
        let message = format!("{} answered {}", describe(&self.url), self.status);
        match self.status.as_u16() {
            401 | 403 | 404 | 407 | 410 => failure::refused(Error::new(message)),
            _ => failure::unusable(message),
        }
    }

    /// Whether the body of a failure holds these words.
    pub fn complains_of(&self, words: &str) -> bool {
        memchr::memmem::find(&self.complaint, words.as_bytes()).is_some()
    }

    pub fn number<N: std::str::FromStr>(&self, header: &str) -> Option<N> {
        self.headers.get(header)?.to_str().ok()?.trim().parse().ok()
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
