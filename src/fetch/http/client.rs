//! Building a client from a repository's connection settings.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use reqwest::blocking::Client;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Proxy, redirect};
use url::{Host, Url};

use super::transport::Transport;
use crate::error::{Context, Error, Result};
use crate::fetch::failure;
use crate::net::{Tls, USER_AGENT, certificates};
use crate::process;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// The longest wait for a reply to begin, or to go on.
const STALL_TIMEOUT: Duration = Duration::from_secs(30);
const METADATA_REFUSAL: &str = "link-local and cloud metadata addresses are never fetched";

pub(super) fn build(transport: &Transport, proxy: Option<&Url>) -> Result<Client> {
    let tls = Tls {
        authorities: certificates(transport.ca_bundle.as_bytes()),
        trusts_system: true,
        insecure: transport.insecure,
    };
    let mut builder = Client::builder()
        .no_proxy()
        .user_agent(USER_AGENT)
        .redirect(redirect::Policy::none())
        // Some servers label a chart as gzip-encoded; its bytes must stay as they were packed.
        .no_gzip()
        .connect_timeout(CONNECT_TIMEOUT)
        .timeout(STALL_TIMEOUT.min(process::exec_timeout()))
        .dns_resolver(Arc::new(GuardedResolver))
        .tls_backend_preconfigured(tls.client_config(transport.client_identity.as_bytes())?);
    if let Some(proxy) = proxy {
        let proxy = Proxy::all(proxy.clone()).map_err(reqwest::Error::without_url)?;
        builder = builder.proxy(proxy);
    }
    builder.build().context("cannot set up an HTTP client")
}

/// A CI machine's own keys are served there, and a fetched value file ends up in the report.
pub(super) fn is_metadata_address(address: IpAddr) -> bool {
    const ALIBABA: Ipv4Addr = Ipv4Addr::new(100, 100, 100, 200);
    const AWS: Ipv6Addr = Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254);
    match address.to_canonical() {
        IpAddr::V4(address) => address.is_link_local() || address == ALIBABA,
        IpAddr::V6(address) => address.is_unicast_link_local() || address == AWS,
    }
}

/// Checks a literal address. Names are checked as they are resolved.
pub fn check_address(url: &Url) -> Result<()> {
    let address = match url.host() {
        Some(Host::Ipv4(address)) => IpAddr::V4(address),
        Some(Host::Ipv6(address)) => IpAddr::V6(address),
        _ => return Ok(()),
    };
    if is_metadata_address(address) {
        let error = Error::new(format!("{address}: {METADATA_REFUSAL}"));
        return Err(failure::here(error));
    }
    Ok(())
}

struct GuardedResolver;

impl Resolve for GuardedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let allowed: Vec<SocketAddr> = tokio::net::lookup_host((name.as_str(), 0))
                .await?
                .filter(|address| !is_metadata_address(address.ip()))
                .collect();
            if allowed.is_empty() {
                return Err(METADATA_REFUSAL.into());
            }
            Ok(Box::new(allowed.into_iter()) as Addrs)
        })
    }
}
