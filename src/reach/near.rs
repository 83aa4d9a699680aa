//! Whether a name that leads nowhere is a slip for one that exists.
//!
//! Much that git does not hold is named like something that it does, so this is strict.

use crate::manifest::names::is_kustomize_hash;

const SEPARATORS: [char; 4] = ['-', '_', '.', '/'];
/// Shorter words, such as `ro` and `rw`, differ by a letter on purpose.
const SHORTEST_WORD: usize = 4;
/// From this length on, a word may have two slips.
const LONG_WORD: usize = 10;

pub fn miss<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    known.into_iter().find(|it| is_near(written, it))
}

pub fn is_near(written: &str, known: &str) -> bool {
    let (own, other) = (written.to_lowercase(), known.to_lowercase());
    let [own, other] = [&own, &other].map(|it| Vec::from_iter(it.split(SEPARATORS)));
    if own.concat() == other.concat() {
        return written != known;
    }
    // Kustomize adds its hash only to the references that it knows of.
    if let Some((last, stem)) = other.split_last()
        && stem == own
    {
        return is_kustomize_hash(last);
    }
    let mut differing = std::iter::zip(&own, &other).filter(|(a, b)| a != b);
    match (differing.next(), differing.next()) {
        (Some((a, b)), None) => own.len() == other.len() && is_slip(a, b),
        _ => false,
    }
}

fn is_slip(a: &str, b: &str) -> bool {
    let letters = |word: &str| word.replace(|it: char| it.is_ascii_digit(), "");
    let is_swap = || {
        let [mut a, mut b] = [a, b].map(|it| it.as_bytes().to_vec());
        a.sort_unstable();
        b.sort_unstable();
        a == b
    };
    let length = a.len().max(b.len());
    let most = match length {
        LONG_WORD.. => 2,
        SHORTEST_WORD.. => 1,
        3 => usize::from(is_swap()),
        _ => 0,
    };
    // `db1` and `db2` are siblings, and so are `http` and `https`.
    letters(a) != letters(b)
        && !matches!((a, b), ("http", "https") | ("https", "http"))
        && a.len().abs_diff(b.len()) <= most
        && strsim::osa_distance(a, b) <= most
}

#[cfg(test)]
mod tests {
    use super::is_near;

    #[test]
    fn slips_are_near_and_siblings_are_not() {
        for (written, known, expected) in [
            ("setings", "settings", true),
            ("web-confgi", "web-config", true),
            ("wbe", "web", true),
            ("web-secrets", "web-secret", true),
            ("log_level", "LOG-LEVEL", true),
            ("settings", "settings-7h8g9k2m4t", true),
            ("settings", "settings-production", false),
            ("settings", "settings", false),
            ("db-ro", "db-rw", false),
            ("shard1", "shard2", false),
            ("web-tls", "web-env", false),
            ("http", "https", false),
        ] {
            assert_eq!(is_near(written, known), expected, "{written} {known}");
        }
    }
}
