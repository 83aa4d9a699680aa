//! TLS settings that accept what Go accepts.

use std::sync::{Arc, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
};

use crate::error::{Context, Error, Result};

/// Which servers to trust.
#[derive(Debug)]
pub struct Tls {
    pub authorities: Vec<CertificateDer<'static>>,
    /// Whether the system's authorities count too.
    pub trusts_system: bool,
    /// Accept any certificate.
    pub insecure: bool,
}

impl Tls {
    /// `identity` is a PEM certificate with its key, or empty.
    pub fn client_config(self, identity: &[u8]) -> Result<ClientConfig> {
        let provider = Arc::new(crypto::aws_lc_rs::default_provider());
        let verifier = Verifier {
            tls: self,
            usual: OnceLock::new(),
            provider: Arc::clone(&provider),
        };
        let builder = ClientConfig::builder_with_provider(Arc::clone(&provider))
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        if identity.is_empty() {
            return Ok(builder.with_no_client_auth());
        }
        let key = PrivateKeyDer::from_pem_slice(identity)
            .map_err(|_| Error::new("the TLS client key is not an unencrypted PEM key"))?;
        let key = provider.key_provider.load_private_key(key);
        let key = key.context("cannot use the TLS client key")?;
        // `with_client_auth_cert` refuses the version 1 certificates of a plain `openssl x509 -req`.
        let identity = SingleCertAndKey::from(CertifiedKey::new(certificates(identity), key));
        Ok(builder.with_client_cert_resolver(Arc::new(identity)))
    }
}

pub fn certificates(pem: &[u8]) -> Vec<CertificateDer<'static>> {
    CertificateDer::pem_slice_iter(pem).flatten().collect()
}

/// The usual verifier, except that a server may present a trusted certificate itself.
///
/// Go allows that, and a self-signed certificate from `openssl req -x509` needs it: it is marked
/// as an authority, which rustls refuses in a server's own certificate.
#[derive(Debug)]
struct Verifier {
    tls: Tls,
    /// Loading the system's certificates is slow, and plain HTTP never needs them.
    usual: OnceLock<Result<Arc<dyn ServerCertVerifier>, rustls::Error>>,
    provider: Arc<CryptoProvider>,
}

impl Verifier {
    fn usual(&self) -> Result<Arc<dyn ServerCertVerifier>, rustls::Error> {
        let (authorities, provider) = (self.tls.authorities.clone(), Arc::clone(&self.provider));
        if self.tls.trusts_system {
            let verifier =
                rustls_platform_verifier::Verifier::new_with_extra_roots(authorities, provider)?;
            return Ok(Arc::new(verifier));
        }
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(authorities);
        match WebPkiServerVerifier::builder_with_provider(roots.into(), provider).build() {
            Ok(verifier) => Ok(verifier),
            Err(_) => Err(CertificateError::UnknownIssuer.into()),
        }
    }

    fn trusts_as_it_is(&self, certificate: &CertificateDer<'_>) -> bool {
        let named_by_user = || {
            let file = std::env::var_os("SSL_CERT_FILE").filter(|_| self.tls.trusts_system)?;
            Some(certificates(&std::fs::read(file).ok()?))
        };
        self.tls.authorities.contains(certificate)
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
        if self.tls.insecure {
            return Ok(ServerCertVerified::assertion());
        }
        let usual = self.usual.get_or_init(|| self.usual());
        let usual = usual.as_ref().map_err(Clone::clone)?;
        match usual.verify_server_cert(certificate, intermediates, name, ocsp, now) {
            // The dates are checked first, and have errors of their own.
            Err(rustls::Error::InvalidCertificate(
                CertificateError::Other(_) | CertificateError::UnknownIssuer,
            )) if self.trusts_as_it_is(certificate) => {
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
        if self.tls.insecure {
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
        if self.tls.insecure {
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
            tls: Tls {
                authorities: vec![trusted.clone()],
                trusts_system: false,
                insecure: false,
            },
            usual: OnceLock::new(),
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
