//! Lets kube present the client certificates that kubectl does.
//!
//! `openssl x509 -req` issues version 1 certificates, which API servers accept. rustls cannot parse
//! them, and tries to only in order to compare the certificate with its key. It skips that for a
//! key that does not tell its public half, and the server checks the pair in any case.

use std::sync::Arc;

use rustls::crypto::{CryptoProvider, KeyProvider, aws_lc_rs};
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::{Signer, SigningKey};
use rustls::{SignatureAlgorithm, SignatureScheme};

/// kube takes no TLS settings but the process's own, and only the first call sets those.
pub fn accept_any_client_certificate() {
    let provider = CryptoProvider {
        key_provider: &OpaqueKeys,
        ..aws_lc_rs::default_provider()
    };
    provider.install_default().ok();
}

#[derive(Debug)]
struct OpaqueKeys;

impl KeyProvider for OpaqueKeys {
    fn load_private_key(
        &self,
        key: PrivateKeyDer<'static>,
    ) -> Result<Arc<dyn SigningKey>, rustls::Error> {
        Ok(Arc::new(OpaqueKey(aws_lc_rs::sign::any_supported_type(
            &key,
        )?)))
    }
}

#[derive(Debug)]
struct OpaqueKey(Arc<dyn SigningKey>);

impl SigningKey for OpaqueKey {
    fn choose_scheme(&self, offered: &[SignatureScheme]) -> Option<Box<dyn Signer>> {
        self.0.choose_scheme(offered)
    }

    fn algorithm(&self) -> SignatureAlgorithm {
        self.0.algorithm()
    }
}
