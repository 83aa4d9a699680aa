//! Why a request failed, in the terms that callers decide on.

use std::fmt;

use serde::Deserialize;

use crate::error::{Error, ErrorKind};

pub type ApiResult<T> = Result<T, ApiError>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ApiErrorKind {
    /// No complete answer: a dead address, a failed handshake or a dropped connection.
    Unreachable,
    TimedOut,
    /// The login failed, or the server did not accept it.
    Unauthorized,
    Forbidden,
    NotFound,
    /// A list's continue token is too old.
    Expired,
    /// The server refused the request's content, as validation and admission do.
    Rejected,
    /// The server is overloaded or broken, or its answer is not Kubernetes'.
    ServerFault,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ApiError {
    pub kind: ApiErrorKind,
    /// The server's own words. For a rejected object they may quote its values.
    pub message: String,
    /// The fields that a rejection names.
    pub causes: Vec<Cause>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Cause {
    pub field: String,
    pub reason: String,
    pub message: String,
}

/// The body of a Kubernetes error reply.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    message: String,
    details: Details,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    causes: Vec<Cause>,
}

impl ApiError {
    pub fn new(kind: ApiErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            causes: Vec::new(),
        }
    }

    pub(super) fn from_reply(code: http::StatusCode, body: &[u8]) -> Self {
        let kind = match code.as_u16() {
            401 => ApiErrorKind::Unauthorized,
            403 => ApiErrorKind::Forbidden,
            404 => ApiErrorKind::NotFound,
            410 => ApiErrorKind::Expired,
            408 | 429 => ApiErrorKind::ServerFault,
            400..500 => ApiErrorKind::Rejected,
            _ => ApiErrorKind::ServerFault,
        };
        // Anything but a Status is some proxy's page, which would only clutter the message.
        let status: Status = serde_json::from_slice(body).unwrap_or_default();
        let message = match kind {
            _ if status.message.is_empty() => format!("the API server answered {code}"),
            ApiErrorKind::Unauthorized | ApiErrorKind::ServerFault => {
                format!("the API server answered {code}: {}", status.message)
            }
            _ => status.message,
        };
        Self {
            kind,
            message,
            causes: status.details.causes,
        }
    }

    pub fn is_forbidden(&self) -> bool {
        self.kind == ApiErrorKind::Forbidden
    }

    pub fn is_not_found(&self) -> bool {
        self.kind == ApiErrorKind::NotFound
    }

    fn hint(&self) -> Option<&'static str> {
        match self.kind {
            ApiErrorKind::Unreachable => Some("check the network and --context"),
            ApiErrorKind::TimedOut => Some("check the network, or raise --request-timeout"),
            ApiErrorKind::Unauthorized => Some("log in to the cluster again"),
            ApiErrorKind::Forbidden => Some("ask for the rights that `doctor` lists as missing"),
            ApiErrorKind::Expired | ApiErrorKind::ServerFault => Some("try again"),
            ApiErrorKind::NotFound | ApiErrorKind::Rejected => None,
        }
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl From<ApiError> for Error {
    fn from(error: ApiError) -> Self {
        let kind = match error.kind {
            ApiErrorKind::Unreachable | ApiErrorKind::Expired | ApiErrorKind::ServerFault => {
                ErrorKind::Unreachable
            }
            ApiErrorKind::TimedOut => ErrorKind::TimedOut,
            ApiErrorKind::Unauthorized | ApiErrorKind::Forbidden => ErrorKind::Refused,
            ApiErrorKind::NotFound | ApiErrorKind::Rejected => ErrorKind::Invalid,
        };
        Self {
            kind,
            hint: error.hint().map(String::from),
            message: error.message,
        }
    }
}

#[cfg(test)]
mod tests {
    use http::StatusCode;

    use super::*;

    #[test]
    fn a_rejection_keeps_the_servers_words_and_fields() {
        let body = br#"{"kind": "Status", "message": "Deployment.apps \"web\" is invalid",
            "details": {"causes": [{"reason": "FieldValueInvalid", "field": "spec.selector"}]}}"#;
        let error = ApiError::from_reply(StatusCode::UNPROCESSABLE_ENTITY, body);
        assert_eq!(error.kind, ApiErrorKind::Rejected);
        assert_eq!(error.message, r#"Deployment.apps "web" is invalid"#);
        assert_eq!(error.causes[0].field, "spec.selector");
    }

    #[test]
    fn a_proxys_page_is_left_out() {
        let error = ApiError::from_reply(StatusCode::BAD_GATEWAY, b"<html>oops</html>");
        assert_eq!(error.kind, ApiErrorKind::ServerFault);
        assert_eq!(error.message, "the API server answered 502 Bad Gateway");
    }
}
