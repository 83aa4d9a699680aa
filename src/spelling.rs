//! Suggestions for a mistyped name.

/// Below this similarity, a suggestion would confuse more than help.
const LEAST_SIMILARITY: f64 = 0.75;

/// The known name that is most like the typed one, if any is close.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(typed, name), name))
        .filter(|(similarity, _)| *similarity >= LEAST_SIMILARITY)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}
