//! Resource quantities, spelled as the API server stores them.

use serde_json::Value;

const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

/// The power of ten that the first decimal suffix stands for, and the finest that is kept.
const NANO: i32 = -9;

#[derive(Clone, Copy, PartialEq)]
enum Notation {
    Binary,
    Decimal,
    Exponent,
}

/// `digits` times ten to the `exponent`.
struct Quantity {
    negative: bool,
    digits: u128,
    exponent: i32,
    notation: Notation,
}

/// `500m` for `0.5`, `2Gi` for `2048Mi`; `None` for what is no quantity. The notation is kept, so
/// `1Ki` and `1024` stay apart.
pub fn canonical(value: &Value) -> Option<String> {
    Quantity::of(value)?.spell()
}

/// Whether the server reads it. It takes a sign or a suffix without digits as zero.
pub fn is_valid(value: &Value) -> bool {
    let with_digit = |text: &str| format!("0{}", text.trim().trim_start_matches(['+', '-']));
    Quantity::of(value).is_some()
        || (value.as_str())
            .is_some_and(|it| !it.is_empty() && Quantity::parse(&with_digit(it)).is_some())
}

pub fn approximate(value: &Value) -> Option<f64> {
    let quantity = Quantity::of(value)?;
    let magnitude = quantity.digits as f64 * 10f64.powi(quantity.exponent);
    Some(if quantity.negative {
        -magnitude
    } else {
        magnitude
    })
}

/// A size such as `10M` or `1.5Gi`, rounded up; `None` for what is none.
pub fn bytes(text: &str) -> Option<u64> {
    let quantity = Quantity::parse(text.trim()).filter(|it| !it.negative)?;
    let scale = 10u128.checked_pow(quantity.exponent.unsigned_abs())?;
    let bytes = match quantity.exponent < 0 {
        true => quantity.digits.div_ceil(scale),
        false => quantity.digits.checked_mul(scale)?,
    };
    bytes.try_into().ok()
}

impl Quantity {
    fn of(value: &Value) -> Option<Self> {
        match value {
            Value::String(text) => Self::parse(text.trim()),
            Value::Number(number) => match number.as_f64().filter(|_| number.is_f64()) {
                Some(float) => Self::parse(&float.to_string()),
                None => Self::parse(&number.to_string()),
            },
            _ => None,
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let suffix_start = unsigned.find(|c: char| !c.is_ascii_digit() && c != '.');
        let (number, suffix) = unsigned.split_at(suffix_start.unwrap_or(unsigned.len()));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let mut quantity = Self {
            negative: text.starts_with('-'),
            digits: format!("{whole}{fraction}").parse().ok()?,
            exponent: -i32::try_from(fraction.len()).ok()?,
            notation: Notation::Decimal,
        };
        let index_in = |suffixes: &[&str]| {
            (0..)
                .zip(suffixes)
                .find(|(_, s)| **s == suffix)
                .map(|(i, _)| i)
        };
        if let Some(index) = index_in(&DECIMAL_SUFFIXES) {
            quantity.exponent += NANO + 3 * index;
        } else if let Some(index) = index_in(&BINARY_SUFFIXES) {
            quantity.digits = quantity.digits.checked_mul(1 << (10 * index))?;
            quantity.notation = Notation::Binary;
        } else {
            let exponent: i16 = suffix.strip_prefix(['e', 'E'])?.parse().ok()?;
            quantity.exponent += i32::from(exponent);
            quantity.notation = Notation::Exponent;
        }
        Some(quantity)
    }

    fn spell(mut self) -> Option<String> {
        if self.digits == 0 {
            return Some("0".to_owned());
        }
        while self.exponent < NANO || self.digits.is_multiple_of(10) {
            self.digits = self.digits.div_ceil(10);
            self.exponent += 1;
        }
        let sign = if self.negative { "-" } else { "" };
        let magnitude = self.spell_binary().or_else(|| self.spell_decimal())?;
        Some(format!("{sign}{magnitude}"))
    }

    /// Only whole numbers from 1024 up keep a binary notation.
    fn spell_binary(&self) -> Option<String> {
        let scale = 10u128.checked_pow(self.exponent.try_into().ok()?)?;
        let whole = self.digits.checked_mul(scale)?;
        if self.notation != Notation::Binary || whole < 1024 {
            return None;
        }
        let index = (whole.trailing_zeros() as usize / 10).min(BINARY_SUFFIXES.len() - 1);
        Some(format!(
            "{}{}",
            whole >> (10 * index),
            BINARY_SUFFIXES[index]
        ))
    }

    fn spell_decimal(&self) -> Option<String> {
        let surplus = self.exponent.rem_euclid(3);
        let digits = self
            .digits
            .checked_mul(10u128.pow(surplus.unsigned_abs()))?;
        let exponent = self.exponent - surplus;
        if self.notation == Notation::Exponent && exponent != 0 {
            return Some(format!("{digits}e{exponent}"));
        }
        let suffix = DECIMAL_SUFFIXES.get(usize::try_from((exponent - NANO) / 3).ok()?)?;
        Some(format!("{digits}{suffix}"))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn quantities_are_spelled_as_the_server_stores_them() {
        let cases = [
            (json!(0.5), "500m"),
            (json!(2), "2"),
            (json!(1000), "1k"),
            (json!("0.10"), "100m"),
            (json!("1000m"), "1"),
            (json!("1.5"), "1500m"),
            (json!("-1.5k"), "-1500"),
            (json!("2048Mi"), "2Gi"),
            (json!("1.5Gi"), "1536Mi"),
            (json!("0.1Gi"), "107374182400m"),
            (json!("0.5Ki"), "512"),
            (json!("1024"), "1024"),
            (json!("1Ei"), "1Ei"),
            (json!("0Gi"), "0"),
            (json!("12e6"), "12e6"),
            (json!("1e4"), "10e3"),
            (json!("1E"), "1E"),
            (json!("0.1n"), "1n"),
        ];
        for (written, stored) in cases {
            assert_eq!(canonical(&written).as_deref(), Some(stored), "{written}");
        }
    }

    #[test]
    fn sizes_are_counted_in_bytes() {
        let sizes = ["10M", "1.5Ki", "1e3", "1500m", "-1", "1GB"].map(bytes);
        let expected = [
            Some(10_000_000),
            Some(1536),
            Some(1000),
            Some(2),
            None,
            None,
        ];
        assert_eq!(sizes, expected);
    }

    #[test]
    fn other_text_is_no_quantity() {
        for text in ["", "Gi", "1GB", "1.2.3", "1e99999999999", "٣"] {
            assert_eq!(canonical(&json!(text)), None, "{text}");
        }
    }
}
