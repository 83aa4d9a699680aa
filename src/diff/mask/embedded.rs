//! Masks Secrets that are written out inside a string, such as inline Helm values or a script.
//!
//! Such text is often a template that does not parse, and its layout must survive for the line
//! diff. So this reads indentation instead of YAML, and masks too much rather than too little.

use std::sync::LazyLock;

use regex::Regex;

use super::Masks;

static SECRET_KIND: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:\b|\\n)kind[\\"']*\s*:\s*[\\"']*Secret\b"#));
static DATA_KEY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:\b|\\n)(?:data|stringData|binaryData)[\\"']*\s*:"#));
static ENTRY_KEY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^\s*["']?[\w.-]+["']?\s*:(?:\s|$)"#));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Gives nothing for a text that holds no Secret.
pub fn mask(text: &str, masks: &mut Masks) -> Option<String> {
    if !SECRET_KIND.is_match(text) {
        return None;
    }
    let lines: Vec<&str> = text.split('\n').collect();
    let in_secret = lines_of_secrets(&lines);
    let mut result = Vec::new();
    let mut index = 0;
    while let Some(line) = lines.get(index) {
        let key = DATA_KEY.find(line).filter(|_| in_secret[index]);
        index += 1;
        let Some(key) = key else {
            result.push((*line).to_owned());
            continue;
        };
        let (head, inline) = line.split_at(key.end());
        let block = block_below(&lines[index..], key_column(line));
        index += block.len();
        if matches!(inline.trim(), "" | "{") {
            result.push((*line).to_owned());
            mask_entries(block, masks, &mut result);
        } else {
            result.push(masked_line(head, inline, block, masks));
        }
    }
    Some(result.join("\n"))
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

fn mask_entries(mut block: &[&str], masks: &mut Masks, result: &mut Vec<String>) {
    while let [line, rest @ ..] = block {
        if line.trim().is_empty() {
            result.push((*line).to_owned());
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
        result.push(masked_line(head, value, more, masks));
        block = &rest[more.len()..];
    }
}

/// `head`, followed by one mask for the rest of its line and the lines that continue it.
fn masked_line(head: &str, value: &str, more: &[&str], masks: &mut Masks) -> String {
    let whole = [&[value], more].concat().join("\n");
    let mask = masks.get(&format!("text/{}", head.trim()), whole.into());
    let space = if head.trim().is_empty() { "" } else { " " };
    format!("{head}{space}'{mask}'")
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
