//! Checksums, password hashes and AES.

use aws_lc_rs::cipher::{
    AES_256, DecryptingKey, DecryptionContext, EncryptionContext, PaddedBlockEncryptingKey,
    UnboundCipherKey,
};
use aws_lc_rs::{digest, hmac};
use data_encoding::{BASE64, HEXLOWER};

use super::encoding::decode_base64;
use crate::error::{Error, Result};
use crate::template::function::Param::{Str, Uint32};
use crate::template::function::{Effect, ok};
use crate::template::{Args, Content, Function, Value};

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    Function::new("sha1sum", &[Str], |a| checksum(a, &digest::SHA1_FOR_LEGACY_USE_ONLY)).handles(Content::Bytes),
    Function::new("sha256sum", &[Str], |a| checksum(a, &digest::SHA256)).handles(Content::Bytes),
    Function::new("sha512sum", &[Str], |a| checksum(a, &digest::SHA512)).handles(Content::Bytes),
    Function::new("adler32sum", &[Str], |a| ok(adler2::adler32_slice(a.bytes(0)).to_string())).handles(Content::Bytes),
    Function::new("bcrypt", &[Str], |a| ok(bcrypt(a, a.str(0))?)).effect(Effect::Generates),
    Function::new("htpasswd", &[Str, Str], htpasswd).effect(Effect::Generates),
    Function::new("derivePassword", &[Uint32, Str, Str, Str, Str], derive_password),
    Function::new("encryptAES", &[Str, Str], encrypt).effect(Effect::Generates),
    Function::new("decryptAES", &[Str, Str], decrypt),
];

fn checksum(args: &Args, algorithm: &'static digest::Algorithm) -> Result<Value> {
    ok(HEXLOWER.encode(digest::digest(algorithm, args.bytes(0)).as_ref()))
}

fn bcrypt(args: &Args, password: &str) -> Result<String> {
    const COST: u32 = 10;
    if password.len() > 72 {
        let cause = "bcrypt: password length exceeds 72 bytes";
        return Ok(format!("failed to encrypt string with bcrypt: {cause}"));
    }
    args.budget.spend_milliseconds(70)?;
    let hash = bcrypt::hash_with_salt(password, COST, args.random().u128(..).to_le_bytes())?;
    Ok(hash.format_for_version(bcrypt::Version::TwoA))
}

fn htpasswd(args: &Args) -> Result<Value> {
    match args.str(0) {
        user if user.contains(':') => ok(format!("invalid username: {user}")),
        user => ok(format!("{user}:{}", bcrypt(args, args.str(1))?)),
    }
}

/// The shapes of each type of password in the Master Password algorithm.
fn password_shapes(password_type: &str) -> Option<&'static str> {
    Some(match password_type {
        "maximum" => "anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno",
        "long" => {
            "CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno CvccnoCvcvCvcv CvccCvcvnoCvcv \
             CvccCvcvCvcvno CvcvnoCvccCvcv CvcvCvccnoCvcv CvcvCvccCvcvno CvcvnoCvcvCvcc \
             CvcvCvcvnoCvcc CvcvCvcvCvccno CvccnoCvccCvcv CvccCvccnoCvcv CvccCvccCvcvno \
             CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno CvccnoCvcvCvcc CvccCvcvnoCvcc \
             CvccCvcvCvccno"
        }
        "medium" => "CvcnoCvc CvcCvcno",
        "short" => "Cvcn",
        "basic" => "aaanaaan aannaaan aaannaaa",
        "pin" => "nnnn",
        _ => return None,
    })
}

fn password_alphabet(class: char) -> &'static [u8] {
    match class {
        'C' => b"BCDFGHJKLMNPQRSTVWXYZ",
        'c' => b"bcdfghjklmnpqrstvwxyz",
        'v' => b"aeiou",
        'a' => b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz",
        'n' => b"0123456789",
        'o' => b"@&%?,=[]_:-+*$#!'^~;()/.",
        _ => b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()",
    }
}

fn derive_password(args: &Args) -> Result<Value> {
    let (counter, password_type) = (args.int(0) as u32, args.str(1));
    let (password, user, site) = (args.str(2), args.str(3), args.str(4));
    let Some(shapes) = password_shapes(password_type) else {
        return ok(format!("cannot find password template {password_type}"));
    };
    let scoped = |name: &str| {
        let length = (name.len() as u32).to_be_bytes();
        [
            b"com.lyndir.masterpassword".as_slice(),
            &length,
            name.as_bytes(),
        ]
        .concat()
    };
    args.budget.spend_milliseconds(200)?;
    let mut key = [0; 64];
    scrypt::scrypt(
        password.as_bytes(),
        &scoped(user),
        &scrypt::Params::new(15, 8, 2)?,
        &mut key,
    )?;
    let message = [scoped(site), counter.to_be_bytes().to_vec()].concat();
    let seed = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), &message);
    let mut choices = seed.as_ref().iter().map(|&byte| usize::from(byte));
    let shapes: Vec<&str> = shapes.split(' ').collect();
    let shape = shapes[choices.next().unwrap_or_default() % shapes.len()];
    let alphabets = shape.chars().map(password_alphabet).zip(choices);
    let letters = alphabets.map(|(alphabet, choice)| char::from(alphabet[choice % alphabet.len()]));
    ok(letters.collect::<String>())
}

/// The password itself, cut or padded with zeros to 32 bytes.
fn aes_key(password: &str) -> Result<UnboundCipherKey> {
    let mut key = password.as_bytes().to_vec();
    key.resize(32, 0);
    Ok(UnboundCipherKey::new(&AES_256, &key)?)
}

fn encrypt(args: &Args) -> Result<Value> {
    let mut data = args.str(1).as_bytes().to_vec();
    if data.is_empty() {
        return ok("");
    }
    let vector = args.random().u128(..).to_le_bytes();
    let key = PaddedBlockEncryptingKey::cbc_pkcs7(aes_key(args.str(0))?)?;
    key.less_safe_encrypt(&mut data, EncryptionContext::Iv128(vector.into()))?;
    ok(BASE64.encode(&[&vector, data.as_slice()].concat()))
}

fn decrypt(args: &Args) -> Result<Value> {
    if args.str(1).is_empty() {
        return ok("");
    }
    let undecryptable = || Error::new("cannot decrypt the text with this password");
    let mut message = decode_base64(args.str(1))?;
    let (vector, data) = message
        .split_first_chunk_mut::<16>()
        .ok_or_else(undecryptable)?;
    let context = DecryptionContext::Iv128((*vector).into());
    let key = DecryptingKey::cbc(aes_key(args.str(0))?)?;
    let padded = key.decrypt(data, context).map_err(|_| undecryptable())?;
    let length = padded
        .last()
        .and_then(|&padding| padded.len().checked_sub(padding.into()));
    Ok(Value::from_bytes(
        &padded[..length.ok_or_else(undecryptable)?],
    ))
}
