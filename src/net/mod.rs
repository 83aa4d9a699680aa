//! What every client of a server shares: proxies, TLS, retries and a bound on replies.

mod body;
mod proxy;
mod retry;
mod tls;

pub use body::BoundedBody;
pub use proxy::{Proxies, parse_proxy};
pub use retry::{Fault, Retry, retry_after, with_retries};
pub use tls::{Tls, certificates};

pub const USER_AGENT: &str = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));
