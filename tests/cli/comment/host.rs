//! One pull request on GitHub Enterprise or GitLab, as their API docs describe it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

use crate::support::stub::Request;
use crate::support::{Reply, Sandbox, Stub};

pub const TOKEN: &str = "planted-comment-token";
pub const BOT: u64 = 7;
pub const STRANGER: u64 = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Service {
    GitHub,
    GitLab,
}

/// Becomes the reply to the next write.
pub enum Fault {
    /// The write is not carried out.
    Before(Reply),
    /// It is carried out.
    After(Reply),
    /// It is carried out only when the next write is.
    Late(Reply),
}

pub struct Comment {
    pub id: u64,
    pub author: u64,
    pub body: String,
}

pub struct State {
    service: Service,
    pub head: String,
    pub comments: Vec<Comment>,
    pub faults: VecDeque<Fault>,
    pub is_read_only: bool,
    /// The token is a GitHub App's, as a workflow's is.
    pub is_app: bool,
    last_id: u64,
    late: Option<Request>,
}

pub struct Host {
    pub stub: Stub,
    state: Arc<Mutex<State>>,
}

impl Host {
    /// Also gives the sandbox the variables of a job for the pull request, which is at its HEAD.
    pub fn start(service: Service, sandbox: &Sandbox) -> Self {
        let state = Arc::new(Mutex::new(State {
            service,
            head: super::head(sandbox),
            comments: Vec::new(),
            faults: VecDeque::new(),
            is_read_only: false,
            is_app: true,
            last_id: 0,
            late: None,
        }));
        let shared = Arc::clone(&state);
        let stub = Stub::start(move |request| shared.lock().unwrap().answer(request));
        for (name, value) in variables(service) {
            sandbox.set_env(name, value.replace("$URL", &stub.url));
        }
        Self { stub, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn bodies_by(&self, author: u64) -> Vec<String> {
        let state = self.state();
        let own = state.comments.iter().filter(|it| it.author == author);
        own.map(|comment| comment.body.clone()).collect()
    }

    /// The bot's one comment.
    #[track_caller]
    pub fn only_comment(&self) -> String {
        let [body] = self.bodies_by(BOT).try_into().unwrap();
        body
    }

    /// The methods of the writes so far.
    pub fn writes(&self) -> Vec<String> {
        let requests = self.stub.requests().into_iter().filter(is_write);
        requests.map(|request| request.method).collect()
    }
}

fn variables(service: Service) -> &'static [(&'static str, &'static str)] {
    match service {
        Service::GitHub => &[
            ("GITHUB_ACTIONS", "true"),
            ("GITHUB_SERVER_URL", "$URL"),
            ("GITHUB_API_URL", "$URL/api/v3"),
            ("GITHUB_REPOSITORY", "org/gitops"),
            ("GITHUB_REF", "refs/pull/3/merge"),
            ("GITHUB_RUN_ID", "55"),
            ("GITHUB_TOKEN", TOKEN),
        ],
        Service::GitLab => &[
            ("GITLAB_CI", "true"),
            ("CI_SERVER_URL", "$URL"),
            ("CI_API_V4_URL", "$URL/api/v4"),
            ("CI_MERGE_REQUEST_PROJECT_ID", "12"),
            ("CI_MERGE_REQUEST_SOURCE_PROJECT_ID", "12"),
            ("CI_MERGE_REQUEST_IID", "3"),
            ("CI_JOB_URL", "$URL/org/gitops/-/jobs/55"),
            ("GITLAB_TOKEN", TOKEN),
        ],
    }
}

fn is_write(request: &Request) -> bool {
    request.method != "GET" && request.path != "/api/graphql"
}

fn refusal(status: u16, message: &str) -> Reply {
    Reply::json(status, &json!({"message": message}))
}

impl State {
    pub fn add(&mut self, author: u64, body: &str) {
        self.last_id += 1;
        let (id, body) = (self.last_id, body.to_owned());
        self.comments.push(Comment { id, author, body });
    }

    fn answer(&mut self, request: &Request) -> Reply {
        let (header, expected) = match self.service {
            Service::GitHub => ("authorization", format!("Bearer {TOKEN}")),
            Service::GitLab => ("private-token", TOKEN.to_owned()),
        };
        if request.headers.get(header) != Some(&expected) {
            return refusal(401, "Bad credentials");
        }
        if !is_write(request) {
            return self.route(request);
        }
        if self.is_read_only {
            return refusal(403, "Resource not accessible by integration");
        }
        if let Some(late) = self.late.take() {
            self.route(&late);
        }
        match self.faults.pop_front() {
            None => self.route(request),
            Some(Fault::Before(reply)) => reply,
            Some(Fault::After(reply)) => {
                self.route(request);
                reply
            }
            Some(Fault::Late(reply)) => {
                self.late = Some(request.clone());
                reply
            }
        }
    }

    fn route(&mut self, request: &Request) -> Reply {
        let (path, query) = request.path.split_once('?').unwrap_or((&request.path, ""));
        let path = path.replace("/org%2Fgitops/", "/12/");
        let (list, item, edit) = match self.service {
            Service::GitHub => (
                "/api/v3/repos/org/gitops/issues/3/comments",
                "/api/v3/repos/org/gitops/issues/comments/",
                "PATCH",
            ),
            Service::GitLab => (
                "/api/v4/projects/12/merge_requests/3/notes",
                "/api/v4/projects/12/merge_requests/3/notes/",
                "PUT",
            ),
        };
        let id = path.strip_prefix(item).and_then(|id| id.parse().ok());
        let at = self.comments.iter().position(|it| Some(it.id) == id);
        let ok = |body| Reply::json(200, &body);
        match (request.method.as_str(), path.as_str(), at) {
            ("GET", "/api/v3/user", _) if self.is_app => refusal(403, "Resource not accessible"),
            ("GET", "/api/v3/user", _) => ok(json!({"login": self.login(BOT)})),
            ("GET", "/api/v4/user", _) => ok(json!({"id": BOT})),
            ("POST", "/api/graphql", _) => {
                ok(json!({"data": {"viewer": {"login": self.login(BOT)}}}))
            }
            ("GET", "/api/v3/repos/org/gitops/pulls/3", _) => {
                ok(json!({"head": {"sha": self.head}}))
            }
            ("GET", "/api/v4/projects/12/merge_requests/3", _) => ok(json!({"sha": self.head})),
            ("GET", path, _) if path == list => self.page(query),
            ("POST", path, _) if path == list => self.store(None, request),
            ("DELETE", _, Some(at)) => {
                self.comments.remove(at);
                Reply::new(204, "")
            }
            (method, _, Some(_)) if method == edit => self.store(at, request),
            _ => refusal(404, "Not Found"),
        }
    }

    fn store(&mut self, at: Option<usize>, request: &Request) -> Reply {
        let sent: Value = serde_json::from_slice(&request.body).unwrap();
        let body = sent["body"].as_str().unwrap().trim_end();
        let limit = match self.service {
            Service::GitHub => 65_536,
            Service::GitLab => 1_000_000,
        };
        if body.chars().count() > limit {
            return refusal(422, "Body is too long");
        }
        let Some(at) = at else {
            self.add(BOT, body);
            return Reply::json(201, &self.shown(self.comments.last().unwrap()));
        };
        self.comments[at].body = body.to_owned();
        Reply::json(200, &self.shown(&self.comments[at]))
    }

    fn page(&self, query: &str) -> Reply {
        let number = |name: &str| {
            let mut pairs = query.split('&').filter_map(|pair| pair.split_once('='));
            pairs.find(|pair| pair.0 == name)?.1.parse::<usize>().ok()
        };
        let (size, page) = (number("per_page").unwrap_or(20).min(100), number("page"));
        let page = page.unwrap_or(1);
        let mut all = Vec::from_iter(self.comments.iter().map(|it| self.shown(it)));
        let is_ascending = query.contains("sort=asc");
        if self.service == Service::GitLab && !is_ascending {
            all.reverse();
        }
        let reply = Reply::json(200, &json!(all.chunks(size).nth(page - 1).unwrap_or(&[])));
        if page * size >= all.len() {
            return reply;
        }
        // A server behind a proxy links to itself by a name that its clients cannot use.
        let sort = if is_ascending { "&sort=asc" } else { "" };
        let next = format!("page={}&per_page={size}{sort}", page + 1);
        let inner = format!("127.0.0.1:{}", crate::support::daemon::free_port());
        reply.header("Link", &format!(r#"<http://{inner}/x?{next}>; rel="next""#))
    }

    fn login(&self, author: u64) -> &'static str {
        match author {
            BOT if self.is_app => "previews[bot]",
            BOT => "robot",
            _ => "stranger",
        }
    }

    fn shown(&self, comment: &Comment) -> Value {
        let Comment { id, author, body } = comment;
        match self.service {
            Service::GitHub => {
                json!({"id": id, "body": body, "user": {"login": self.login(*author)}})
            }
            Service::GitLab => json!({"id": id, "body": body, "author": {"id": author}}),
        }
    }
}
