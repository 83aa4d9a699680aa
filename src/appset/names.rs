//! Argo CD's ways of turning text into a name.

use crate::manifest::names::LONGEST_NAME;

pub const SLUG_LENGTH: usize = 50;

/// Each character that a DNS name cannot hold becomes one dash.
pub fn normalize(text: &str) -> String {
    let lowered = text.chars().flat_map(|c| c.to_lowercase().next());
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '.';
    let name: String = lowered
        .map(|c| if allowed(c) { c } else { '-' })
        .take(LONGEST_NAME)
        .collect();
    name.trim_matches(['-', '.']).to_owned()
}

/// Lower-case ASCII words joined by single dashes.
pub fn slug(text: &str) -> String {
    let spelled = text
        .replace(['"', '\'', '’'], "")
        .replace('&', "and")
        .replace('@', "at");
    // Argo CD's transliteration knows no characters beyond the basic plane, such as emoji.
    let spelled = spelled.replace(|c| c > '\u{ffff}', "");
    let ascii = deunicode::deunicode_with_tofu(&spelled, "").to_ascii_lowercase();
    let words = ascii.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join("-")
}

/// Cuts a slug back to the last whole word that fits, or in the first word if none does.
pub fn cut_at_word(slug: &str, length: usize) -> &str {
    match slug.get(..=length) {
        Some(too_long) => prefix(slug, too_long.rfind('-').unwrap_or(length)),
        None => slug,
    }
}

/// The first bytes of ASCII text, or all of it.
pub fn prefix(text: &str, length: usize) -> &str {
    text.get(..length).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_spells_out_symbols_and_other_scripts() {
        assert_eq!(
            slug("Feat/it's_R&D@Köln--ДА 🚀!"),
            "feat-its-randdatkoln-da"
        );
    }
}
