//! Keeps an index between runs, so that asking whether it changed costs no download.

use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::{DATE, ETAG, HeaderMap, IF_MODIFIED_SINCE, IF_NONE_MATCH, LAST_MODIFIED};
use serde::{Deserialize, Serialize};

use super::index::Index;
use crate::cache::{Cache, Key};
use crate::error::Result;
use crate::fetch::http::{Http, Request};

/// File servers make both validators from a time in whole seconds, so a file that is younger than
/// this could change again without their changing.
const SETTLED: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize)]
struct Kept {
    etag: Option<String>,
    last_modified: Option<String>,
    index: Index,
}

/// The index as the server has it now.
pub fn current_index(http: &Http, mut request: Request, cache: &Cache, key: &Key) -> Result<Index> {
    let kept = cache.get(key);
    let kept = kept.and_then(|bytes| serde_json::from_slice::<Kept>(&bytes).ok());
    if let Some(kept) = &kept {
        request = request
            .optional_header(IF_NONE_MATCH, kept.etag.as_deref())
            .optional_header(IF_MODIFIED_SINCE, kept.last_modified.as_deref());
    }
    let reply = http.stream(&request, Index::read)?;
    if let Some(kept) = kept.filter(|_| reply.status == StatusCode::NOT_MODIFIED) {
        return Ok(kept.index);
    }
    let header = |name| Some(reply.headers.get(name)?.to_str().ok()?.to_owned());
    let is_settled = age(&reply.headers).is_none_or(|age| age >= SETTLED);
    let fresh = Kept {
        etag: header(ETAG),
        last_modified: header(LAST_MODIFIED),
        index: reply.successful()?,
    };
    if is_settled && (fresh.etag.is_some() || fresh.last_modified.is_some()) {
        cache.put(key, &serde_json::to_vec(&fresh)?);
    }
    Ok(fresh.index)
}

fn age(headers: &HeaderMap) -> Option<Duration> {
    let time = |name| {
        let text = headers.get(name)?.to_str().ok()?;
        Some(jiff::fmt::rfc2822::parse(text).ok()?.timestamp())
    };
    let now = time(DATE).unwrap_or_else(jiff::Timestamp::now);
    let age = now.duration_since(time(LAST_MODIFIED)?);
    Some(age.try_into().unwrap_or_default())
}
