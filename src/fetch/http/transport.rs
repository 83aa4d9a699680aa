//! A repository's connection settings.

use crate::net::Proxies;

/// How to connect. Empty means unset. Has no `Debug`, since it holds secrets.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Transport {
    /// PEM certificates to trust beside the system's.
    pub ca_bundle: String,
    /// A PEM client certificate followed by its key.
    pub client_identity: String,
    /// Accept any server certificate or SSH host key.
    pub insecure: bool,
    /// Replaces the proxies of the environment.
    pub proxy: String,
    pub no_proxy: String,
}

impl Transport {
    pub fn proxies(&self) -> Proxies {
        Proxies::or_from_env(&self.proxy, &self.no_proxy)
    }
}
