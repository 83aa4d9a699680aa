//! The kinds of failure, and the next step for each.
//!
//! The code that meets one does not know which credential was chosen, or why.
//! [`Access::explain`](super::credentials::Access::explain) adds that, by the error's kind.

use crate::error::{Error, ErrorKind, Result};

const REFUSED: &str = "check the address, and that the credential may read it";
const UNTRUSTED_CERTIFICATE: &str = "add the server's certificate authority to the ConfigMap \
     argocd-tls-certs-cm, or name a file that holds it in SSL_CERT_FILE";
const UNTRUSTED_HOST_KEY: &str = "add the server's key to the ConfigMap \
     argocd-ssh-known-hosts-cm, or to ~/.ssh/known_hosts under --repo-creds local";
const UNREACHABLE: &str = "check that this machine can reach the server, then try again";

/// The server said no. Servers hide private content behind "not found", so that counts too.
pub fn refused(error: Error) -> Error {
    error.with_kind(ErrorKind::Refused).with_hint(REFUSED)
}

pub fn untrusted_certificate(error: Error) -> Error {
    unreachable(error).with_hint(UNTRUSTED_CERTIFICATE)
}

pub fn untrusted_host_key(error: Error) -> Error {
    unreachable(error).with_hint(UNTRUSTED_HOST_KEY)
}

pub fn unreachable(error: Error) -> Error {
    error
        .with_kind(ErrorKind::Unreachable)
        .with_hint(UNREACHABLE)
}

pub fn timed_out(error: Error) -> Error {
    unreachable(error).with_kind(ErrorKind::TimedOut)
}

/// The answer is not what the protocol calls for. A proxy or a login page may have given it.
pub fn unusable(message: impl Into<String>) -> Error {
    Error::new(message).with_kind(ErrorKind::Unreachable)
}

/// A repository that we can read has no such chart, version or revision.
pub fn missing(message: impl Into<String>) -> Error {
    Error::new(message).with_kind(ErrorKind::NotFound)
}

pub fn past_limit(error: impl Into<Error>) -> Error {
    error.into().with_kind(ErrorKind::Limit)
}

/// This machine cannot or may not do it, which says nothing about Argo CD.
pub fn here(error: impl Into<Error>) -> Error {
    error.into().or_kind(ErrorKind::Unavailable)
}

pub fn is_refusal(error: &Error) -> bool {
    error.kind == ErrorKind::Refused
}

/// Whether no usable answer came, which a Secret's proxy or TLS settings can cause.
pub fn is_connection_fault(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::Unreachable | ErrorKind::TimedOut)
}

/// Tries each way until one succeeds, or shows that what is asked for is wrong.
pub fn first_success<W: Copy, T>(ways: &[W], attempt: impl Fn(W) -> Result<T>) -> Result<T> {
    let mut failure: Option<Error> = None;
    for &way in ways {
        match (attempt(way), &mut failure) {
            (Err(error), None) if error.is_unavailable() => failure = Some(error),
            (Err(error), Some(first)) if error.is_unavailable() => {
                first.message = format!("{first}; then: {error}");
            }
            (outcome, _) => return outcome,
        }
    }
    Err(failure.unwrap_or_else(|| here(Error::new("--repo-creds names no source"))))
}
