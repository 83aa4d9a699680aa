//! Why a request failed, in the terms that callers decide on.

use std::fmt;

use kube::core::response::{Status, StatusCause};
use serde_json::Value;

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
    /// The reply passes our limit.
    TooLarge,
}

/// What was asked, which decides how an answer that is no `Status` is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    Get,
    List,
    DryRun,
}

/// The API server's own answer for a group that it does not serve.
const NO_SUCH_GROUP: &[u8] = b"404 page not found";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ApiError {
    pub kind: ApiErrorKind,
    /// The server's own words. For a rejected object they may quote its values.
    pub message: String,
    /// The fields that a rejection names.
    pub causes: Vec<StatusCause>,
}

impl ApiError {
    pub fn new(kind: ApiErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            causes: Vec::new(),
        }
    }

    /// A page that is no Kubernetes `Status` is some gateway's, and says nothing about an object.
    pub(super) fn from_reply(code: http::StatusCode, body: &[u8], verb: Verb) -> Self {
        let status = serde_json::from_slice::<Value>(body).ok();
        let status = status.filter(|body| body["kind"] == "Status");
        let status = status.and_then(|body| serde_json::from_value::<Status>(body).ok());
        let kind = match code.as_u16() {
            401 => ApiErrorKind::Unauthorized,
            403 if status.is_some() || verb != Verb::DryRun => ApiErrorKind::Forbidden,
            404 if verb == Verb::List && body.trim_ascii() == NO_SUCH_GROUP => {
                ApiErrorKind::NotFound
            }
            _ if status.is_none() => ApiErrorKind::ServerFault,
            404 => ApiErrorKind::NotFound,
            410 => ApiErrorKind::Expired,
            408 | 429 => ApiErrorKind::ServerFault,
            400..500 => ApiErrorKind::Rejected,
            _ => ApiErrorKind::ServerFault,
        };
        let status = status.unwrap_or_default();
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
            causes: status.details.map(|it| it.causes).unwrap_or_default(),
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
            ApiErrorKind::NotFound | ApiErrorKind::Rejected | ApiErrorKind::TooLarge => None,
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
            ApiErrorKind::TooLarge => ErrorKind::Limit,
            ApiErrorKind::Unauthorized | ApiErrorKind::Forbidden => ErrorKind::Refused,
            ApiErrorKind::NotFound => ErrorKind::NotFound,
            ApiErrorKind::Rejected => ErrorKind::Invalid,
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
        let error = ApiError::from_reply(StatusCode::UNPROCESSABLE_ENTITY, body, Verb::DryRun);
        assert_eq!(error.kind, ApiErrorKind::Rejected);
        assert_eq!(error.message, r#"Deployment.apps "web" is invalid"#);
        assert_eq!(error.causes[0].field, "spec.selector");
    }

    #[test]
    fn a_gateways_page_says_nothing_about_an_object() {
        for (code, body, verb) in [
            (502, "<html>oops</html>", Verb::Get),
            (404, "<html>oops</html>", Verb::List),
            (404, r#"{"message": "no Route matched"}"#, Verb::Get),
            (404, "404 page not found\n", Verb::Get),
            (403, "<html>blocked</html>", Verb::DryRun),
            (413, "<html>too large</html>", Verb::DryRun),
        ] {
            let code = StatusCode::from_u16(code).unwrap();
            let error = ApiError::from_reply(code, body.as_bytes(), verb);
            assert_eq!(error.kind, ApiErrorKind::ServerFault, "{code}");
            assert_eq!(error.message, format!("the API server answered {code}"));
        }
    }
}
