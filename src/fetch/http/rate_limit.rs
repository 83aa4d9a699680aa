//! Replies that say "not now", as each service documents them.

use std::time::Duration;

use reqwest::StatusCode;

use super::message::{Reply, Request};
use crate::net::{Fault, Retry, retry_after};

/// GitHub asks for this after a secondary limit that names no time.
const SECONDARY_PAUSE: Duration = Duration::from_secs(60);

/// The fault in a reply, if asking again may cure it.
pub fn fault_in<T>(reply: &Reply<T>, request: &Request) -> Option<Fault> {
    if let Some(pause) = rate_limit(reply) {
        let mut hint = format!("try again later: the server asks for {} s", pause.as_secs());
        hint.extend(request.limit_hint.map(|more| format!("; or {more}")));
        let error = reply.error().context("the rate limit is used up");
        return Some(Fault {
            error: error.with_hint(hint),
            retry: Retry::After(pause),
        });
    }
    let is_transient = match reply.status {
        StatusCode::TOO_MANY_REQUESTS => true,
        _ if !request.is_repeatable => false,
        StatusCode::REQUEST_TIMEOUT => true,
        StatusCode::NOT_IMPLEMENTED => false,
        status => status.is_server_error(),
    };
    is_transient.then(|| Fault {
        error: reply.error().with_hint("try again later"),
        retry: retry_after(&reply.headers).map_or(Retry::Soon, Retry::After),
    })
}

/// How long a rate limit lasts. GitHub gives its limits as 403 as well as 429.
fn rate_limit<T>(reply: &Reply<T>) -> Option<Duration> {
    if !matches!(reply.status.as_u16(), 403 | 429) {
        return None;
    }
    // GitHub's headers, then GitLab's.
    let reset = ["x-ratelimit", "ratelimit"].into_iter().find_map(|prefix| {
        let remaining: u64 = reply.number(&format!("{prefix}-remaining"))?;
        let reset: i64 = reply.number(&format!("{prefix}-reset"))?;
        let left = reset.saturating_sub(jiff::Timestamp::now().as_second());
        // One more, since the time is rounded down and clocks differ.
        (remaining == 0).then(|| Duration::from_secs(left.try_into().unwrap_or(0) + 1))
    });
    let is_secondary = || reply.complains_of("secondary rate limit");
    (retry_after(&reply.headers).or(reset)).or_else(|| is_secondary().then_some(SECONDARY_PAUSE))
}
