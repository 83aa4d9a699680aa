//! What a value looks like: ordinary words, a random string, or a pointer to the real value.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex::Regex;

const LONGEST_WORD: usize = 15;
const SHORTEST_RANDOM_RUN: usize = 12;

/// Something else fills these in: a shell, the kubelet, a template, a plugin or the program.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u)
        \{\{ [[:ascii:]]* \}\} | ^\{[{%] \s | ^\{\{ [.$-]
        | \$\{ [A-Z_]+ \} | \$\( [A-Z_]+ \) | ^\$ [({] [\w./] | ^\$__ | ^%[({] | ^%s$ | ^@@ | ^`
        | ^\$ (?: [A-Z][A-Z_0-9]* | [a-z_]+ | \d | [a-z][\w-]* (?: [.:] [\w-]+ )+ ) $
        | ^< [\w\x20:/\#|.-]+ >$ | <path:
        | ^(?: ref\+\w+:// | op:// | vault: | bao: | env: | file: | arn: | os\.environ/ )
        | ^!(?: secret | env_var | include ) \s",
    )
});

pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// The lowercase words of a name in any of the usual styles, without digits.
pub fn words(name: &str) -> Vec<String> {
    let runs = name.split(|c: char| !c.is_ascii_alphabetic());
    runs.flat_map(humps).map(str::to_ascii_lowercase).collect()
}

/// Splits ASCII letters as in `my`, `TLS`, `Key`.
fn humps(letters: &str) -> impl Iterator<Item = &str> {
    let is_upper = |at: usize| letters.as_bytes().get(at).map(u8::is_ascii_uppercase);
    let ends = (1..=letters.len()).filter(move |&at| match is_upper(at) {
        Some(true) => is_upper(at - 1) == Some(false) || is_upper(at + 1) == Some(false),
        Some(false) => false,
        None => true,
    });
    ends.scan(0, |start, end| {
        Some(&letters[std::mem::replace(start, end)..end])
    })
}

/// Whether it is a value at all, rather than a switch, a path or a placeholder.
pub fn is_literal(value: &str) -> bool {
    const SWITCHES: [&str; 15] = [
        "", "true", "false", "yes", "no", "on", "off", "null", "nil", "none", "~", "enabled",
        "disabled", "{}", "[]",
    ];
    let is_path = (value.starts_with('/') || value.starts_with("./")) && is_ordinary(value);
    let is_switch = SWITCHES.iter().any(|it| it.eq_ignore_ascii_case(value));
    // Argo CD's own settings name a key of a Secret so, as in `$slack-token`.
    let is_key = |key: &str| is_ordinary(key) && words(key).len() > 1;
    !is_switch
        && !is_path
        && !value.strip_prefix('$').is_some_and(is_key)
        && !PLACEHOLDER.is_match(value)
}

/// The credential in the value of an `Authorization` header.
pub fn without_scheme(value: &str) -> &str {
    let schemes = ["Bearer ", "bearer ", "Basic ", "Token ", "token "];
    let credential = schemes.iter().find_map(|scheme| value.strip_prefix(scheme));
    credential.unwrap_or(value)
}

/// Whether it reads as names and settings do: `db-credentials`, `API_KEY`, `tokenReview`, `15m`.
pub fn is_ordinary(value: &str) -> bool {
    let pieces: Vec<&str> = value.split(|c| "-_./:, ".contains(c)).collect();
    let is_shouted = |piece: &&str| piece.len() > 3 && !piece.contains(char::is_lowercase);
    let mixes_styles = value.contains(char::is_lowercase)
        && pieces
            .iter()
            .any(|piece| is_shouted(piece) && piece.contains(char::is_uppercase));
    let is_compound = pieces.len() > 1;
    !mixes_styles && pieces.iter().all(|piece| is_word(piece, is_compound))
}

fn is_word(piece: &str, may_be_numbered: bool) -> bool {
    if !piece.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return false;
    }
    let unit = piece.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_amount = (1..=5).contains(&(piece.len() - unit.len())) && unit.len() <= 2;
    let letters = piece.trim_end_matches(|c: char| c.is_ascii_digit());
    let digits = piece.len() - letters.len();
    let has_few_digits = digits == 0 || may_be_numbered && digits <= 2;
    let is_spoken = || {
        !letters.contains(|c: char| c.is_ascii_digit())
            && humps(letters).all(|hump| (2..=LONGEST_WORD).contains(&hump.len()))
    };
    piece.len() <= 3 || is_amount || has_few_digits && is_spoken()
}

/// Whether some part of it was made by a machine, as a token or a line of a key is.
pub fn is_random(value: &str) -> bool {
    let runs = value.split(|c: char| !c.is_ascii_alphanumeric());
    runs.filter(|run| run.len() >= SHORTEST_RANDOM_RUN)
        .any(|run| {
            let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
            let parts = run.as_bytes().chunk_by(|a, b| class(a) == class(b));
            parts.count() >= 4 && !is_word(run, true)
        })
}

/// The text that a value spells in base64, if it does.
pub fn decoded(value: &str) -> Option<String> {
    let bytes = STANDARD.decode(value.replace(['\r', '\n'], "")).ok()?;
    let is_binary = |c: char| c.is_control() && !c.is_whitespace();
    String::from_utf8(bytes)
        .ok()
        .filter(|text| !text.is_empty() && !text.contains(is_binary))
}
