//! Phrases that several messages share.

const MAX_NAMED: usize = 4;

/// `a, b, c, d and 2 more`, or `None` for nothing.
pub fn list<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> Option<String> {
    let items: Vec<_> = items.into_iter().collect();
    let named: Vec<_> = items.iter().take(MAX_NAMED).map(AsRef::as_ref).collect();
    match items.len() - named.len() {
        _ if named.is_empty() => None,
        0 => Some(named.join(", ")),
        more => Some(format!("{} and {more} more", named.join(", "))),
    }
}
