//! Failures that a credential or a repository's settings might mend.
//!
//! The code that meets one does not know which credential was chosen, or why. It marks the error
//! with a kind and a hint, and [`Access::explain`](super::credentials::Access::explain) adds that.

use crate::error::{Error, ErrorKind};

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

pub fn is_refusal(error: &Error) -> bool {
    error.hint.as_deref() == Some(REFUSED)
}

/// Whether no trusted connection came about, which a Secret's proxy or TLS settings can cause.
pub fn is_connection_fault(error: &Error) -> bool {
    matches!(
        error.hint.as_deref(),
        Some(UNTRUSTED_CERTIFICATE | UNTRUSTED_HOST_KEY | UNREACHABLE)
    )
}
