//! Trying again after a failure that may pass.

use std::fmt::Display;
use std::time::{Duration, Instant};

use http::header::{HeaderMap, RETRY_AFTER};

use crate::error::Error;

const RETRIES: u32 = 3;
/// When the server says how long to wait. kubectl makes as many.
const INVITED_RETRIES: u32 = 10;
const FIRST_PAUSE: Duration = Duration::from_millis(if cfg!(test) { 1 } else { 250 });

/// Whether another attempt is worth making.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retry {
    Never,
    /// After a pause that doubles each time.
    Soon,
    /// After the pause that the server asked for.
    After(Duration),
}

/// A failed attempt. A plain error converts into one that is final.
pub struct Fault<E = Error> {
    pub error: E,
    pub retry: Retry,
}

impl<E> Fault<E> {
    pub fn transient(error: E) -> Self {
        let retry = Retry::Soon;
        Self { error, retry }
    }
}

impl<E> From<E> for Fault<E> {
    fn from(error: E) -> Self {
        let retry = Retry::Never;
        Self { error, retry }
    }
}

/// Repeats `attempt` while its faults allow. A pause that would outlast `patience` is not begun.
pub fn with_retries<T, E: Display>(
    patience: Duration,
    mut attempt: impl FnMut() -> Result<T, Fault<E>>,
) -> Result<T, E> {
    let started = Instant::now();
    let (mut retries, mut invited) = (0, 0);
    loop {
        let Fault { error, retry } = match attempt() {
            Ok(value) => return Ok(value),
            Err(fault) => fault,
        };
        // The spread keeps parallel requests from returning together.
        let spread = FIRST_PAUSE.mul_f64(fastrand::f64() / 2.0);
        let pause = match retry {
            Retry::Soon if retries < RETRIES => {
                retries += 1;
                FIRST_PAUSE * 2u32.pow(retries - 1)
            }
            Retry::After(pause) if invited < INVITED_RETRIES => {
                invited += 1;
                pause
            }
            _ => return Err(error),
        };
        if started.elapsed().saturating_add(pause) > patience {
            return Err(error);
        }
        log::info!("{error}; trying again in {pause:.1?}");
        std::thread::sleep(pause + spread);
    }
}

/// The header holds seconds or a date.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    if let Ok(seconds) = text.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = jiff::fmt::rfc2822::parse(text).ok()?.timestamp();
    let left = date.duration_since(jiff::Timestamp::now());
    Some(left.try_into().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn attempts_depend_on_what_the_server_says() {
        for (retry, expected) in [
            (Retry::Never, 1),
            (Retry::Soon, 4),
            (Retry::After(Duration::ZERO), 11),
            (Retry::After(Duration::MAX), 1),
        ] {
            let mut attempts = 0;
            let outcome = with_retries(Duration::from_secs(3600), || {
                attempts += 1;
                Err::<(), _>(Fault { error: "no", retry })
            });
            assert_eq!((outcome, attempts), (Err("no"), expected), "{retry:?}");
        }
    }

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let read = |text: &str| {
            retry_after(&HeaderMap::from_iter([(
                RETRY_AFTER,
                text.parse().unwrap(),
            )]))
        };
        assert_eq!(read("7"), Some(Duration::from_secs(7)));
        assert_eq!(read("Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        assert!(read("Fri, 01 Jan 2100 00:00:00 GMT").unwrap() > Duration::from_secs(3600));
        assert_eq!(read("soon"), None);
    }
}
