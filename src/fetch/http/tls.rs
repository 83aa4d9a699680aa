//! TLS settings that accept what Argo CD accepts.

use std::sync::{Arc, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_name;
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, SignatureScheme};

use super::transport::Transport;
use crate::error::{Context, Error, Result};

pub fn config(transport: &Transport) -> Result<ClientConfig> {
    let provider = Arc::new(crypto::aws_lc_rs::default_provider());
    let verifier = Verifier {
        insecure: transport.insecure,
        trusted: certificates(&transport.ca_bundle),
        platform: OnceLock::new(),
        provider: Arc::clone(&provider),
    };
    let builder = ClientConfig::builder_with_provider(Arc::clone(&provider))
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let identity = &transport.client_identity;
    if identity.is_empty() {
        return Ok(builder.with_no_client_auth());
    }
    let key = PrivateKeyDer::from_pem_slice(identity.as_bytes())
        .map_err(|_| Error::new("the TLS client key is not an unencrypted PEM key"))?;
    let key = provider.key_provider.load_private_key(key);
    let key = key.context("cannot use the TLS client key")?;
    // `with_client_auth_cert` refuses the version 1 certificates of a plain `openssl x509 -req`.
    let identity = SingleCertAndKey::from(CertifiedKey::new(certificates(identity), key));
    Ok(builder.with_client_cert_resolver(Arc::new(identity)))
}

fn certificates(pem: &str) -> Vec<CertificateDer<'static>> {
    CertificateDer::pem_slice_iter(pem.as_bytes())
        .flatten()
        .collect()
}

/// The platform's verifier, except that a server may present a trusted certificate itself.
///
/// Go allows that, and a self-signed certificate from `openssl req -x509` needs it: it is marked
/// as an authority, which rustls refuses in a server's own certificate.
#[derive(Debug)]
struct Verifier {
    insecure: bool,
    trusted: Vec<CertificateDer<'static>>,
    /// Loading the system's certificates is slow, and plain HTTP never needs them.
    platform: OnceLock<Result<rustls_platform_verifier::Verifier, rustls::Error>>,
    provider: Arc<CryptoProvider>,
}

impl Verifier {
    fn trusts_as_it_is(&self, certificate: &CertificateDer<'_>) -> bool {
        let named_by_user = || {
            let file = std::env::var_os("SSL_CERT_FILE")?;
            Some(certificates(&std::fs::read_to_string(file).ok()?))
        };
        self.trusted.contains(certificate)
            || named_by_user().is_some_and(|listed| listed.contains(certificate))
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if self.insecure {
            return Ok(ServerCertVerified::assertion());
        }
        let platform = self.platform.get_or_init(|| {
            let provider = Arc::clone(&self.provider);
            rustls_platform_verifier::Verifier::new_with_extra_roots(self.trusted.clone(), provider)
        });
        let platform = platform.as_ref().map_err(Clone::clone)?;
        match platform.verify_server_cert(certificate, intermediates, name, ocsp, now) {
            // The dates are checked first, and have errors of their own.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(_)))
                if self.trusts_as_it_is(certificate) =>
            {
                verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        if self.insecure {
            return Ok(HandshakeSignatureValid::assertion());
        }
        let algorithms = &self.provider.signature_verification_algorithms;
        crypto::verify_tls12_signature(message, certificate, signature, algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        if self.insecure {
            return Ok(HandshakeSignatureValid::assertion());
        }
        let algorithms = &self.provider.signature_verification_algorithms;
        crypto::verify_tls13_signature(message, certificate, signature, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider
            .signature_verification_algorithms
            .supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair};

    use super::*;

    /// As `openssl req -x509` makes it.
    fn self_signed(last_year: i32) -> CertificateDer<'static> {
        let mut params = CertificateParams::new(["charts.test".to_owned()]).unwrap();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.not_after = rcgen::date_time_ymd(last_year, 1, 1);
        params
            .self_signed(&KeyPair::generate().unwrap())
            .unwrap()
            .into()
    }

    fn accepts(trusted: &CertificateDer<'static>, shown: &CertificateDer, name: &str) -> bool {
        let verifier = Verifier {
            insecure: false,
            trusted: vec![trusted.clone()],
            platform: OnceLock::new(),
            provider: Arc::new(crypto::aws_lc_rs::default_provider()),
        };
        let name = ServerName::try_from(name).unwrap();
        verifier
            .verify_server_cert(shown, &[], &name, &[], UnixTime::now())
            .is_ok()
    }

    #[test]
    fn a_self_signed_authority_serves_only_if_trusted_current_and_named() {
        let (current, expired) = (self_signed(2100), self_signed(2001));
        assert!(accepts(&current, &current, "charts.test"));
        assert!(!accepts(&current, &current, "other.test"));
        assert!(!accepts(&current, &self_signed(2100), "charts.test"));
        assert!(!accepts(&expired, &expired, "charts.test"));
    }
}
