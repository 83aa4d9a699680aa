//! Writes floats as Go does.

/// Go's `%v` for a `float64`: `999999`, `1e+06`, `0.0001`, `1e-05`.
pub fn format_float(number: f64) -> String {
    match number {
        f64::INFINITY => "+Inf".to_owned(),
        f64::NEG_INFINITY => "-Inf".to_owned(),
        _ if number.is_nan() => "NaN".to_owned(),
        _ => general(number, None),
    }
}

/// The digits before the exponent, and the exponent. Without a precision, as few as are needed.
pub fn decompose(number: f64, precision: Option<usize>) -> (String, i32) {
    let text = match precision {
        Some(precision) => format!("{number:.precision$e}"),
        None => format!("{number:e}"),
    };
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (mantissa.to_owned(), exponent.parse().unwrap_or_default())
}

/// `%e`
pub fn scientific(number: f64, precision: usize) -> String {
    let (mantissa, exponent) = decompose(number, Some(precision));
    format!("{mantissa}e{exponent:+03}")
}

/// `%g`, where the precision counts significant digits.
pub fn general(number: f64, precision: Option<usize>) -> String {
    let digits = precision.map(|digits| digits.max(1));
    let (mantissa, exponent) = decompose(number, digits.map(|digits| digits - 1));
    if exponent < -4 || exponent >= digits.unwrap_or(6) as i32 {
        return format!("{}e{exponent:+03}", trim_fraction(&mantissa));
    }
    match digits {
        Some(digits) => {
            let places = (digits as i32 - 1 - exponent) as usize;
            trim_fraction(&format!("{number:.places$}")).to_owned()
        }
        None => number.to_string(),
    }
}

fn trim_fraction(text: &str) -> &str {
    if text.contains('.') {
        text.trim_end_matches('0').trim_end_matches('.')
    } else {
        text
    }
}

/// As `encoding/json` writes it, which keeps to plain digits for much longer than `%v`.
pub fn json(number: f64) -> String {
    if number == 0.0 || (1e-6..1e21).contains(&number.abs()) {
        return number.to_string();
    }
    let (mantissa, exponent) = decompose(number, None);
    format!("{mantissa}e{exponent:+}")
}
