//! The three glob dialects that Argo CD mixes. A malformed pattern matches nothing.
//!
//! They become regular expressions, since `globset` differs from each of them: it matches bytes,
//! and gives `**` and braces one meaning.

use regex::Regex;

#[derive(Clone, Debug)]
pub struct Glob(Matcher);

#[derive(Clone, Debug)]
enum Matcher {
    Literal(String),
    Pattern(Regex),
    Malformed,
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Gobwas,
    GobwasPaths,
    PathMatch,
    Doublestar,
}

impl Glob {
    /// gobwas with no separator: `*` crosses `/`, and `{a,b}` alternates.
    pub fn gobwas(pattern: &str) -> Self {
        Self::new(pattern, Dialect::Gobwas)
    }

    /// gobwas with `/` as its separator: `*` stops there and `**` does not.
    pub fn gobwas_paths(pattern: &str) -> Self {
        Self::new(pattern, Dialect::GobwasPaths)
    }

    /// Go's `path.Match`: `*` and `**` stop at `/`, and braces are plain text.
    pub fn path_match(pattern: &str) -> Self {
        Self::new(pattern, Dialect::PathMatch)
    }

    /// doublestar: `*` stays within a segment, and a whole `**` segment is zero or more of them.
    pub fn doublestar(pattern: &str) -> Self {
        Self::new(pattern, Dialect::Doublestar)
    }

    /// An entry of a namespace list: a name, a glob or `/regex/`.
    pub fn namespace(entry: &str) -> Self {
        match entry
            .strip_prefix('/')
            .and_then(|rest| rest.strip_suffix('/'))
        {
            Some(expression) => {
                Self(Regex::new(expression).map_or(Matcher::Malformed, Matcher::Pattern))
            }
            None => Self::gobwas(entry),
        }
    }

    fn new(pattern: &str, dialect: Dialect) -> Self {
        if !pattern.contains(['*', '?', '[', '{', '\\']) {
            return Self(Matcher::Literal(pattern.to_owned()));
        }
        let regex = translate(pattern, dialect).and_then(|text| Regex::new(&text).ok());
        Self(regex.map_or(Matcher::Malformed, Matcher::Pattern))
    }

    pub fn matches(&self, text: &str) -> bool {
        match &self.0 {
            Matcher::Literal(literal) => literal == text,
            Matcher::Pattern(regex) => regex.is_match(text),
            Matcher::Malformed => false,
        }
    }

    /// The one text that it matches, if it has no wildcard.
    pub fn literal(&self) -> Option<&str> {
        match &self.0 {
            Matcher::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    pub fn is_malformed(&self) -> bool {
        matches!(self.0, Matcher::Malformed)
    }
}

fn translate(pattern: &str, dialect: Dialect) -> Option<String> {
    let any_char = if dialect == Dialect::Gobwas {
        "."
    } else {
        "[^/]"
    };
    let mut regex = String::from("(?s)^");
    let mut open_braces = 0_usize;
    let mut chars = pattern.chars();
    loop {
        let rest = chars.as_str();
        let at_segment_start =
            rest.len() == pattern.len() || regex.ends_with('/') || regex.ends_with("/)*");
        if let Some((length, text)) = double_star(rest, dialect, at_segment_start) {
            regex.push_str(text);
            chars = rest[length..].chars();
            continue;
        }
        let Some(next) = chars.next() else { break };
        match next {
            '*' => regex.extend([any_char, "*"]),
            '?' => regex.push_str(any_char),
            '[' => regex.push_str(&class(&mut chars, dialect)?),
            '{' if dialect != Dialect::PathMatch => {
                open_braces += 1;
                regex.push_str("(?:");
            }
            ',' if open_braces > 0 => regex.push('|'),
            '}' if open_braces > 0 => {
                open_braces -= 1;
                regex.push(')');
            }
            '\\' => regex.push_str(&escaped(chars.next()?)),
            other => regex.push_str(&escaped(other)),
        }
    }
    // gobwas closes the braces that are still open at the end.
    let is_complete = open_braces == 0 || dialect != Dialect::Doublestar;
    is_complete.then(|| regex + &")".repeat(open_braces) + "$")
}

/// How much of `rest` is a `**` with a meaning of its own, and that meaning.
fn double_star(
    rest: &str,
    dialect: Dialect,
    at_segment_start: bool,
) -> Option<(usize, &'static str)> {
    match dialect {
        Dialect::GobwasPaths if rest.starts_with("**") => Some((2, ".*")),
        Dialect::Doublestar if rest == "/**" => Some((3, "(?:/.*)?")),
        Dialect::Doublestar if at_segment_start && rest == "**" => Some((2, ".*")),
        Dialect::Doublestar if at_segment_start && rest.starts_with("**/") => {
            Some((3, "(?:[^/]*/)*"))
        }
        _ => None,
    }
}

/// Translates a character class whose opening bracket has been read.
fn class(chars: &mut std::str::Chars<'_>, dialect: Dialect) -> Option<String> {
    let negations: &[char] = match dialect {
        Dialect::Gobwas | Dialect::GobwasPaths => &['!'],
        Dialect::PathMatch => &['^'],
        Dialect::Doublestar => &['!', '^'],
    };
    let negated = chars.as_str().starts_with(negations);
    if negated {
        chars.next();
    }
    let mut members = String::new();
    loop {
        match chars.next()? {
            ']' if members.is_empty() => return None,
            ']' => return Some(format!("[{}{members}]", if negated { "^" } else { "" })),
            '-' => members.push('-'),
            '\\' => members.push_str(&escaped(chars.next()?)),
            other => members.push_str(&escaped(other)),
        }
    }
}

fn escaped(character: char) -> String {
    regex::escape(character.encode_utf8(&mut [0; 4]))
}

#[cfg(test)]
mod tests {
    use super::Glob;

    #[test]
    fn gobwas_stars_cross_slashes_unless_they_separate() {
        assert!(Glob::gobwas("*.yaml").matches("a/b.yaml"));
        assert!(Glob::gobwas("{a,b/*}.y?ml").matches("b/c/d.yaml"));
        assert!(!Glob::gobwas("[!a]").matches("a"));
        assert!(!Glob::gobwas_paths("https://host/*").matches("https://host/org/repo"));
        assert!(Glob::gobwas_paths("https://host/**").matches("https://host/org/repo"));
    }

    #[test]
    fn path_match_has_no_double_star_or_braces() {
        assert!(Glob::path_match("apps/**").matches("apps/web"));
        assert!(!Glob::path_match("apps/**").matches("apps/web/base"));
        assert!(!Glob::path_match("{a,b}").matches("a"));
        assert!(Glob::path_match("[^a-c]?").matches("dé"));
    }

    #[test]
    fn doublestar_spans_whole_segments_only() {
        assert!(Glob::doublestar("a/**/x").matches("a/x"));
        assert!(Glob::doublestar("a/**/x").matches("a/b/c/x"));
        assert!(Glob::doublestar("**/*.json").matches("x.json"));
        assert!(Glob::doublestar("a/**").matches("a/b/c"));
        assert!(!Glob::doublestar("a/**.json").matches("a/b/c.json"));
    }

    #[test]
    fn malformed_patterns_match_nothing() {
        for pattern in ["[a", "a\\", "[]"] {
            assert!(!Glob::gobwas(pattern).matches(pattern), "{pattern}");
        }
    }

    #[test]
    fn only_gobwas_forgives_an_unclosed_brace() {
        assert!(Glob::gobwas("{a.yaml").matches("a.yaml"));
        assert!(Glob::gobwas("{a.yaml,b.yml").matches("b.yml"));
        assert!(Glob::doublestar("{a,b").is_malformed());
    }

    #[test]
    fn namespace_entries_may_be_regular_expressions() {
        assert!(Glob::namespace("/^team-(a|b)$/").matches("team-a"));
        assert!(!Glob::namespace("/^team-(a|b)$/").matches("team-c"));
        assert!(Glob::namespace("team-*").matches("team-c"));
        assert_eq!(Glob::namespace("team").literal(), Some("team"));
    }
}
