//! Finds the part of a string that varies, so that a real edit beside it still shows.
//!
//! Two random strings agree in a character here and there by chance. Most of this module is about
//! telling that from text that is really fixed. In doubt it keeps the text, and so the difference.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex::Regex;

use super::PLACEHOLDER;

/// How many characters amid varying ones may agree by chance.
const MAX_CHANCE_GAP: usize = 2;
/// How many characters in a row may, by chance, vary on one side only.
const MAX_CHANCE_RUN: usize = 5;

/// PEM blocks, UUIDs and times. Two of them share much of their text, yet vary as a whole.
static INDIVISIBLE: LazyLock<Regex> = LazyLock::new(|| {
    let pem = r"-----BEGIN [A-Z0-9 ]+-----(?:[A-Za-z0-9+/=\s]|\\n)+-----END [A-Z0-9 ]+-----";
    let uuid = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
    let date = r"(?:[0-9]{4}[-/.][0-9]{2}[-/.][0-9]{2}[Tt _-]|[0-9]{8}[Tt_-])";
    let clock = r"[0-9]{2}[:.-]?[0-9]{2}[:.-]?[0-9]{2}(?:\.[0-9]+)?";
    let zone = r"(?:Z| ?[+-][0-9]{2}:?[0-9]{2})?(?: [A-Z]{3,5})?(?: m=[+-][0-9.]+)?";
    let pattern = format!("{pem}|{uuid}|{date}{clock}{zone}|[0-9]{{2}}:[0-9]{{2}}:[0-9]{{2}}");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// One side's string in its first and second render.
type Twice<'a> = [&'a str; 2];

/// Both sides with placeholders for their varying parts, if those can be told from the rest.
pub fn templates(old: Twice, new: Twice) -> Option<[String; 2]> {
    let (Some(old), Some(new)) = (decoded(old), decoded(new)) else {
        return plain_templates(old, new);
    };
    let [old, new] = plain_templates([&old[0], &old[1]], [&new[0], &new[1]])?;
    Some(match old == new {
        true => [PLACEHOLDER; 2].map(str::to_owned),
        false => [old, new].map(|template| STANDARD.encode(template)),
    })
}

/// A name with a placeholder for each word that varies.
pub fn stable_name(first: &str, again: &str) -> String {
    let [first, again] = [first, again].map(|name| name.chars().collect::<Vec<_>>());
    let mut others = words(&again);
    let stable = words(&first).map(|word| match others.next() == Some(word) {
        true => word.iter().collect(),
        false => PLACEHOLDER.to_owned(),
    });
    stable.collect()
}

fn decoded(side: Twice) -> Option<[String; 2]> {
    let [first, again] = side.map(|encoded| {
        let text = String::from_utf8(STANDARD.decode(encoded).ok()?).ok()?;
        let is_binary =
            text.contains(|character: char| character.is_control() && !character.is_whitespace());
        (!is_binary).then_some(text)
    });
    Some([first?, again?])
}

fn plain_templates(old: Twice, new: Twice) -> Option<[String; 2]> {
    let (mut old, mut new) = (Marked::new(old)?, Marked::new(new)?);
    old.pool_with(&mut new);
    let templates = [old.template(), new.template()];
    // As when `randAlphaNum 16` becomes `randAlphaNum 32`.
    let resized =
        old.has_fixed_length() && new.has_fixed_length() && old.text.len() != new.text.len();
    (templates[0] != templates[1] || !resized).then_some(templates)
}

/// The first render's characters, each marked as varying or not.
#[derive(Default)]
struct Marked {
    text: Vec<char>,
    varies: Vec<bool>,
    /// Whether some part was longer in one render than in the other.
    length_varies: bool,
}

impl Marked {
    fn new(side: Twice) -> Option<Self> {
        let [text, again] = without_indivisibles(side).map(|text| text.chars().collect::<Vec<_>>());
        let [lines, other_lines] = [&text, &again].map(|text| {
            text.split_inclusive(|character| *character == '\n')
                .collect::<Vec<_>>()
        });
        if lines.len() != other_lines.len() {
            return None;
        }
        let mut marked = Self::default();
        for (line, other) in lines.into_iter().zip(other_lines) {
            marked.push_line(line, other);
        }
        Some(marked)
    }

    fn push_line(&mut self, line: &[char], other: &[char]) {
        let pairs = || words(line).zip(words(other));
        let same_punctuation = words(line).count() == words(other).count()
            && pairs().all(|(a, b)| a == b || is_word(a) && is_word(b));
        // Random base64 can have the same punctuation by chance, but never another length.
        let may_shift = line.len() != other.len() || pairs().any(is_varying_number);
        if !same_punctuation || !may_shift {
            return self.push_run(line, other);
        }
        for (word, other) in pairs() {
            match is_varying_number((word, other)) {
                // A number varies as a whole, and its length must not shift what follows.
                true => self.push_run(&['0'], &['1']),
                false => self.push_run(word, other),
            }
        }
    }

    /// Compares by position where the lengths agree. Otherwise all between the common ends varies.
    fn push_run(&mut self, text: &[char], other: &[char]) {
        self.text.extend(text);
        if text.len() == other.len() {
            return self
                .varies
                .extend(text.iter().zip(other).map(|(a, b)| a != b));
        }
        let start = text.iter().zip(other).take_while(|(a, b)| a == b).count();
        let backwards = text[start..].iter().rev().zip(other[start..].iter().rev());
        let end = text.len() - backwards.take_while(|(a, b)| a == b).count();
        self.varies
            .extend((0..text.len()).map(|index| (start..end).contains(&index)));
        self.length_varies = true;
    }

    fn has_fixed_length(&self) -> bool {
        let mut marked = self.text.iter().zip(&self.varies);
        !self.length_varies
            && marked.any(|(character, varies)| *varies && !character.is_ascii_digit())
    }

    /// Where both sides vary in nearly the same places, four samples mark them better than two.
    fn pool_with(&mut self, other: &mut Self) {
        let marks = || self.varies.iter().zip(&other.varies);
        let one_sided: Vec<bool> = marks().map(|(own, other)| own != other).collect();
        let disagree = one_sided
            .split(|differs| !differs)
            .any(|run| run.len() > MAX_CHANCE_RUN);
        let aligned =
            self.text.len() == other.text.len() && !self.length_varies && !other.length_varies;
        if aligned && !disagree {
            self.varies = marks().map(|(own, other)| own | other).collect();
            other.varies.clone_from(&self.varies);
        }
    }

    fn template(&self) -> String {
        let varies = widened(&self.text, &self.varies);
        let mut template = String::new();
        for (index, character) in self.text.iter().enumerate() {
            if !varies[index] {
                template.push(*character);
            } else if index == 0 || !varies[index - 1] {
                template.push_str(PLACEHOLDER);
            }
        }
        template
    }
}

fn without_indivisibles(side: Twice) -> [String; 2] {
    let [first, again] = side;
    [(first, again), (again, first)].map(|(text, other)| {
        let mut others = INDIVISIBLE.find_iter(other);
        let replaced =
            INDIVISIBLE.replace_all(text, |found: &regex::Captures| match others.next() {
                Some(other) if other.as_str() != &found[0] => PLACEHOLDER.to_owned(),
                _ => found[0].to_owned(),
            });
        replaced.into_owned()
    })
}

/// Adds what agreed by chance: short gaps, and one last character at either end of a word.
fn widened(text: &[char], varies: &[bool]) -> Vec<bool> {
    let in_word = |index: Option<usize>| {
        index
            .and_then(|index| text.get(index))
            .is_some_and(char::is_ascii_alphanumeric)
    };
    let mut result = varies.to_vec();
    let mut end = 0;
    for run in varies.chunk_by(|a, b| a == b) {
        let start = end;
        end += run.len();
        let (follows_varying, precedes_varying) = (start > 0, end < text.len());
        if run[0] {
            continue;
        }
        if follows_varying && precedes_varying && run.len() <= MAX_CHANCE_GAP {
            result[start..end].fill(true);
        }
        let (first, last) = (start, end - 1);
        result[first] |= follows_varying && in_word(Some(first)) && !in_word(Some(first + 1));
        result[last] |= precedes_varying && in_word(Some(last)) && !in_word(last.checked_sub(1));
    }
    result
}

/// Runs of letters and digits, and every other character by itself.
fn words(text: &[char]) -> impl Iterator<Item = &[char]> {
    text.chunk_by(|a, b| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric())
}

fn is_varying_number((word, other): (&[char], &[char])) -> bool {
    word != other && word.iter().chain(other).all(char::is_ascii_digit)
}

fn is_word(word: &[char]) -> bool {
    word.iter().all(char::is_ascii_alphanumeric)
}
