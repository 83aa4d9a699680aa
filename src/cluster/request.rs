//! A request to an API server. Each is safe to repeat, since none changes anything.

use std::time::Duration;

use http::HeaderValue;
use http::header::ACCEPT;

use super::error::{ApiError, ApiErrorKind, ApiResult, Verb};

/// How long an extension has to answer a request that the run can do without.
const SHORT_WAIT: Duration = Duration::from_secs(5);

pub struct Request {
    pub http: http::Request<Vec<u8>>,
    pub verb: Verb,
    /// A shorter timeout than the usual one. A server's fault is then final.
    pub hurry: Option<Duration>,
}

impl Request {
    /// Takes what one of kube's builders gave, which refuse a name that no object can have.
    pub fn new(built: Result<http::Request<Vec<u8>>, impl ToString>) -> ApiResult<Self> {
        let rejected = |why: String| ApiError::new(ApiErrorKind::Rejected, why);
        let mut http = built.map_err(|error| rejected(error.to_string()))?;
        // kube starts a query with an empty pair, which would clutter logs and messages.
        let tidy = http.uri().to_string().replacen("?&", "?", 1).parse();
        *http.uri_mut() = tidy.unwrap_or_else(|_| http.uri().clone());
        let request = Self {
            verb: match http.method().is_safe() {
                true => Verb::Get,
                false => Verb::DryRun,
            },
            http,
            hurry: None,
        };
        Ok(request.accept("application/json"))
    }

    pub fn get(path: &str) -> ApiResult<Self> {
        Self::new(http::Request::get(path).body(Vec::new()))
    }

    pub fn accept(mut self, types: &'static str) -> Self {
        let types = HeaderValue::from_static(types);
        self.http.headers_mut().insert(ACCEPT, types);
        self
    }

    pub fn within(self, timeout: Duration) -> Self {
        let hurry = Some(timeout);
        Self { hurry, ..self }
    }

    /// Does not wait long for an extension.
    pub fn impatient(self) -> Self {
        match self.extension() {
            Some(_) => self.within(SHORT_WAIT),
            None => self,
        }
    }

    /// The API group, if another server or a webhook stands behind it and so it can fail alone.
    pub fn extension(&self) -> Option<&str> {
        let path = self.http.uri().path().trim_start_matches("/openapi/v3");
        let group = path.strip_prefix("/apis/")?.split('/').next()?;
        let is_built_in = !group.contains('.') || group.ends_with(".k8s.io");
        (!is_built_in || group.ends_with("metrics.k8s.io")).then_some(group)
    }
}
