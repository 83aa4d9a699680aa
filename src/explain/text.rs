//! One side of a changed file.

use std::ops::Range;

use super::outline::{self, Kind, Outline};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Yaml,
    Json,
    Template,
    Other,
}

impl Format {
    pub fn of(path: &str, has_actions: bool) -> Self {
        let extension = path.rsplit(['.', '/']).next().unwrap_or_default();
        match extension {
            _ if has_actions && path.split('/').any(|it| it == "templates") => Self::Template,
            "yaml" | "yml" | "Kustomization" => Self::Yaml,
            "json" => Self::Json,
            _ => Self::Other,
        }
    }
}

pub struct Text {
    pub exists: bool,
    pub format: Format,
    pub outline: Outline,
    content: String,
    lines: Vec<Range<usize>>,
}

impl Text {
    pub fn new(content: Option<String>, format: Format) -> Self {
        let (exists, content) = (content.is_some(), content.unwrap_or_default());
        let mut start = 0;
        let range = |line: &str| {
            let range = start..start + line.len();
            start = range.end + 1;
            range
        };
        Self {
            exists,
            format,
            outline: Outline::of(content.split_terminator('\n')),
            lines: content.split_terminator('\n').map(range).collect(),
            content,
        }
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// Without its line feed.
    pub fn line(&self, number: usize) -> &str {
        &self.content[self.lines[number].clone()]
    }

    pub fn ends_in_line_feed(&self) -> bool {
        self.content.ends_with('\n')
    }

    pub fn is_remark(&self, number: usize) -> bool {
        self.outline.kind(number) == Kind::Remark
    }

    /// The line's key, if it has one, and its value. `- NAME=value` has both.
    pub fn entry(&self, number: usize) -> (Option<&str>, &str) {
        let mut content = self.line(number).trim();
        while let Some(rest) = content.strip_prefix("- ") {
            content = rest.trim_start();
        }
        let assignment = || {
            let (name, value) = outline::scalar(content).split_once('=')?;
            Some((name.trim_end(), value.trim_start())).filter(|it| !it.0.contains(' '))
        };
        match outline::split_key(content).or_else(assignment) {
            Some((key, value)) => (Some(key), outline::scalar(value)),
            None => (None, outline::scalar(content)),
        }
    }

    /// The word with which the line opens, divides or closes a block of a template.
    pub fn control(&self, number: usize) -> Option<&str> {
        const WORDS: [&str; 7] = ["if", "else", "end", "range", "with", "define", "block"];
        let actions = self.line(number).split("{{").skip(1);
        let mut words = actions.filter_map(|action| {
            let mut words = action.trim_start_matches(['-', ' ']).split([' ', '}', '-']);
            words.next()
        });
        words.find(|word| WORDS.contains(word))
    }
}
