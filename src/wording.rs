//! Small pieces of English that messages share.

/// `a, b, c and 4 more`.
pub fn some_of(items: &[impl AsRef<str>]) -> String {
    list(items, 3)
}

/// `a, b and 3 more`. One item over the limit is named, which is no longer than counting it.
pub fn list(items: &[impl AsRef<str>], limit: usize) -> String {
    let names: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match names.len().saturating_sub(limit) {
        0 | 1 => names.join(", "),
        rest => format!("{} and {rest} more", names[..limit].join(", ")),
    }
}

/// `1 app`, `2 apps`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `2 apps`, `1 gap`, without the zeros.
pub fn counts<const N: usize>(all: [(usize, &str); N]) -> Vec<String> {
    let present = all.into_iter().filter(|(number, _)| *number > 0);
    present.map(|(number, noun)| count(number, noun)).collect()
}

/// `2 changed, 1 failed`, without the zeros.
pub fn tally<const N: usize>(counts: [(usize, &str); N]) -> Option<String> {
    let present = counts.into_iter().filter(|(number, _)| *number > 0);
    let phrases: Vec<String> = present
        .map(|(number, label)| format!("{number} {label}"))
        .collect();
    (!phrases.is_empty()).then(|| phrases.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_lists_count_the_rest() {
        assert_eq!(list(&["a", "b", "c"], 2), "a, b, c");
        assert_eq!(list(&["a", "b", "c", "d"], 2), "a, b and 2 more");
    }
}
