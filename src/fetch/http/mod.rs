//! HTTP with retries, a bound on requests per host, and redirects that carry no secret away.

mod client;
mod hosts;
mod message;
mod rate_limit;
mod sender;
#[cfg(test)]
mod tests;
mod transport;

pub use client::check_address;
pub use message::{Reply, Request, describe, is_same_server, parse_url};
pub use sender::Http;
pub use transport::Transport;
