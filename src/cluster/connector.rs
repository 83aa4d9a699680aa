//! Builds kube's client over a connection that accepts what kubectl accepts.
//!
//! kube's own connector refuses a server whose certificate is its own authority and a version 1
//! client certificate, and does not log in to a SOCKS proxy.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use http::Uri;
use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connection, HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::client::{Body, ConfigExt};
use percent_encoding::percent_decode_str;
use secrecy::ExposeSecret;
use tower::{BoxError, Service, ServiceBuilder};
use tower_http::decompression::DecompressionLayer;
use url::Url;

use crate::error::{Context, Error, Result};
use crate::net::Tls;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub fn client(config: &kube::Config) -> Result<kube::Client> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
    let Some(proxy) = config.proxy_url.clone() else {
        return client_over(tcp, config);
    };
    let url = Url::parse(&proxy.to_string())?;
    let decoded = |text| percent_decode_str(text).decode_utf8().map(String::from);
    let user = decoded(url.username())?;
    let password = decoded(url.password().unwrap_or_default())?;
    if url.scheme() == "socks5h" {
        let mut socks = SocksV5::new(proxy, tcp);
        if !user.is_empty() {
            socks = socks.with_auth(user, password);
        }
        return client_over(socks, config);
    }
    let mut tunnel = Tunnel::new(proxy, with_tls(tcp, config, None)?);
    if !user.is_empty() {
        let login = BASE64.encode(format!("{user}:{password}"));
        tunnel = tunnel.with_auth(format!("Basic {login}").parse()?);
    }
    client_over(tunnel, config)
}

fn client_over<C>(connector: C, config: &kube::Config) -> Result<kube::Client>
where
    C: Service<Uri> + Clone + Send + Sync + 'static,
    C::Response: Connection + hyper::rt::Read + hyper::rt::Write + Send + Unpin,
    C::Future: Send,
    C::Error: Into<BoxError>,
{
    let connector = with_tls(connector, config, config.tls_server_name.clone())?;
    let connections = hyper_util::client::legacy::Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .build::<_, Body>(connector);
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .layer(DecompressionLayer::new().gzip(!config.disable_compression))
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(connections);
    Ok(kube::Client::new(service, &config.default_namespace))
}

fn with_tls<C>(
    connector: C,
    config: &kube::Config,
    server_name: Option<String>,
) -> Result<HttpsConnector<C>> {
    let authorities = config.root_cert.iter().flatten();
    let tls = Tls {
        authorities: authorities.map(|der| der.clone().into()).collect(),
        trusts_system: config.root_cert.is_none(),
        insecure: config.accept_invalid_certs,
    };
    let tls = tls.client_config(&client_identity(&config.auth_info)?)?;
    let mut builder = HttpsConnectorBuilder::new()
        .with_tls_config(tls)
        .https_or_http();
    if let Some(name) = server_name {
        let name = name.try_into().context("tls-server-name")?;
        builder = builder.with_server_name_resolver(FixedServerNameResolver::new(name));
    }
    Ok(builder.enable_http1().wrap_connector(connector))
}

/// The certificate and its key as PEM, or nothing.
fn client_identity(user: &kube::config::AuthInfo) -> Result<Vec<u8>> {
    let load = |data: Option<&str>, file: &Option<String>| match (data, file) {
        (Some(data), _) => (BASE64.decode(data))
            .map_err(|_| Error::new("the client certificate or its key is not base64")),
        (None, Some(file)) => std::fs::read(file).context(file),
        (None, None) => Ok(Vec::new()),
    };
    let certificate = load(
        user.client_certificate_data.as_deref(),
        &user.client_certificate,
    )?;
    if certificate.is_empty() {
        return Ok(certificate);
    }
    let key = user.client_key_data.as_ref().map(|key| key.expose_secret());
    Ok([certificate, load(key, &user.client_key)?].join(&b'\n'))
}
