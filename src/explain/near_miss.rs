//! Whether a file's path looks like a slip for another.

/// A shorter word with one other letter is another word, as `eu` and `us` are.
const SHORTEST_WORD: usize = 4;

/// Other capitals, separators or extension, or one slip of a letter.
pub fn is_near_miss(path: &str, meant: &str) -> bool {
    let words = |path: &str| {
        let stem = path.rsplit_once('.').map_or(path, |it| it.0).to_lowercase();
        Vec::from_iter(stem.split(['/', '-', '_', '.']).map(str::to_owned))
    };
    let (own, other) = (words(path), words(meant));
    if path == meant || own.concat() == other.concat() {
        return path != meant;
    }
    let differing = Vec::from_iter(own.iter().zip(&other).filter(|(one, other)| one != other));
    let [(one, other_word)] = differing[..] else {
        return false;
    };
    let letters = |word: &str| word.replace(|it: char| it.is_ascii_digit(), "");
    own.len() == other.len()
        && one.len().max(other_word.len()) >= SHORTEST_WORD
        && letters(one) != letters(other_word)
        && strsim::damerau_levenshtein(one, other_word) == 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_near_and_another_environment_is_not() {
        for slip in [
            "values-prod.yml",
            "values_prod.yaml",
            "Values-prod.yaml",
            "value-prod.yaml",
            "values-prdo.yaml",
            "values-prd.yaml",
            "values/prod.yaml",
        ] {
            assert!(is_near_miss(slip, "values-prod.yaml"), "{slip}");
        }
        for (own, other) in [
            ("values-prod.yaml", "values-prod.yaml"),
            ("values-prod2.yaml", "values-prod.yaml"),
            ("prod1.yaml", "prod2.yaml"),
            ("prod-a.yaml", "prod-b.yaml"),
            ("eu/values.yaml", "us/values.yaml"),
        ] {
            assert!(!is_near_miss(own, other), "{own}");
        }
    }
}
