//! Argo CD's ways of turning text into a name, and Kubernetes' rules for names and labels.

const LONGEST_NAME: usize = 253;
const LONGEST_LABEL: usize = 63;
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

pub fn is_object_name(name: &str) -> bool {
    let is_part = |part: &str| is_word(part, "-") && !part.contains(|c: char| c.is_uppercase());
    name.len() <= LONGEST_NAME && name.split('.').all(is_part)
}

pub fn is_label_key(key: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && is_label_value(name);
    match key.split_once('/') {
        Some((domain, name)) => is_object_name(domain) && is_name(name),
        None => is_name(key),
    }
}

pub fn is_label_value(value: &str) -> bool {
    value.is_empty() || (value.len() <= LONGEST_LABEL && is_word(value, "-_."))
}

/// Letters and digits, with `inner` characters allowed between them.
fn is_word(text: &str, inner: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(is_plain)
        && text.ends_with(is_plain)
        && text.chars().all(|c| is_plain(c) || inner.contains(c))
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
