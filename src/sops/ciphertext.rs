//! One encrypted value, and what stands in for it.

use std::ops::Range;
use std::sync::LazyLock;

use data_encoding::HEXLOWER;
use regex::Regex;
use serde_json::Value;
use sha2::{Digest, Sha256};

pub const MARKER: &str = "ENC[AES256_GCM,";
/// With 15 digits after it, it is a valid name and valid base64, so it passes most checks.
const TEXT_PREFIX: &str = "sopsvalue";
/// With four digits after it, it fits in 32 bits.
const NUMBER_PREFIX: u32 = 73914;

/// Ciphertext, even if cut short, and stand-ins. Helm prints a large number with an exponent.
static ENCRYPTED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?-u)ENC\[AES256_GCM,[\w:,+/=]*\]?|(?i:sopsvalue[0-9a-f]{15})|\b7\.?3914\d{4}(?:e\+08)?\b";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Where a text holds ciphertext or a stand-in, neither of which is worth printing.
pub fn encrypted_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    ENCRYPTED.find_iter(text).map(|found| found.range())
}

/// A text that stands for whatever `source` encrypts or refers to.
pub fn stand_in_for(source: &str) -> String {
    let digest = HEXLOWER.encode(&Sha256::digest(source));
    format!("{TEXT_PREFIX}{}", &digest[..15])
}

/// `ENC[AES256_GCM,data:…,iv:…,tag:…,type:…]`
pub struct Ciphertext<'a> {
    whole: &'a str,
    pub type_name: &'a str,
    /// In bytes. The cipher does not hide it.
    pub length: usize,
}

impl<'a> Ciphertext<'a> {
    pub fn parse(whole: &'a str) -> Option<Self> {
        let fields = whole.strip_prefix(MARKER)?.strip_suffix(']')?;
        let field = |name| fields.split(',').find_map(|it| it.strip_prefix(name));
        Some(Self {
            whole,
            type_name: field("type:")?,
            length: field("data:")?.trim_end_matches('=').len() * 3 / 4,
        })
    }

    pub fn of(value: &'a Value) -> Option<Self> {
        Self::parse(value.as_str()?)
    }

    /// Differs exactly when the ciphertext does.
    pub fn text(&self) -> String {
        stand_in_for(self.whole)
    }

    /// Of the value's own type, so that templates can compute with it.
    pub fn stand_in(&self) -> Value {
        match self.type_name {
            "bool" => (self.length == "true".len()).into(),
            // A small number may be a count that a template loops up to. As a text it counts as 0.
            "int" | "float" if self.length > 2 => {
                let digest = Sha256::digest(self.whole);
                let tens = u32::from(u16::from_le_bytes([digest[0], digest[1]])) % 1000;
                // No zero at the end, which the form with an exponent would drop.
                (NUMBER_PREFIX * 10_000 + tens * 10 + u32::from(digest[2]) % 9 + 1).into()
            }
            _ => self.text().into(),
        }
    }
}
