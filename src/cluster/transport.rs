//! Sends one request and waits for its whole answer: bounded, timed and retried.
//!
//! This is the only asynchronous code. Callers block, and overlap requests with threads.

use std::io;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use http::{Method, StatusCode, header};
use http_body_util::BodyExt;
use serde::de::DeserializeOwned;
use tokio::runtime::Runtime;
use tokio::sync::Semaphore;

use super::error::{ApiError, ApiErrorKind, ApiResult};
use super::login::Session;
use crate::error::{Error, Result};
use crate::once::lock;

const MAX_IN_FLIGHT: usize = 16;
const MAX_ATTEMPTS: u32 = 5;
const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const MAX_RETRY_AFTER: Duration = Duration::from_secs(10);
const MAX_REPLY_BYTES: usize = 512 << 20;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// After this many timeouts in a row, queued requests fail without waiting their own turn.
const MAX_TIMEOUTS_IN_A_ROW: u32 = 3;

/// Every request is safe to repeat, since none of them changes anything.
pub struct Request {
    method: Method,
    path: String,
    accept: &'static str,
    body: Option<(&'static str, Vec<u8>)>,
    /// Makes this a probe: one attempt, which may take this long.
    patience: Option<Duration>,
}

impl Request {
    pub fn get(path: impl Into<String>) -> Self {
        Self {
            method: Method::GET,
            path: path.into(),
            accept: "application/json",
            body: None,
            patience: None,
        }
    }

    pub fn with_body(
        method: Method,
        path: impl Into<String>,
        content_type: &'static str,
        body: &serde_json::Value,
    ) -> Self {
        Self {
            method,
            body: Some((content_type, body.to_string().into_bytes())),
            ..Self::get(path)
        }
    }

    pub fn accept(self, accept: &'static str) -> Self {
        Self { accept, ..self }
    }

    pub fn once_within(self, patience: Duration) -> Self {
        Self {
            patience: Some(patience),
            ..self
        }
    }

    fn to_http(&self) -> Result<http::Request<kube::client::Body>, http::Error> {
        let builder = http::Request::builder()
            .method(&self.method)
            .uri(&self.path)
            .header(header::ACCEPT, self.accept)
            .header(
                header::USER_AGENT,
                concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION")),
            );
        match &self.body {
            Some((content_type, bytes)) => builder
                .header(header::CONTENT_TYPE, *content_type)
                .body(bytes.clone().into()),
            None => builder.body(kube::client::Body::empty()),
        }
    }
}

/// One failed attempt.
struct Failure {
    error: ApiError,
    is_transient: bool,
    retry_after: Option<Duration>,
}

impl From<ApiError> for Failure {
    fn from(error: ApiError) -> Self {
        Self {
            error,
            is_transient: false,
            retry_after: None,
        }
    }
}

pub struct Transport {
    server: String,
    session: Mutex<Session>,
    timeout: Duration,
    slots: Semaphore,
    timeouts_in_a_row: AtomicU32,
}

impl Transport {
    /// A `timeout` of zero means none, as it does for kubectl.
    pub fn new(server: String, session: Session, timeout: Option<Duration>) -> Self {
        let timeout = match timeout {
            Some(Duration::ZERO) => Duration::MAX,
            Some(timeout) => timeout,
            None => DEFAULT_TIMEOUT,
        };
        Self {
            server,
            session: Mutex::new(session),
            timeout,
            slots: Semaphore::new(MAX_IN_FLIGHT),
            timeouts_in_a_row: AtomicU32::new(0),
        }
    }

    pub fn server(&self) -> &str {
        &self.server
    }

    pub fn json<T: DeserializeOwned>(&self, request: &Request) -> ApiResult<T> {
        let body = self.send(request)?;
        super::json::parse(&body).map_err(|error| {
            // Serde's own message may quote a value, and the value may be a Secret's.
            let message = format!(
                "{} did not answer {} as a Kubernetes API server does (line {}, column {})",
                self.server,
                request.path,
                error.line(),
                error.column()
            );
            ApiError::new(ApiErrorKind::ServerFault, message)
        })
    }

    pub fn send(&self, request: &Request) -> ApiResult<Vec<u8>> {
        let mut attempt = 1;
        loop {
            let started = Instant::now();
            let outcome = self.attempt(request);
            log::debug!(
                "{} {}{}: {} in {:.0?}",
                request.method,
                self.server,
                request.path,
                match &outcome {
                    Ok(body) => format!("{} bytes", body.len()),
                    Err(failure) => format!("{:?}", failure.error.kind),
                },
                started.elapsed()
            );
            let failure = match outcome {
                Ok(body) => return Ok(body),
                Err(failure) => failure,
            };
            if !failure.is_transient || attempt == MAX_ATTEMPTS || request.patience.is_some() {
                return Err(failure.error);
            }
            std::thread::sleep(failure.retry_after.unwrap_or_else(|| backoff(attempt)));
            attempt += 1;
        }
    }

    fn attempt(&self, request: &Request) -> Result<Vec<u8>, Failure> {
        let as_kind = |kind| move |error: Error| ApiError::new(kind, error.message);
        let runtime = runtime().map_err(as_kind(ApiErrorKind::Unreachable))?;
        let client = lock(&self.session)
            .client()
            .map_err(as_kind(ApiErrorKind::Unauthorized))?;
        let timeout = request.patience.unwrap_or(self.timeout).min(self.timeout);
        runtime.block_on(async {
            let _slot = self.slots.acquire().await;
            if self.timeouts_in_a_row.load(Ordering::Relaxed) >= MAX_TIMEOUTS_IN_A_ROW {
                return Err(self.timed_out(timeout));
            }
            match tokio::time::timeout(timeout, self.exchange(&client, request)).await {
                Ok(outcome) => {
                    self.timeouts_in_a_row.store(0, Ordering::Relaxed);
                    outcome
                }
                Err(_) => {
                    self.timeouts_in_a_row.fetch_add(1, Ordering::Relaxed);
                    Err(self.timed_out(timeout))
                }
            }
        })
    }

    async fn exchange(&self, client: &kube::Client, request: &Request) -> Result<Vec<u8>, Failure> {
        let message = request
            .to_http()
            .map_err(|error| ApiError::new(ApiErrorKind::Rejected, error.to_string()))?;
        let reply = client.send(message).await;
        let (head, mut stream) = reply.map_err(|error| self.broken(&error))?.into_parts();
        let mut body = Vec::new();
        while let Some(frame) = stream.frame().await {
            let frame = frame.map_err(|error| Failure {
                is_transient: true,
                ..self.broken(&error)
            })?;
            if let Some(data) = frame.data_ref() {
                body.extend_from_slice(data);
            }
            if body.len() > MAX_REPLY_BYTES {
                let message = format!("a reply is larger than {} MB", MAX_REPLY_BYTES >> 20);
                return Err(ApiError::new(ApiErrorKind::ServerFault, message).into());
            }
        }
        if head.status.is_success() {
            return Ok(body);
        }
        Err(Failure {
            error: ApiError::from_reply(head.status, &body),
            is_transient: is_transient(&request.method, head.status),
            retry_after: retry_after(&head.headers),
        })
    }

    fn timed_out(&self, timeout: Duration) -> Failure {
        let message = format!("{} did not answer within {timeout:?}", self.server);
        ApiError::new(ApiErrorKind::TimedOut, message).into()
    }

    fn broken(&self, error: &kube::Error) -> Failure {
        let causes =
            || std::iter::successors(Some(error as &dyn std::error::Error), |e| e.source());
        if let Some(login) = causes().find(|cause| cause.is::<kube::client::AuthError>()) {
            let message = format!("cannot log in to {}: {login}", self.server);
            return ApiError::new(ApiErrorKind::Unauthorized, message).into();
        }
        // A refused connection or a bad certificate will be the same in a moment.
        let is_transient = causes()
            .filter_map(|cause| cause.downcast_ref::<io::Error>())
            .all(is_dropped_connection);
        let root_cause = causes().last().unwrap_or(error);
        let message = format!("cannot reach {}: {root_cause}", self.server);
        Failure {
            error: ApiError::new(ApiErrorKind::Unreachable, message),
            is_transient,
            retry_after: None,
        }
    }
}

/// The runtime that drives every connection. Its one thread only moves bytes.
pub fn runtime() -> Result<&'static Runtime> {
    static RUNTIME: OnceLock<Result<Runtime>> = OnceLock::new();
    let start = || {
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        Ok(builder.worker_threads(1).enable_all().build()?)
    };
    RUNTIME.get_or_init(start).as_ref().map_err(Error::clone)
}

fn is_transient(method: &Method, status: StatusCode) -> bool {
    match status.as_u16() {
        429 | 502..=504 => true,
        // The API server also answers 500 to an applied object that does not fit its schema.
        500 => method != Method::PATCH,
        _ => false,
    }
}

fn is_dropped_connection(error: &io::Error) -> bool {
    use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    matches!(
        error.kind(),
        BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof
    )
}

fn retry_after(headers: &http::HeaderMap) -> Option<Duration> {
    let seconds = headers.get(header::RETRY_AFTER)?.to_str().ok()?;
    Some(Duration::from_secs(seconds.parse().ok()?).min(MAX_RETRY_AFTER))
}

/// Doubles with each attempt, and is spread so that parallel requests do not return together.
fn backoff(attempt: u32) -> Duration {
    (FIRST_BACKOFF * 2u32.pow(attempt - 1)).mul_f64(0.75 + fastrand::f64() / 2.0)
}
