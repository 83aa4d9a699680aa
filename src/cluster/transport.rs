//! Sends one request and waits for its whole answer: bounded, timed and retried.
//!
//! This is the only asynchronous code. Callers block, and overlap requests with threads.

use std::io::{self, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use http::HeaderValue;
use http::header::{CONTENT_LENGTH, USER_AGENT};
use http_body_util::BodyExt;
use serde::de::DeserializeOwned;

use super::error::{ApiError, ApiErrorKind, ApiResult, Verb};
use super::lanes::Lanes;
use super::login::Session;
use super::request::Request;
use crate::net::{self, BoundedBody, Retry, with_retries};
use crate::once::lock;

const MAX_REPLY_MEGABYTES: usize = 512;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a server may put a request off, unless `--request-timeout` says otherwise.
const DEFAULT_PATIENCE: Duration = Duration::from_secs(300);

type Fault = net::Fault<ApiError>;

pub struct Transport {
    server: String,
    session: Mutex<Session>,
    /// For one attempt.
    timeout: Duration,
    /// For all of them, with their pauses.
    patience: Duration,
    lanes: Lanes,
}

impl Transport {
    /// A `timeout` of zero means none, as it does for kubectl.
    pub fn new(server: String, session: Session, timeout: Option<Duration>) -> Self {
        let (timeout, patience) = match timeout {
            Some(Duration::ZERO) => (Duration::MAX, Duration::MAX),
            Some(timeout) => (timeout, timeout),
            None => (DEFAULT_TIMEOUT, DEFAULT_PATIENCE),
        };
        Self {
            server,
            session: Mutex::new(session),
            timeout,
            patience,
            lanes: Lanes::default(),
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
                request.http.uri(),
                error.line(),
                error.column()
            );
            ApiError::new(ApiErrorKind::ServerFault, message)
        })
    }

    pub fn send(&self, request: &Request) -> ApiResult<Vec<u8>> {
        with_retries(self.patience, || {
            let started = Instant::now();
            let outcome = self.attempt(request);
            log::debug!(
                "{} {}{}: {} in {:.0?}",
                request.http.method(),
                self.server,
                request.http.uri(),
                match &outcome {
                    Ok(body) => format!("{} bytes", body.len()),
                    Err(fault) => format!("{:?}", fault.error.kind),
                },
                started.elapsed()
            );
            outcome
        })
    }

    fn attempt(&self, request: &Request) -> Result<Vec<u8>, Fault> {
        let (runtime, client) = lock(&self.session)
            .client()
            .map_err(|error| ApiError::new(ApiErrorKind::Unauthorized, error.message))?;
        let timeout = request.hurry.unwrap_or(self.timeout).min(self.timeout);
        let exchange =
            async { tokio::time::timeout(timeout, self.exchange(&client, request)).await };
        let answered = self
            .lanes
            .in_turn(request, || runtime.block_on(exchange).ok());
        answered.unwrap_or_else(|| {
            let message = format!("{} did not answer within {timeout:?}", self.server);
            Err(ApiError::new(ApiErrorKind::TimedOut, message).into())
        })
    }

    async fn exchange(&self, client: &kube::Client, request: &Request) -> Result<Vec<u8>, Fault> {
        let mut message = request.http.clone().map(kube::client::Body::from);
        let agent = HeaderValue::from_static(net::USER_AGENT);
        message.headers_mut().insert(USER_AGENT, agent);
        let reply = client.send(message).await;
        let (head, mut stream) = reply.map_err(|error| self.broken(&error))?.into_parts();

        let too_large = |error: io::Error| ApiError::new(ApiErrorKind::TooLarge, error.to_string());
        let mut body = BoundedBody::new(MAX_REPLY_MEGABYTES);
        let announced = head.headers.get(CONTENT_LENGTH);
        let announced = announced.and_then(|length| length.to_str().ok()?.parse().ok());
        body.check(announced.unwrap_or(0)).map_err(too_large)?;
        while let Some(frame) = stream.frame().await {
            let frame = frame.map_err(|error| Fault::transient(self.broken(&error).error))?;
            if let Some(data) = frame.data_ref() {
                body.write_all(data).map_err(too_large)?;
            }
        }
        let body = body.into_bytes();
        if head.status.is_success() {
            return Ok(body);
        }
        Err(Fault {
            error: ApiError::from_reply(head.status, &body, request.verb),
            retry: retry(request, &head),
        })
    }

    fn broken(&self, error: &kube::Error) -> Fault {
        let causes =
            || std::iter::successors(Some(error as &dyn std::error::Error), |e| e.source());
        if let Some(login) = causes().find(|cause| cause.is::<kube::client::AuthError>()) {
            let message = format!("cannot log in to {}: {login}", self.server);
            return ApiError::new(ApiErrorKind::Unauthorized, message).into();
        }
        let root_cause = causes().last().unwrap_or(error);
        let message = format!("cannot reach {}: {root_cause}", self.server);
        let error = ApiError::new(ApiErrorKind::Unreachable, message);
        // A refused connection or a bad certificate will be the same in a moment.
        let mut io_errors = causes().filter_map(|cause| cause.downcast_ref::<io::Error>());
        match io_errors.all(is_dropped_connection) {
            true => Fault::transient(error),
            false => error.into(),
        }
    }
}

fn retry(request: &Request, head: &http::response::Parts) -> Retry {
    let is_transient = match head.status.as_u16() {
        429 => true,
        _ if request.hurry.is_some() => false,
        502..=504 => true,
        // The API server also answers 500 to an applied object that does not fit its schema.
        500 => request.verb != Verb::DryRun,
        _ => false,
    };
    match is_transient {
        true => net::retry_after(&head.headers).map_or(Retry::Soon, Retry::After),
        false => Retry::Never,
    }
}

fn is_dropped_connection(error: &io::Error) -> bool {
    use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    matches!(
        error.kind(),
        BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof
    )
}
