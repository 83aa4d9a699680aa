//! The few requests that comments need, in each service's dialect.

use std::cell::Cell;
use std::thread;
use std::time::{Duration, Instant};

use reqwest::header::{ACCEPT, HeaderName};
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};
use url::Url;

use super::pull_request::{PullRequest, Service, below};
use crate::error::{Context, Error, ErrorKind};
use crate::fetch::http::{Http, Reply, Request, describe};
use crate::process::variable;

/// GitHub asks for this pause between writes.
const GITHUB_PACE: Duration = Duration::from_secs(1);
/// Of 100 comments each. GitHub ends a thread at 2,500 comments, and GitLab at 5,000.
const MAX_PAGES: usize = 200;
const LONGEST_EXPLANATION: usize = 300;
const ACTIONS_BOT: &str = "github-actions";

pub enum Failure {
    /// The token is missing, or may not do this.
    Denied(Error),
    /// A write may or may not have happened, so the comments must be read again.
    Unsure(Error),
    Other(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

type Result<T> = std::result::Result<T, Failure>;

pub struct Comment {
    pub id: u64,
    pub body: String,
}

pub struct Api<'a> {
    pull_request: &'a PullRequest,
    service: Service,
    token: String,
    http: Http,
    last_write: Cell<Option<Instant>>,
}

impl<'a> Api<'a> {
    pub fn new(pull_request: &'a PullRequest) -> Result<Self> {
        let service = pull_request.server.service;
        let name = service.token_variable();
        let Some(token) = variable(name) else {
            let error = Error::new(format!("{name} is not set"));
            return Err(Failure::Denied(error.with_hint(service.token_hint())));
        };
        Ok(Self {
            pull_request,
            service,
            token,
            http: Http::new(|_| None),
            last_write: Cell::new(None),
        })
    }

    /// The commit that the pull request's branch is at now.
    pub fn head(&self) -> Result<String> {
        let reply = self.accepted(self.send(Request::get(self.pull_request.url()))?)?;
        let pointer = match self.service {
            Service::GitLab => "/sha",
            _ => "/head/sha",
        };
        Ok(field(&reply, pointer)?.as_str().unwrap_or_default().into())
    }

    /// Who the token is, as the service names a comment's author.
    pub fn author(&self) -> Result<Value> {
        let url = below(&self.pull_request.server.api, "user");
        let reply = self.send(Request::get(url))?;
        match self.service {
            Service::GitHub if reply.status == StatusCode::FORBIDDEN => self.github_app(),
            Service::GitLab => field(&self.accepted(reply)?, "/id"),
            _ => field(&self.accepted(reply)?, "/login"),
        }
    }

    /// An app's token, such as a workflow's, may ask only GraphQL who it is.
    fn github_app(&self) -> Result<Value> {
        let api = &self.pull_request.server.api;
        let mut url = api.clone();
        let root = api.path().trim_end_matches('/').trim_end_matches("/v3");
        url.set_path(&format!("{root}/graphql"));
        let reply = self.send(with_json(url, &json!({"query": "{ viewer { login } }"})))?;
        let login = field(&reply, "/data/viewer/login").unwrap_or_default();
        let app = login.as_str().unwrap_or(ACTIONS_BOT);
        Ok(format!("{}[bot]", app.trim_end_matches("[bot]")).into())
    }

    /// Oldest first.
    pub fn comments_by(&self, author: &Value) -> Result<Vec<Comment>> {
        let mut url = self.pull_request.comments_url();
        let (query, pointer) = match self.service {
            Service::GitHub => (Some("per_page=100"), "/user/login"),
            // Oldest first, so that a new note does not shift the pages.
            Service::GitLab => (Some("per_page=100&sort=asc"), "/author/id"),
            Service::Gitea => (None, "/user/login"),
        };
        url.set_query(query);
        let mut comments = Vec::new();
        for _ in 0..MAX_PAGES {
            let reply = self.accepted(self.send(Request::get(url.clone()))?)?;
            let page: Vec<Value> = parse(&reply)?;
            let own = page.iter().filter(|it| it.pointer(pointer) == Some(author));
            comments.extend(own.filter_map(|comment| {
                Some(Comment {
                    id: comment["id"].as_u64()?,
                    body: comment["body"].as_str()?.to_owned(),
                })
            }));
            let Some(next) = reply.next_page() else {
                comments.sort_by_key(|comment| comment.id);
                comments.dedup_by_key(|comment| comment.id);
                return Ok(comments);
            };
            // Behind a proxy the link names another host, which must not get the token.
            url.set_query(next.query());
        }
        Err(Error::new(format!("the comments fill more than {MAX_PAGES} pages")).into())
    }

    pub fn create(&self, body: &str) -> Result<()> {
        let url = self.pull_request.comments_url();
        let request = with_json(url.clone(), &json!({"body": body})).once();
        match self.write(request) {
            Err(Failure::Other(error))
                if matches!(error.kind, ErrorKind::Unreachable | ErrorKind::TimedOut) =>
            {
                Err(Failure::Unsure(error))
            }
            Ok(reply) if reply.status.is_server_error() => {
                Err(Failure::Unsure(self.error_in(&reply)))
            }
            sent => check_stored(&self.accepted(sent?)?, &url, body),
        }
    }

    pub fn update(&self, id: u64, body: &str) -> Result<()> {
        let method = match self.service {
            Service::GitLab => Method::PUT,
            _ => Method::PATCH,
        };
        let url = self.pull_request.comment_url(id);
        let reply = self.write(with_json(url.clone(), &json!({"body": body})).method(method))?;
        if reply.status == StatusCode::NOT_FOUND {
            // Someone has just deleted it.
            return Err(Failure::Unsure(self.error_in(&reply)));
        }
        check_stored(&self.accepted(reply)?, &url, body)
    }

    pub fn delete(&self, id: u64) -> Result<()> {
        let url = self.pull_request.comment_url(id);
        match self.write(Request::get(url).method(Method::DELETE))? {
            reply if reply.status == StatusCode::NOT_FOUND => Ok(()),
            reply => self.accepted(reply).map(drop),
        }
    }

    fn write(&self, request: Request) -> Result<Reply> {
        if let (Service::GitHub, Some(last)) = (self.service, self.last_write.get()) {
            thread::sleep(GITHUB_PACE.saturating_sub(last.elapsed()));
        }
        let reply = self.send(request);
        self.last_write.set(Some(Instant::now()));
        reply
    }

    fn send(&self, request: Request) -> Result<Reply> {
        let token = &self.token;
        let request = match self.service {
            Service::GitHub => request
                .header(ACCEPT, "application/vnd.github+json")
                .authorization(Some(&format!("Bearer {token}"))),
            Service::GitLab => {
                request.secret_header(HeaderName::from_static("private-token"), token)
            }
            Service::Gitea => request.authorization(Some(&format!("token {token}"))),
        };
        let request = request.context(self.service.token_variable())?;
        Ok(self.http.send(&request.keep_error_body())?)
    }

    fn accepted(&self, reply: Reply) -> Result<Reply> {
        let hint = self.service.token_hint();
        match reply.status {
            status if status.is_success() => Ok(reply),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                Err(Failure::Denied(self.error_in(&reply).with_hint(hint)))
            }
            // A private repository is hidden behind "not found".
            StatusCode::NOT_FOUND => {
                let hint = format!("check that the pull request exists, and {hint}");
                Err(Failure::Denied(self.error_in(&reply).with_hint(hint)))
            }
            _ => Err(self.error_in(&reply).into()),
        }
    }

    /// The status, with the service's own explanation.
    fn error_in(&self, reply: &Reply) -> Error {
        let mut error = reply.error();
        if let Ok(Value::String(message)) = field(reply, "/message") {
            let message = message.replace(&self.token, "***");
            let end = message.floor_char_boundary(LONGEST_EXPLANATION);
            error.message = format!("{error}: {}", &message[..end]);
        }
        error
    }
}

fn with_json(url: Url, body: &Value) -> Request {
    Request::post(url, "application/json", body.to_string())
}

/// A redirect can turn a write into a read, which succeeds and stores nothing.
fn check_stored(reply: &Reply, url: &Url, body: &str) -> Result<()> {
    let stored = field(reply, "/body").unwrap_or_default();
    if reply.url == *url || stored.as_str().map(str::trim_end) == Some(body.trim_end()) {
        return Ok(());
    }
    let error = Error::new(format!("the API has moved to {}", describe(&reply.url)));
    let hint = "give --comment the pull request's present address";
    Err(error.with_hint(hint).into())
}

fn parse<T: serde::de::DeserializeOwned>(reply: &Reply) -> Result<T> {
    serde_json::from_slice(&reply.body).map_err(|_| unexpected(reply))
}

fn field(reply: &Reply, pointer: &str) -> Result<Value> {
    let document: Value = parse(reply)?;
    let value = document.pointer(pointer).filter(|value| !value.is_null());
    value.cloned().ok_or_else(|| unexpected(reply))
}

fn unexpected(reply: &Reply) -> Failure {
    let url = describe(&reply.url);
    Error::new(format!("{url} did not answer as the service's API does"))
        .with_hint("check the address, and that no login page stands before the API")
        .into()
}
