//! Version ranges such as `>=1.2, <2 || 3.x`.

use super::Version;
use crate::error::{Error, Result};

/// Alternatives joined by `||`, each a list of comparisons that must all hold.
#[derive(Clone, Debug)]
pub struct Constraint {
    alternatives: Vec<Vec<Comparison>>,
}

impl Constraint {
    pub fn parse(text: &str) -> Result<Self> {
        let alternatives: Option<_> = text.split("||").map(read_alternative).collect();
        alternatives
            .map(|alternatives| Self { alternatives })
            .ok_or_else(|| Error::new(format!("{text:?} is not a version constraint")))
    }

    pub fn matches(&self, version: &Version) -> bool {
        self.alternatives.iter().any(|comparisons| {
            let names_prerelease = comparisons.iter().any(|c| c.bound.is_prerelease());
            (names_prerelease || !version.is_prerelease())
                && comparisons.iter().all(|c| c.holds_for(version))
        })
    }

    /// Before 3.4, a prerelease had to be named by each comparison other than a plain `!=`.
    pub fn matches_as_before_3_4(&self, version: &Version) -> bool {
        let holds = |c: &Comparison| {
            let takes_any = c.operator == Operator::NotEqual && c.wildcard.is_none();
            (takes_any || c.bound.is_prerelease() || !version.is_prerelease())
                && c.holds_for(version)
        };
        self.alternatives.iter().any(|all| all.iter().all(holds))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operator {
    Equal,
    NotEqual,
    Greater,
    GreaterOrEqual,
    Less,
    LessOrEqual,
    Tilde,
    Caret,
}

/// Longer spellings come first, so that the first match is the whole operator.
const OPERATORS: [(&str, Operator); 11] = [
    ("!=", Operator::NotEqual),
    (">=", Operator::GreaterOrEqual),
    ("=>", Operator::GreaterOrEqual),
    ("<=", Operator::LessOrEqual),
    ("=<", Operator::LessOrEqual),
    ("~>", Operator::Tilde),
    ("=", Operator::Equal),
    (">", Operator::Greater),
    ("<", Operator::Less),
    ("~", Operator::Tilde),
    ("^", Operator::Caret),
];

/// The first number that a bound leaves out or writes as `x`, `X` or `*`.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Wildcard {
    Major,
    Minor,
    Patch,
}

#[derive(Clone, Debug)]
struct Comparison {
    operator: Operator,
    /// Has zeros from the wildcard on.
    bound: Version,
    wildcard: Option<Wildcard>,
}

/// Reads comparisons that are separated by spaces or by one comma.
fn read_alternative(text: &str) -> Option<Vec<Comparison>> {
    let mut comparisons = Vec::new();
    for group in text.split(',') {
        let mut words = group.split_ascii_whitespace().peekable();
        words.peek()?;
        while let Some(word) = words.next() {
            let (operator, mut bound) = split_operator(word);
            if bound.is_empty() {
                bound = words.next()?;
            }
            if words.next_if_eq(&"-").is_some() {
                if operator.is_some() {
                    return None;
                }
                comparisons.push(Comparison::read(Operator::GreaterOrEqual, bound)?);
                comparisons.push(Comparison::read(Operator::LessOrEqual, words.next()?)?);
            } else {
                comparisons.push(Comparison::read(
                    operator.unwrap_or(Operator::Equal),
                    bound,
                )?);
            }
        }
    }
    Some(comparisons)
}

fn split_operator(word: &str) -> (Option<Operator>, &str) {
    OPERATORS
        .iter()
        .find_map(|&(spelling, operator)| Some((Some(operator), word.strip_prefix(spelling)?)))
        .unwrap_or((None, word))
}

impl Comparison {
    fn read(operator: Operator, text: &str) -> Option<Self> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let (core, suffix) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
        let parts: Vec<&str> = core.split('.').collect();
        let is_part = |part: &&str| {
            !part.is_empty() && part.bytes().all(|byte| b"0123456789xX*|".contains(&byte))
        };
        if parts.len() > 3 || !parts.iter().all(is_part) {
            return None;
        }
        let mut numbers: Vec<&str> = parts
            .into_iter()
            .take_while(|part| !matches!(*part, "x" | "X" | "*"))
            .collect();
        let wildcards = [Wildcard::Major, Wildcard::Minor, Wildcard::Patch];
        let wildcard = wildcards.get(numbers.len()).copied();
        numbers.resize(3, "0");
        let bound = Version::parse_loose(&format!("{}{suffix}", numbers.join("."))).ok()?;
        Some(Self {
            operator,
            bound,
            wildcard,
        })
    }

    fn holds_for(&self, version: &Version) -> bool {
        let bound = &self.bound;
        let major_minor = |v: &Version| (v.major, v.minor);
        match (self.operator, self.wildcard) {
            (Operator::Equal, None) => version == bound,
            (Operator::Equal | Operator::Tilde, _) => {
                version >= bound && self.tilde_allows(version)
            }
            (Operator::Caret, _) => version >= bound && self.caret_allows(version),
            (Operator::NotEqual, Some(Wildcard::Minor)) => version.major != bound.major,
            (Operator::NotEqual, Some(Wildcard::Patch)) => {
                major_minor(version) != major_minor(bound) || version.prerelease != bound.prerelease
            }
            (Operator::NotEqual, _) => version != bound,
            (Operator::Greater, Some(Wildcard::Minor)) => version.major > bound.major,
            (Operator::Greater, Some(Wildcard::Patch)) => major_minor(version) > major_minor(bound),
            (Operator::Greater, _) => version > bound,
            (Operator::LessOrEqual, None) => version <= bound,
            (Operator::LessOrEqual, Some(Wildcard::Minor)) => version.major <= bound.major,
            (Operator::LessOrEqual, Some(_)) => major_minor(version) <= major_minor(bound),
            (Operator::GreaterOrEqual, _) => version >= bound,
            (Operator::Less, _) => version < bound,
        }
    }

    fn tilde_allows(&self, version: &Version) -> bool {
        let bound = &self.bound;
        let is_zero = (bound.major, bound.minor, bound.patch) == (0, 0, 0);
        match self.wildcard {
            // `~0.0.0` has no upper end, like `*`.
            None | Some(Wildcard::Major) if is_zero => true,
            Some(Wildcard::Minor) => version.major == bound.major,
            _ => (version.major, version.minor) == (bound.major, bound.minor),
        }
    }

    /// Everything up to the first number that is not zero must stay the same.
    fn caret_allows(&self, version: &Version) -> bool {
        let bound = &self.bound;
        let minor_is_free = bound.major > 0 || self.wildcard == Some(Wildcard::Minor);
        let patch_is_free =
            minor_is_free || bound.minor > 0 || self.wildcard == Some(Wildcard::Patch);
        version.major == bound.major
            && (minor_is_free || version.minor == bound.minor)
            && (patch_is_free || version.patch == bound.patch)
    }
}
