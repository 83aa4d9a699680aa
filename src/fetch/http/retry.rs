//! Trying again after a failure that may pass.

use std::thread;
use std::time::{Duration, Instant};

use reqwest::StatusCode;
use reqwest::header::{HeaderMap, RETRY_AFTER};

use super::Reply;
use crate::error::{Error, Result};
use crate::process;

const ATTEMPTS: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(if cfg!(test) { 1 } else { 250 });
/// A server that asks for a longer pause than this is not waited for.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// A failed attempt. A plain [`Error`] converts into one that is final.
pub struct Fault {
    pub error: Error,
    /// The least pause before another attempt, if one is worth making.
    retry_after: Option<Duration>,
}

impl Fault {
    pub fn transient(error: Error) -> Self {
        Self {
            error,
            retry_after: Some(Duration::ZERO),
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self {
            error,
            retry_after: None,
        }
    }
}

/// Repeats `attempt` with growing pauses. It is told when `ARGOCD_EXEC_TIMEOUT` runs out.
pub fn with_retries<T>(mut attempt: impl FnMut(Option<Instant>) -> Result<T, Fault>) -> Result<T> {
    let started = Instant::now();
    let patience = process::exec_timeout();
    let mut attempts = 0;
    loop {
        let Fault { error, retry_after } = match attempt(started.checked_add(patience)) {
            Ok(value) => return Ok(value),
            Err(fault) => fault,
        };
        let Some(asked) = retry_after else {
            return Err(error);
        };
        let backoff = (FIRST_PAUSE * 2u32.pow(attempts)).mul_f64(0.75 + fastrand::f64() / 2.0);
        let pause = asked.max(backoff);
        attempts += 1;
        if attempts == ATTEMPTS || pause > LONGEST_PAUSE || started.elapsed() + pause > patience {
            return Err(error);
        }
        log::info!("{error}; trying again in {pause:.1?}");
        thread::sleep(pause);
    }
}

/// The fault in a reply that says "not now".
pub fn fault_in<T>(reply: &Reply<T>) -> Option<Fault> {
    let asked = retry_after(&reply.headers);
    let is_transient = match reply.status {
        StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS => true,
        // GitHub's rate limit.
        StatusCode::FORBIDDEN => asked.is_some(),
        StatusCode::NOT_IMPLEMENTED => false,
        status => status.is_server_error(),
    };
    let hint = match asked {
        Some(pause) => format!("try again later: the server asks for {} s", pause.as_secs()),
        None => "try again later".to_owned(),
    };
    is_transient.then(|| Fault {
        error: reply.error().with_hint(hint),
        retry_after: Some(asked.unwrap_or_default()),
    })
}

/// The header holds seconds or a date.
pub(super) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    if let Ok(seconds) = text.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = jiff::fmt::rfc2822::parse(text).ok()?.timestamp();
    let left = date.duration_since(jiff::Timestamp::now());
    Some(left.try_into().unwrap_or_default())
}
