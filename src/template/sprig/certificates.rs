//! Private keys and X.509 certificates.
//!
//! A stand-in for a key is an Ed25519 key, which follows from a seed and always signs alike.

use aws_lc_rs::encoding::{AsDer, EcPrivateKeyRfc5915Der, Pkcs8V1Der};
use aws_lc_rs::rsa::{self, KeySize};
use aws_lc_rs::signature::{ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair, Ed25519KeyPair};
use data_encoding::BASE64;
use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa,
    Issuer, KeyPair, KeyUsagePurpose, SanType,
};
use time::OffsetDateTime;

use super::encoding::decode_base64;
use crate::error::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::template::Param;
use crate::template::function::Param::{Int, Slice, Str};
use crate::template::function::{Effect, ok};
use crate::template::object::{self, Object};
use crate::template::{Args, Function, List, Value, budget};

const CERTIFICATE: Param = Param::Object(object::CERTIFICATE);

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    Function::new("genPrivateKey", &[Str], |a| ok(private_key(a)?)).effect(Effect::Generates),
    Function::new("buildCustomCert", &[Str, Str], custom),
    Function::new("genCA", &[Str, Int], authority).effect(Effect::Generates),
    Function::new("genCAWithKey", &[Str, Int, Str], authority).effect(Effect::Generates),
    Function::new("genSelfSignedCert", &[Str, Slice, Slice, Int], self_signed).effect(Effect::Generates),
    Function::new("genSelfSignedCertWithKey", &[Str, Slice, Slice, Int, Str], self_signed).effect(Effect::Generates),
    Function::new("genSignedCert", &[Str, Slice, Slice, Int, CERTIFICATE], signed).effect(Effect::Generates),
    Function::new("genSignedCertWithKey", &[Str, Slice, Slice, Int, CERTIFICATE, Str], signed).effect(Effect::Generates),
];

pub const FIELDS: &[Function] = &[
    Function::new("Cert", &[CERTIFICATE], |a| ok(cert_and_key(a, 0)?.0)),
    Function::new("Key", &[CERTIFICATE], |a| ok(cert_and_key(a, 0)?.1)),
];

fn cert_and_key<'a>(args: &'a Args, index: usize) -> Result<(&'a str, &'a str)> {
    match args.object(index) {
        Some(Object::Certificate { cert, key }) => Ok((cert, key)),
        _ => Err(Error::new("expected a certificate")),
    }
}

fn private_key(args: &Args) -> Result<String> {
    args.budget.spend_milliseconds(1)?;
    match args.str(0) {
        "" | "rsa" | "ecdsa" | "ed25519" | "dsa" if !args.run.has_real_chance() => {
            stand_in_key(args)
        }
        "" | "rsa" => {
            args.budget.spend_milliseconds(700)?;
            rsa_key(KeySize::Rsa4096)
        }
        "ecdsa" => {
            let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_ASN1_SIGNING)?;
            let der: EcPrivateKeyRfc5915Der = pair.private_key().as_der()?;
            Ok(pem("EC PRIVATE KEY", der.as_ref()))
        }
        "ed25519" => {
            let der: Pkcs8V1Der = Ed25519KeyPair::generate()?.as_der()?;
            Ok(pem("PRIVATE KEY", der.as_ref()))
        }
        "dsa" => Err(budget::unsupported("a DSA key").with_hint("use rsa, ecdsa or ed25519")),
        other => Ok(format!("Unknown type {other}")),
    }
}

fn stand_in_key(args: &Args) -> Result<String> {
    let mut seed = [0; 32];
    args.random().fill(&mut seed);
    let der: Pkcs8V1Der = Ed25519KeyPair::from_seed_unchecked(&seed)?.as_der()?;
    Ok(pem("PRIVATE KEY", der.as_ref()))
}

/// Go reads more kinds of keys and certificates than this does.
fn unreadable(what: &str) -> Error {
    Error::new(format!("error parsing {what}")).with_kind(ErrorKind::Unsupported)
}

fn key_pair(key: &str) -> Result<KeyPair> {
    KeyPair::from_pem(key).map_err(|_| unreadable("private key"))
}

fn rsa_key(size: KeySize) -> Result<String> {
    // Go writes PKCS #1. For keys of these sizes, PKCS #8 is that behind a header of fixed length.
    const PKCS8_HEADER: usize = 26;
    let der: Pkcs8V1Der = rsa::KeyPair::generate(size)?.as_der()?;
    let pkcs1 = der.as_ref().get(PKCS8_HEADER..).unwrap_or_default();
    Ok(pem("RSA PRIVATE KEY", pkcs1))
}

fn pem(label: &str, der: &[u8]) -> String {
    let lines: String = der
        .chunks(48)
        .map(|line| BASE64.encode(line) + "\n")
        .collect();
    format!("-----BEGIN {label}-----\n{lines}-----END {label}-----\n")
}

fn issuer(cert: &str, key: &str) -> Result<Issuer<'static, KeyPair>> {
    Issuer::from_ca_cert_pem(cert, key_pair(key)?).map_err(|_| unreadable("certificate"))
}

fn custom(args: &Args) -> Result<Value> {
    let decode =
        |index| -> Result<String> { Ok(String::from_utf8(decode_base64(args.str(index))?)?) };
    let cert = decode(0).context("unable to decode base64 certificate")?;
    let key = decode(1).context("unable to decode base64 private key")?;
    args.budget.spend_milliseconds(10)?;
    issuer(&cert, &key)?;
    ok(Object::Certificate { cert, key })
}

fn authority(args: &Args) -> Result<Value> {
    let mut params = base_params(args, args.int(1))?;
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.key_usages.push(KeyUsagePurpose::KeyCertSign);
    issue(args, &params, args.value(2), None)
}

fn self_signed(args: &Args) -> Result<Value> {
    issue(args, &leaf_params(args)?, args.value(4), None)
}

fn signed(args: &Args) -> Result<Value> {
    let (params, signer) = (leaf_params(args)?, cert_and_key(args, 4)?);
    issue(args, &params, args.value(5), Some(signer))
}

fn base_params(args: &Args, days: i64) -> Result<CertificateParams> {
    /// The start of 2025, so that a stand-in does not change with the clock.
    const STAND_IN_START: i64 = 1_735_689_600;
    let now = match args.run.has_real_chance() {
        true => OffsetDateTime::now_utc(),
        false => OffsetDateTime::from_unix_timestamp(STAND_IN_START)?,
    };
    let end = now.checked_add(time::Duration::seconds(days.saturating_mul(24 * 60 * 60)));
    let mut params = CertificateParams::default();
    params.not_before = now;
    params.not_after = end
        .filter(|end| end.year() > 0)
        .ok_or_else(|| Error::new("the number of days is out of range"))?;
    params.distinguished_name = DistinguishedName::new();
    params
        .distinguished_name
        .push(DnType::CommonName, args.str(0));
    params.serial_number = Some(args.random().u64(..).into());
    params.is_ca = IsCa::ExplicitNoCa;
    params.key_usages = vec![
        KeyUsagePurpose::KeyEncipherment,
        KeyUsagePurpose::DigitalSignature,
    ];
    params.extended_key_usages = vec![
        ExtendedKeyUsagePurpose::ServerAuth,
        ExtendedKeyUsagePurpose::ClientAuth,
    ];
    Ok(params)
}

/// From a common name, a list of addresses, a list of DNS names and a number of days.
fn leaf_params(args: &Args) -> Result<CertificateParams> {
    let mut params = base_params(args, args.int(3))?;
    for name in strings(args, 2)? {
        params
            .subject_alt_names
            .push(SanType::DnsName(name.try_into()?));
    }
    for address in strings(args, 1)? {
        let address = address.parse().context("error parsing ip")?;
        params.subject_alt_names.push(SanType::IpAddress(address));
    }
    Ok(params)
}

fn strings<'a>(args: &'a Args, index: usize) -> Result<Vec<&'a str>> {
    args.budget.spend(budget::weigh(args.value(index))?)?;
    let items = args
        .value(index)
        .as_list()
        .map(List::items)
        .unwrap_or_default();
    let strings: Option<_> = items.iter().map(Value::as_str).collect();
    strings.ok_or_else(|| Error::new("addresses and DNS names must be strings"))
}

/// Makes a key unless one is given, and signs with it unless there is another signer.
fn issue(
    args: &Args,
    params: &CertificateParams,
    key: &Value,
    signer: Option<(&str, &str)>,
) -> Result<Value> {
    let is_real = args.run.has_real_chance();
    args.budget
        .spend_milliseconds(if is_real { 100 } else { 5 })?;
    let key = match key.as_str() {
        Some(given) => given.to_owned(),
        None if is_real => rsa_key(KeySize::Rsa2048)?,
        None => stand_in_key(args)?,
    };
    let pair = key_pair(&key)?;
    // An ECDSA signature differs every time, whatever the seed.
    let signing_key = signer.map_or(key.as_str(), |(_, key)| key);
    if !is_real && is_ecdsa(&key_pair(signing_key)?) {
        return Err(budget::unsupported("signing with an ECDSA key"));
    }
    let certificate = match signer {
        Some((cert, signing_key)) => params.signed_by(&pair, &issuer(cert, signing_key)?)?,
        None => params.self_signed(&pair)?,
    };
    ok(Object::Certificate {
        cert: certificate.pem(),
        key,
    })
}

fn is_ecdsa(key: &KeyPair) -> bool {
    ![&rcgen::PKCS_ED25519, &rcgen::PKCS_RSA_SHA256].contains(&key.algorithm())
}
