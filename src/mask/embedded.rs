//! Finds Secrets that are written out inside a string, such as inline Helm values or a script.
//!
//! Such text is often a template that does not parse, and its layout must survive for the line
//! diff. So this reads indentation instead of YAML, and masks too much rather than too little.

use std::sync::LazyLock;

use regex::Regex;

use super::masks::Span;
use super::shapes::pattern;

static SECRET_KIND: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:\b|\\n)kind[\\"']*\s*:\s*[\\"']*Secret\b"#));
static DATA_KEY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:\b|\\n)(?:data|stringData|binaryData)[\\"']*\s*:"#));
static ENTRY_KEY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^\s*["']?[\w.-]+["']?\s*:(?:\s|$)"#));

/// The data of every Secret in the text.
pub fn spans(text: &str) -> Vec<Span> {
    if !SECRET_KIND.is_match(text) {
        return Vec::new();
    }
    let lines: Vec<&str> = text.split('\n').collect();
    let (in_block, in_flow) = (lines_of_secrets(&lines), lines_of_flow_secrets(&lines));
    let mut spans = Vec::new();
    let mut index = 0;
    while let Some(line) = lines.get(index) {
        let key = DATA_KEY.find(line);
        let key = key.filter(|_| in_block[index] || in_flow[index]);
        index += 1;
        let Some(key) = key else { continue };
        let (inline, below) = (&line[key.end()..], &lines[index..]);
        let indented = block_below(below, key_column(line)).len();
        let block = &below[..indented.max(lines_to_close(inline, below))];
        index += block.len();
        if matches!(inline.trim(), "" | "{") {
            add_entries(text, block, &mut spans);
        } else {
            spans.push(span(text, "data", inline, block));
        }
    }
    spans
}

/// Marks the lines between the braces around a `kind: Secret`, whose indentation means nothing.
fn lines_of_flow_secrets(lines: &[&str]) -> Vec<bool> {
    let mut is_inside = vec![false; lines.len()];
    // For each open brace, its line and whether it is a Secret's.
    let mut open: Vec<(usize, bool)> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        for piece in line.split_inclusive(['{', '}']) {
            if let Some((_, is_secret)) = open.last_mut() {
                *is_secret |= SECRET_KIND.is_match(piece);
            }
            if piece.ends_with('{') {
                open.push((index, false));
            } else if let Some((first, true)) = open.pop_if(|_| piece.ends_with('}')) {
                is_inside[first..=index].fill(true);
            }
        }
    }
    if let Some((first, _)) = open.iter().find(|(_, is_secret)| *is_secret) {
        is_inside[*first..].fill(true);
    }
    is_inside
}

/// How many of the lines `below` it takes to close the braces that `inline` opens.
fn lines_to_close(inline: &str, below: &[&str]) -> usize {
    let balance = |line: &str| {
        line.matches('{').count().cast_signed() - line.matches('}').count().cast_signed()
    };
    let mut depth = balance(inline);
    let mut count = 0;
    while let Some(line) = below.get(count).filter(|_| depth > 0) {
        depth += balance(line);
        // A line with nothing but the closing brace holds no data.
        if depth > 0 || line.contains(char::is_alphanumeric) {
            count += 1;
        }
    }
    count
}

/// Marks the lines that hold the keys of a mapping with `kind: Secret`.
fn lines_of_secrets(lines: &[&str]) -> Vec<bool> {
    struct Mapping {
        column: usize,
        first_line: usize,
    }
    let mut open: Vec<Mapping> = Vec::new();
    let mut mapping_of: Vec<usize> = (0..lines.len()).collect();
    let mut is_secret = vec![false; lines.len()];
    for (index, line) in lines
        .iter()
        .enumerate()
        .filter(|(_, line)| !is_filler(line))
    {
        let column = key_column(line);
        // A dash or a document separator also ends the mapping in this very column.
        let starts_anew = line.trim_start().starts_with('-');
        while open
            .pop_if(|last| last.column > column || starts_anew && last.column == column)
            .is_some()
        {}
        match open.last() {
            Some(last) if last.column == column => mapping_of[index] = last.first_line,
            _ => open.push(Mapping {
                column,
                first_line: index,
            }),
        }
        is_secret[mapping_of[index]] |= SECRET_KIND.is_match(line);
    }
    mapping_of
        .iter()
        .map(|first_line| is_secret[*first_line])
        .collect()
}

fn add_entries(text: &str, mut block: &[&str], spans: &mut Vec<Span>) {
    while let [line, rest @ ..] = block {
        if line.trim().is_empty() {
            block = rest;
            continue;
        }
        let key_end = ENTRY_KEY
            .find(line)
            .map_or(indentation(line), |key| key.as_str().trim_end().len());
        let (head, value) = line.split_at(key_end);
        let more = if is_filler(line) {
            &[]
        } else {
            block_below(rest, indentation(line))
        };
        let name = head.trim_matches([' ', '\t', '"', '\'', ':']);
        spans.push(span(text, name, value, more));
        block = &rest[more.len()..];
    }
}

/// One span for `value` and the lines that continue it, all of which are slices of `text`.
fn span(text: &str, name: &str, value: &str, more: &[&str]) -> Span {
    let offset = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
    let last = more.last().copied().unwrap_or(value);
    let start = offset(value.trim_start_matches(' '));
    Span::new(start..offset(last) + last.len(), name).quoted()
}

/// The first lines that belong to a key in `column`.
fn block_below<'a, 'b>(lines: &'a [&'b str], column: usize) -> &'a [&'b str] {
    let is_inside =
        |line: &&str| is_action(line) || indentation(line) > column && !line.trim().is_empty();
    let candidates = lines
        .iter()
        .take_while(|line| is_inside(line) || is_filler(line))
        .count();
    let end = lines[..candidates]
        .iter()
        .rposition(is_inside)
        .map_or(0, |last| last + 1);
    &lines[..end]
}

/// Blank lines, comments and template actions, whose indentation means nothing.
fn is_filler(line: &str) -> bool {
    let line = line.trim();
    line.is_empty() || line.starts_with('#') || is_action(line)
}

/// A template action can write data wherever it stands.
fn is_action(line: &str) -> bool {
    line.trim_start().starts_with("{{")
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Where the key starts, past any list dashes.
fn key_column(line: &str) -> usize {
    let mut rest = line.trim_start();
    while let Some(item) = rest.strip_prefix("- ") {
        rest = item.trim_start();
    }
    line.len() - rest.len()
}
