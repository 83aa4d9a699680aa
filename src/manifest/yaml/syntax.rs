//! Runs the YAML parser over one document, evening out where it differs from Kubernetes' parser.

use std::borrow::Cow;

use granit_parser::{ErrorKind, Marker, Parser, ScanError};
use serde_json::Value;

use super::build::{AliasBudget, Builder, MAX_DEPTH, too_deep};
use crate::error::{Error, Result};

/// Each repair parses the document again, so their number is bounded to keep the cost linear.
const MAX_REPAIRS: usize = 100;

enum Failure {
    Syntax { error: ScanError, in_brackets: bool },
    Content(Error, Marker),
}

/// Reads the first document of `text`, which starts on line `first_line` of its file.
pub fn parse(text: &str, first_line: usize, budget: &mut AliasBudget) -> Result<Value> {
    reject_control_characters(text, first_line)?;
    let mut text = Cow::Borrowed(text);
    let mut repairs = 0;
    loop {
        let mut remaining = *budget;
        let (error, in_brackets) = match parse_once(&text, &mut remaining) {
            Ok(value) => {
                *budget = remaining;
                return Ok(value);
            }
            Err(Failure::Content(error, at)) => return Err(locate(error, &at, first_line)),
            Err(Failure::Syntax { error, in_brackets }) => (error, in_brackets),
        };
        match repair(&text, &error, in_brackets) {
            Some(repaired) if repairs < MAX_REPAIRS => text = Cow::Owned(repaired),
            _ => {
                let mut described = describe(&error);
                described.hint = paste_hint(&text, first_line).or(described.hint);
                return Err(locate(described, error.marker(), first_line));
            }
        }
        repairs += 1;
    }
}

fn parse_once(text: &str, budget: &mut AliasBudget) -> Result<Value, Failure> {
    let options = granit_parser::options! {
        emit_comments: false,
        bom_inside_document_as_content: true,
        block_scalar_eof_without_line_feed: true,
        block_scalar_indent_at_least_one: true,
        flow_nesting_limit: MAX_DEPTH,
        block_nesting_limit: MAX_DEPTH,
    };
    let mut builder = Builder::new(budget);
    let mut events = Parser::new_from_str_with_options(text, options);
    while let Some(event) = events.next() {
        let (event, span) = event.map_err(|error| Failure::Syntax {
            error,
            in_brackets: builder.is_in_brackets(),
        })?;
        match builder.accept(event) {
            Ok(None) => {}
            Ok(Some(root)) => {
                return match events.next() {
                    // In `a:1` above `b: 2`, all up to the second colon has read as one string.
                    Some(Err(error)) if root.is_string() && is_stray_colon(&error) => {
                        let in_brackets = false;
                        Err(Failure::Syntax { error, in_brackets })
                    }
                    _ => Ok(root),
                };
            }
            Err(error) => return Err(Failure::Content(error, span.start)),
        }
    }
    Ok(Value::Null)
}

fn is_stray_colon(error: &ScanError) -> bool {
    matches!(error.kind(), ErrorKind::MappingValueNotAllowed)
}

/// Names what a copy from a web page or a chat has left in `text`, where that breaks YAML.
pub fn paste_hint(text: &str, first_line: usize) -> Option<String> {
    text.lines().zip(first_line..).find_map(|(line, number)| {
        if line.starts_with("```") {
            return Some(format!("remove the Markdown fence on line {number}"));
        }
        let content = line.trim_start_matches([' ', '-']);
        (content.starts_with('\u{a0}') || content.contains(":\u{a0}"))
            .then(|| format!("replace the non-breaking space on line {number} with a plain one"))
    })
}

/// Respells what YAML 1.2 forbids but Kubernetes accepts, at the place where the parser stopped.
fn repair(text: &str, error: &ScanError, in_brackets: bool) -> Option<String> {
    let (before, after) = text.split_at_checked(error.marker().byte_offset()?)?;
    match error.kind() {
        // `"a"#comment`
        ErrorKind::CommentNotSeparated
        | ErrorKind::InvalidBlockScalarHeader
        | ErrorKind::InvalidTrailingSingleQuotedScalar
        | ErrorKind::InvalidTrailingDoubleQuotedScalar
            if after.starts_with('#') =>
        {
            Some(format!("{before} {after}"))
        }
        // JSON that is indented with tabs, pasted into YAML
        ErrorKind::TabInBlockIndentation | ErrorKind::TabInIndentation if in_brackets => {
            let indent_start = before.trim_end_matches([' ', '\t']).len();
            let (head, rest) = text.split_at(indent_start);
            let content = rest.trim_start_matches([' ', '\t']);
            let indent = &rest[..rest.len() - content.len()];
            indent
                .contains('\t')
                .then(|| format!("{head}{}{content}", indent.replace('\t', " ")))
        }
        // `[cat, -]`
        ErrorKind::PlainScalarStartsWithDashFlowIndicator => {
            Some(format!("{before}'-'{}", after.strip_prefix('-')?))
        }
        // `"it\'s"`
        ErrorKind::UnknownQuotedScalarEscape => {
            Some(format!("{before}{}", unescape_apostrophes(after)?))
        }
        _ => None,
    }
}

/// Turns `\'` into `'` within the double-quoted scalar that opens `text`.
fn unescape_apostrophes(text: &str) -> Option<String> {
    let mut characters = text.strip_prefix('"')?.chars();
    let mut result = String::from('"');
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next()? {
                '\'' => result.push('\''),
                escaped => result.extend(['\\', escaped]),
            },
            '"' => break,
            _ => result.push(character),
        }
    }
    result.push('"');
    result.push_str(characters.as_str());
    (result.len() < text.len()).then_some(result)
}

fn reject_control_characters(text: &str, first_line: usize) -> Result<()> {
    let is_forbidden = |character: char| match character {
        '\t' | '\n' | '\r' | '\u{85}' => false,
        '\u{fffe}' | '\u{ffff}' => true,
        _ => character.is_control(),
    };
    let Some(offset) = text.find(is_forbidden) else {
        return Ok(());
    };
    let line = first_line + text[..offset].matches('\n').count();
    Err(
        Error::new(format!("line {line}: control characters are not allowed"))
            .with_hint("save the file as UTF-8, or escape the character inside double quotes"),
    )
}

fn describe(error: &ScanError) -> Error {
    match error.kind() {
        ErrorKind::RecursionLimitExceeded => too_deep(),
        // The parser's own words would quote the character.
        ErrorKind::UnexpectedCharacter { .. } => {
            Error::new("a plain value cannot start with this character")
                .with_hint("put the value in quotes")
        }
        kind @ ErrorKind::MappingValueNotAllowed => Error::new(kind.to_string())
            .with_hint("check the indentation, and that a space follows each key's colon"),
        kind => Error::new(kind.to_string()),
    }
}

fn locate(error: Error, at: &Marker, first_line: usize) -> Error {
    let line = first_line + at.line().saturating_sub(1);
    error.context(format!("line {line}, column {}", at.col() + 1))
}
