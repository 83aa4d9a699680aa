//! Reads numbers as Go's `strconv` does.

fn split_sign(text: &str) -> (&str, &str) {
    text.split_at(usize::from(text.starts_with(['+', '-'])))
}

fn split_radix(text: &str) -> Option<(u32, &str)> {
    let radix = match text.get(..2)? {
        "0x" | "0X" => 16,
        "0o" | "0O" => 8,
        "0b" | "0B" => 2,
        _ => return None,
    };
    Some((radix, &text[2..]))
}

/// Drops underscores, which may stand only between digits or after a prefix such as `0x`.
fn without_underscores(text: &str) -> Option<String> {
    let prefix = split_radix(split_sign(text).1);
    let radix = if matches!(prefix, Some((16, _))) {
        16
    } else {
        10
    };
    let is_digit = |c: char| c.is_digit(radix);
    let is_placed_well = |(index, _): (usize, &str)| {
        let after_prefix = prefix.is_some_and(|(_, digits)| index + digits.len() == text.len());
        (after_prefix || text[..index].ends_with(is_digit))
            && text[index + 1..].starts_with(is_digit)
    };
    let is_valid = text.match_indices('_').all(is_placed_well);
    is_valid.then(|| text.replace('_', ""))
}

/// An integer whose base is given by its prefix; a leading zero means octal.
pub fn parse_int(text: &str) -> Option<i64> {
    let text = without_underscores(text)?;
    let (sign, unsigned) = split_sign(&text);
    let plain_radix = if unsigned.starts_with('0') { 8 } else { 10 };
    let (radix, digits) = split_radix(unsigned).unwrap_or((plain_radix, unsigned));
    if digits.starts_with(['+', '-']) {
        return None;
    }
    i64::from_str_radix(&format!("{sign}{digits}"), radix).ok()
}

pub fn parse_float(text: &str) -> Option<f64> {
    let text = without_underscores(text)?;
    let (sign, unsigned) = split_sign(&text);
    let magnitude = match split_radix(unsigned) {
        Some((16, digits)) => parse_hexadecimal_float(digits)?,
        _ if unsigned.starts_with(['+', '-']) => return None,
        _ => unsigned.parse().ok()?,
    };
    let overflows = magnitude.is_infinite() && !unsigned.starts_with(['i', 'I']);
    (!overflows).then_some(if sign == "-" { -magnitude } else { magnitude })
}

fn parse_hexadecimal_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = exponent
        .parse::<i32>()
        .ok()?
        .checked_sub(4 * fraction.len() as i32)?;
    Some(digits as f64 * 2f64.powi(exponent))
}
