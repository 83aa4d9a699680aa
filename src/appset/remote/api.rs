//! A JSON API below one base URL, with paging and rate limits.

use std::sync::Arc;
use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::{AUTHORIZATION, HeaderName};
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use crate::cache::Key;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::Fetcher;
use crate::fetch::http::{self, Reply, Request, Transport};
use crate::manifest::decode_text;
use crate::once::OnceMap;

const PAGE_SIZE: &str = "100";
const MAX_PAGES: u32 = 1000;
const MAX_QUOTED_CHARACTERS: usize = 500;

pub type Query<'a> = &'a [(&'a str, &'a str)];

/// A header that proves who asks.
pub struct Token {
    header: HeaderName,
    value: SecretString,
}

impl Token {
    pub fn new(header: HeaderName, value: String) -> Self {
        let value = value.into();
        Self { header, value }
    }

    pub fn bearer(token: &str) -> Self {
        Self::new(AUTHORIZATION, format!("Bearer {token}"))
    }
}

/// What every API has answered in this run.
pub struct Answers {
    pub(super) fetcher: Arc<Fetcher>,
    known: OnceMap<Key, Result<Arc<Answer>>>,
}

impl Answers {
    pub fn new(fetcher: Arc<Fetcher>) -> Self {
        let known = OnceMap::default();
        Self { fetcher, known }
    }
}

pub struct Api<'a> {
    answers: &'a Answers,
    base: Url,
    token: Option<Token>,
    pub transport: Transport,
    pub timeout: Option<Duration>,
}

/// A reply that is either a success or a 404.
pub struct Answer {
    url: String,
    body: Option<Value>,
    pub next_page: Option<u32>,
    /// GitLab leaves this out of long lists.
    pub has_page_count: bool,
    /// The length of the whole list. For some of its lists, Gitea gives this and no next page.
    pub total_count: Option<usize>,
}

impl<'a> Api<'a> {
    pub fn new(answers: &'a Answers, base: Url, token: Option<Token>) -> Self {
        Self {
            answers,
            base,
            token,
            transport: Transport::default(),
            timeout: None,
        }
    }

    pub fn get(&self, path: &[&str], query: Query) -> Result<Arc<Answer>> {
        self.ask(self.url(path, query), None)
    }

    /// Asks a plugin, which may do work for each request, so that a failure is not posted again.
    pub fn post(&self, path: &[&str], body: &Value) -> Result<Arc<Answer>> {
        self.ask(self.url(path, &[]), Some(body.to_string()))
    }

    /// Every page of a list; `None` if there is no such list.
    pub fn list<T: DeserializeOwned>(&self, path: &[&str], query: Query) -> Result<Option<Vec<T>>> {
        self.list_while(path, query, |_| true)
    }

    /// The same, for as long as `goes_on` says so of a page that has a next one.
    ///
    /// Only a page's number is taken from the server, so the token stays with this API.
    pub fn list_while<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: Query,
        goes_on: impl Fn(&Answer) -> bool,
    ) -> Result<Option<Vec<T>>> {
        let query = [query, &[("per_page", PAGE_SIZE)]].concat();
        let mut answer = self.get(path, &query)?;
        let Some(mut items) = answer.found::<Vec<T>>()? else {
            return Ok(None);
        };
        let mut page = 1;
        while let Some(next) = answer.next_page.filter(|_| goes_on(&answer)) {
            if next <= page || next > MAX_PAGES {
                let message = format!("the pages of {} do not come to an end", answer.url);
                return Err(Error::new(message).with_kind(ErrorKind::Limit));
            }
            page = next;
            answer = self.get(path, &[&query[..], &[("page", &page.to_string())]].concat())?;
            items.extend(answer.required::<Vec<T>>()?);
        }
        Ok(Some(items))
    }

    /// Each part of the path is one segment, whatever it holds.
    fn url(&self, path: &[&str], query: Query) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        url.set_query(None);
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }

    fn ask(&self, url: Url, body: Option<String>) -> Result<Arc<Answer>> {
        let secret = self.token.as_ref().map(|token| token.value.expose_secret());
        let key = Key::builder("generator")
            .add_all([
                url.as_str(),
                body.as_deref().unwrap_or_default(),
                secret.unwrap_or_default(),
            ])
            .add_all([
                &self.transport.insecure.to_string(),
                &self.transport.ca_bundle,
            ])
            .finish();
        self.answers.known.get_or_compute(key, || {
            let is_post = body.is_some();
            let mut request = match body {
                Some(body) => Request::post(url, "application/json", body)
                    .once()
                    .keep_error_body(),
                None if self.token.is_none() => Request::get(url).when_limited(
                    "set GITHUB_TOKEN, GITLAB_TOKEN or GITEA_TOKEN for a higher limit",
                ),
                None => Request::get(url),
            };
            if let Some(token) = &self.token {
                request =
                    request.secret_header(token.header.clone(), token.value.expose_secret())?;
            }
            if let Some(timeout) = self.timeout {
                request = request.timeout(timeout);
            }
            let request = request.transport(&self.transport);
            let reply = self.answers.fetcher.http().send(&request)?;
            if is_post && !reply.status.is_success() {
                return Err(in_its_own_words(&reply, secret.unwrap_or_default()));
            }
            Answer::new(reply).map(Arc::new)
        })
    }
}

/// Argo CD shows a failing plugin's `message` or `error`, or else its whole text.
fn in_its_own_words(reply: &Reply, authorization: &str) -> Error {
    let words = match serde_json::from_slice::<Value>(&reply.body) {
        Ok(body) => (body["message"].as_str().or(body["error"].as_str()))
            .unwrap_or_default()
            .to_owned(),
        Err(_) => decode_text(&reply.body).unwrap_or_default(),
    };
    let token = authorization.trim_start_matches("Bearer ");
    let words = Vec::from_iter(words.split_whitespace()).join(" ");
    let words = if token.is_empty() {
        words
    } else {
        words.replace(token, "***")
    };
    let mut error = reply.error();
    if !words.is_empty() {
        error.message += ": ";
        error
            .message
            .extend(words.chars().take(MAX_QUOTED_CHARACTERS));
    }
    error
}

impl Answer {
    fn new(reply: Reply) -> Result<Self> {
        let url = http::describe(&reply.url);
        let in_link = reply.next_page().and_then(|next| {
            let (_, page) = next.query_pairs().find(|(name, _)| name == "page")?;
            page.parse().ok()
        });
        let body = match reply.status {
            StatusCode::NOT_FOUND => None,
            status if status.is_success() => {
                Some(serde_json::from_slice(&reply.body).map_err(|_| unexpected(&url, "JSON"))?)
            }
            _ => {
                return Err(reply.error().with_hint(
                    "check the address, and that the token is valid and may read this",
                ));
            }
        };
        Ok(Self {
            url,
            body,
            next_page: reply.number("x-next-page").or(in_link),
            total_count: reply.number("x-total-count"),
            has_page_count: reply.number::<u32>("x-total-pages").is_some(),
        })
    }

    pub fn exists(&self) -> bool {
        self.body.is_some()
    }

    pub fn found<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        self.body.as_ref().map(|body| self.decode(body)).transpose()
    }

    /// Decodes a part of the reply.
    pub fn decode<T: DeserializeOwned>(&self, part: &Value) -> Result<T> {
        // The parser's own words could quote the reply, and that could echo the token.
        serde_path_to_error::deserialize(part).map_err(|error| {
            unexpected(
                &self.url,
                &format!("what was expected, at {}", error.path()),
            )
        })
    }

    pub fn required<T: DeserializeOwned>(&self) -> Result<T> {
        self.found()?.ok_or_else(|| {
            not_found(format!("{} answered 404 Not Found", self.url))
                .with_hint("check the names in the generator, and that the token may read them")
        })
    }
}

/// Git hosts answer 404 for what a token may not see, so it proves no fault in the generator.
pub fn not_found(message: String) -> Error {
    Error::new(message).with_kind(ErrorKind::Refused)
}

fn unexpected(url: &str, wanted: &str) -> Error {
    Error::new(format!("the reply from {url} is not {wanted}"))
        .with_kind(ErrorKind::Unreachable)
        .with_hint("check the generator's API address")
}
