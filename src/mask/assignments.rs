//! Finds literals under secret names inside text: in YAML, JSON, `.env` and INI files, command
//! lines, connection strings and XML. The text need not parse as any of them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::masks::Span;
use super::names::{self, KEYWORD, Secrecy};
use super::shapes::pattern;

const QUOTES: [char; 2] = ['"', '\''];

/// From the name of an `env` entry or a parameter to the end of the word `value`.
static TO_VALUE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^\\*["']?(?:\s*,\s*|[ \t\r]*\n\s*)\\*["']?value\b"#));
static SEPARATOR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^(?:\\*["']\]?)?[ \t]*(?:=>|:=|==|[:=])[ \t]*"#));
/// In a script, what a variable is set to is more often computed than written out.
static CALL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:await |new )?[a-z][a-zA-Z_.]+[(\[]"));

pub fn spans(text: &str) -> Vec<Span> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    let mut spans = Vec::new();
    let mut done = 0;
    while let Some(keyword) = KEYWORD.find_at(text, done) {
        let start = done
            + text[done..keyword.start()]
                .trim_end_matches(is_in_name)
                .len();
        done = text.len() - text[keyword.end()..].trim_start_matches(is_in_name).len();
        if let Some(span) = Assignment::at(text, start..done).and_then(|it| it.secret()) {
            done = span.range.end;
            spans.push(span);
        }
    }
    spans
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Colon,
    Equals,
    /// As in `--password x`.
    Space,
    Element,
}

struct Assignment<'a> {
    text: &'a str,
    name: &'a str,
    /// All that comes before the name.
    before: &'a str,
    style: Style,
    /// The quote that was opened before the name, if it is still open.
    open_quote: Option<char>,
    /// Where the value starts.
    start: usize,
}

impl<'a> Assignment<'a> {
    fn at(text: &'a str, range: Range<usize>) -> Option<Self> {
        let (mut before, mut end) = (&text[..range.start], range.end);
        let name = &text[range];
        if let Some(way) = TO_VALUE.find(&text[end..])
            && before
                .trim_end_matches([' ', '"', '\'', '\\', ':'])
                .ends_with("name")
        {
            end += way.end();
            before = &text[..end - "value".len()];
        }
        let rest = &text[end..];
        let separator = SEPARATOR.find(rest).map_or("", |found| found.as_str());
        let (style, length) = match separator.trim_matches(['\\', '"', '\'', ']', ' ', '\t']) {
            "==" => return None,
            // An image's tag, a port or a part of an ARN.
            ":" if separator == ":" && !before.ends_with(['{', ',', '\t']) => {
                let is_indented = before.ends_with("  ") && starts_line(before);
                (is_indented || rest[1..].starts_with(QUOTES)).then_some((Style::Colon, 1))?
            }
            ":" => (Style::Colon, separator.len()),
            "" if before.ends_with('<') && is_closed_element(name, rest) => (Style::Element, 1),
            // As in `password= port=1`, where the value is empty.
            "=" if separator == "= " && !starts_line(before) => return None,
            "" if rest.starts_with(' ') => (Style::Space, 1),
            "" => return None,
            _ => (Style::Equals, separator.len()),
        };
        let open_quote = before.chars().next_back().filter(|c| QUOTES.contains(c));
        Some(Self {
            text,
            name,
            before,
            style,
            open_quote: open_quote.filter(|_| !separator.contains(QUOTES)),
            start: end + length,
        })
    }

    fn secret(&self) -> Option<Span> {
        let mut secrecy = names::secrecy(self.name);
        if secrecy < Secrecy::Possible || self.before.ends_with(['$', '%']) {
            return None;
        }
        let rest = &self.text[self.start..];
        if self.style == Style::Space && !self.takes_next_word(rest) {
            return None;
        }
        if self.is_prose() {
            secrecy = Secrecy::Possible;
        }
        let quoted = between_quotes(rest).filter(|_| self.open_quote.is_none());
        let within = quoted
            .clone()
            .or_else(|| Some(0..self.bare_length(rest)?))?;
        let range = self.start + within.start..self.start + within.end;
        let span = Span::new(range, self.name);
        let is_yaml = self.style == Style::Colon && self.open_quote.is_none() && !self.is_prose();
        let value = &rest[within];
        if quoted.is_none() && value.starts_with('[') && value.ends_with(']') {
            let mut items = value.split(['[', ']', ',', '"', '\'']);
            let is_secret = items.any(|item| names::item_holds_secret(self.name, item));
            return is_secret.then(|| span.quoted());
        }
        names::is_secret_at(secrecy, self.name, value).then(|| match is_yaml && quoted.is_none() {
            true => span.quoted(),
            false => span,
        })
    }

    /// A flag does, and so does a directive such as Redis's `requirepass`.
    fn takes_next_word(&self, rest: &str) -> bool {
        let is_directive = || {
            self.text.contains('\n')
                && starts_line(self.before)
                && !self.before.trim_end_matches(' ').ends_with('#')
                && !first_line(rest).trim_end().contains(' ')
        };
        !rest.starts_with(['-', '|', '>', '<', '&', '\\', '{'])
            && (self.name.starts_with('-') || is_directive())
    }

    /// As in "cannot refresh the token: expired".
    fn is_prose(&self) -> bool {
        let previous = self.before.trim_end_matches(' ');
        self.style == Style::Colon
            && !starts_line(self.before)
            && !previous.ends_with(['{', ',', '"', '\''])
    }

    /// The length of a value without quotes. Nothing for a mapping, whose entries have own names.
    fn bare_length(&self, rest: &str) -> Option<usize> {
        let is_mapping = rest.starts_with('{') && self.style == Style::Colon;
        if is_mapping || CALL.is_match(rest) || rest.starts_with("{{") {
            return None;
        }
        let until = |ends: &[char]| rest.find(ends).unwrap_or(rest.len());
        let previous = self.before.trim_end_matches(' ').chars().next_back();
        let length = match (self.style, self.open_quote, previous) {
            (Style::Element, ..) => until(&['<']),
            (_, Some(quote), _) => until(&[quote, '\n']),
            (Style::Colon, ..) if starts_line(self.before) => return Some(self.yaml_length(rest)),
            (Style::Equals, ..) if starts_line(self.before) => {
                let line = first_line(rest);
                let ends = [" -", " #", " \\", " &&"].map(|end| line.find(end));
                ends.into_iter().flatten().min().unwrap_or(line.len())
            }
            (Style::Colon, ..) if !self.is_prose() => until(&[',', '}', '\n']),
            (Style::Equals, _, Some('?' | '&')) if !self.before.ends_with(' ') => {
                until(&['&', ' ', '\n', '"', '\''])
            }
            (Style::Equals, _, Some(';')) => until(&[';', '\n', '"', '\'']),
            _ => until(&[' ', '\t', '\n', '"', '\'']),
        };
        Some(rest[..length].trim_end_matches([' ', '\r', '\\']).len())
    }

    /// The rest of the line, and the more deeply indented lines that continue it.
    fn yaml_length(&self, rest: &str) -> usize {
        let line = first_line(rest);
        let value = line.split(" #").next().unwrap_or(line).trim_end();
        let is_only_anchor = value.starts_with('&') && !value.contains(' ');
        if value.is_empty() || value.starts_with('#') || is_only_anchor {
            return 0;
        }
        let lead = self.before.rsplit('\n').next().unwrap_or_default();
        if lead.contains('#') {
            return value.len();
        }
        let (mut length, mut offset) = (value.len(), line.len());
        for next in rest[offset..].split('\n').skip(1) {
            offset += 1 + next.len();
            match next.find(|c: char| !c.is_whitespace()) {
                Some(indentation) if indentation <= lead.len() => break,
                Some(_) => length = offset,
                None => {}
            }
        }
        length
    }
}

/// `rest` is what follows the name. A `<token>` that is not closed is a placeholder.
fn is_closed_element(name: &str, rest: &str) -> bool {
    let after = rest.strip_prefix('>').and_then(|it| it.split_once('<'));
    after.is_some_and(|(_, tag)| tag.strip_prefix('/').is_some_and(|it| it.starts_with(name)))
}

fn first_line(text: &str) -> &str {
    text.split('\n').next().unwrap_or(text)
}

/// Whether only indentation, a list's dash or the like is on the line so far.
fn starts_line(before: &str) -> bool {
    let before = before.strip_suffix("export ").unwrap_or(before);
    let before = before.trim_end_matches([' ', '\t', '-', '#']);
    before.is_empty() || before.ends_with('\n')
}

/// What is inside the quotes with which the text starts. In nested JSON they are escaped.
fn between_quotes(text: &str) -> Option<Range<usize>> {
    let escapes = text.len() - text.trim_start_matches('\\').len();
    let quote = text[escapes..]
        .chars()
        .next()
        .filter(|c| QUOTES.contains(c))?;
    let start = escapes + 1;
    let mut marks = text[start..].match_indices(quote).map(|(at, _)| start + at);
    while let Some(at) = marks.next() {
        let backslashes = at - text[..at].trim_end_matches('\\').len();
        if quote == '\'' && text[at + 1..].starts_with('\'') {
            marks.next();
        } else if quote == '\'' || backslashes % (2 * escapes + 2) == escapes {
            return Some(start..at - escapes.min(backslashes));
        }
    }
    Some(start..start + first_line(&text[start..]).len())
}
