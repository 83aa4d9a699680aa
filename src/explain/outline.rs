//! Which key each line of a YAML file belongs to.
//!
//! It goes by indentation alone, so it also reads templates, and the YAML inside `values: |`.

use std::ops::Range;

use crate::diff::path::{self, Position};

/// The keys whose text is YAML itself.
const NESTED_YAML: [&str; 3] = ["values", "patch", "templatePatch"];
/// Keys below this depth are taken as text.
const MAX_DEPTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A comment or a blank line.
    Remark,
    Separator,
    /// It starts a key or a list item.
    Entry,
    Text,
}

#[derive(Default)]
pub struct Outline {
    lines: Vec<Line>,
    nodes: Vec<Node>,
    documents: Vec<Document>,
}

struct Line {
    kind: Kind,
    /// The outermost node that starts here.
    first: Option<usize>,
    /// The innermost node that it lies in.
    node: Option<usize>,
    document: usize,
}

struct Node {
    parent: Option<usize>,
    step: Position,
    lines: Range<usize>,
    /// A list item's `name`.
    name: Option<String>,
    /// Its value is on the lines below.
    is_heading: bool,
    has_anchor: bool,
}

#[derive(Default, Hash)]
pub struct Document {
    pub kind: String,
    pub name: String,
    /// From its first to its last line that is no remark.
    pub lines: Range<usize>,
}

#[derive(Default)]
struct Builder {
    outline: Outline,
    /// The open nodes, each with its column.
    open: Vec<(usize, usize)>,
    /// The column of the key whose text is being read.
    text_of: Option<usize>,
}

impl Outline {
    pub fn of<'a>(lines: impl IntoIterator<Item = &'a str>) -> Self {
        let mut builder = Builder::default();
        builder.outline.documents.push(Document::default());
        for line in lines {
            builder.add(line.trim_end().trim_start_matches('\u{feff}'));
        }
        builder.outline
    }

    pub fn kind(&self, line: usize) -> Kind {
        self.lines[line].kind
    }

    pub fn document(&self, line: usize) -> &Document {
        &self.documents[self.lines[line].document]
    }

    /// The line after the last one of what starts on this line.
    pub fn end(&self, line: usize) -> usize {
        let first = self.lines[line].first;
        first.map_or(line + 1, |node| self.nodes[node].lines.end)
    }

    /// Whether the line is only a key, whose entries follow.
    pub fn is_heading(&self, line: usize) -> bool {
        let first = self.lines[line].first.map(|node| &self.nodes[node]);
        first.is_some_and(|node| node.is_heading && node.lines.len() > 1)
    }

    /// The line that starts what holds this one.
    pub fn holder(&self, line: usize) -> Option<usize> {
        let parent = self.nodes[self.lines[line].first?].parent?;
        Some(self.nodes[parent].lines.start)
    }

    /// The path to the line's value, such as `containers[name=web].image`.
    pub fn key(&self, line: usize) -> String {
        self.display(self.lines[line].node, true)
    }

    /// The path to all that starts on the line: a list item, rather than its first key.
    pub fn outer_key(&self, line: usize) -> String {
        let line = &self.lines[line];
        self.display(line.first.or(line.node), true)
    }

    /// A path that stays the same while list items come and go.
    pub fn stable_key(&self, line: usize) -> String {
        self.display(self.lines[line].node, false)
    }

    /// The line of a path in the first document, or of as much of it as has a line.
    pub fn line_of(&self, path: &[Position]) -> Option<usize> {
        let node = self.along(path).pop()?;
        Some(self.nodes[node].lines.start)
    }

    /// Whether an alias may repeat the value at the path, or a part of it.
    pub fn is_anchored(&self, path: &[Position]) -> bool {
        let along = self.along(path);
        let below = along.last().into_iter().flat_map(|&last| {
            let end = self.nodes[last].lines.end;
            (last..self.nodes.len()).take_while(move |&it| self.nodes[it].lines.start < end)
        });
        let mut nodes = along.iter().copied().chain(below);
        nodes.any(|node| self.nodes[node].has_anchor)
    }

    fn along(&self, path: &[Position]) -> Vec<usize> {
        let mut found: Vec<usize> = Vec::new();
        for step in path {
            let parent = found.last().copied();
            let is_next = |node: &Node| node.parent == parent && node.step == *step;
            match self.nodes.iter().position(is_next) {
                Some(node) => found.push(node),
                None => break,
            }
        }
        found
    }

    fn display(&self, node: Option<usize>, has_indexes: bool) -> String {
        let chain = Vec::from_iter(std::iter::successors(node, |&it| self.nodes[it].parent));
        let mut text = String::new();
        for node in chain.into_iter().rev().map(|it| &self.nodes[it]) {
            match (&node.step, &node.name) {
                (Position::Field(name), _) => path::push_field(&mut text, name),
                (Position::Index(_), Some(name)) => text += &format!("[name={name}]"),
                (Position::Index(index), None) if has_indexes => text += &format!("[{index}]"),
                (Position::Index(_), None) => text += "[]",
            }
        }
        text
    }
}

impl Builder {
    fn add(&mut self, line: &str) {
        let content = line.trim_start_matches(' ');
        let column = line.len() - content.len();
        self.text_of
            .take_if(|key| !content.is_empty() && column <= *key);
        let first_new = self.outline.nodes.len();
        let kind = if line == "---" || line.starts_with("--- ") {
            self.open.clear();
            self.outline.documents.push(Document::default());
            Kind::Separator
        } else if self.text_of.is_some() && !content.is_empty() {
            Kind::Text
        } else if content.is_empty() || content.starts_with('#') {
            Kind::Remark
        } else {
            self.add_entries(content, column)
        };
        let Outline {
            lines,
            nodes,
            documents,
        } = &mut self.outline;
        let (number, document) = (lines.len(), documents.len() - 1);
        if matches!(kind, Kind::Entry | Kind::Text) {
            for (_, node) in &self.open {
                nodes[*node].lines.end = number + 1;
            }
            let own = &mut documents[document].lines;
            *own = if own.end == 0 { number } else { own.start }..number + 1;
        }
        lines.push(Line {
            kind,
            first: (first_new < nodes.len()).then_some(first_new),
            node: self
                .open
                .last()
                .map(|it| it.1)
                .filter(|_| kind != Kind::Remark),
            document,
        });
    }

    fn add_entries(&mut self, mut content: &str, mut column: usize) -> Kind {
        let mut kind = Kind::Text;
        while (content == "-" || content.starts_with("- ")) && self.open.len() < MAX_DEPTH {
            self.open.retain(|(open, _)| *open <= column);
            let nodes = &self.outline.nodes;
            let is_item = |(open, node): &mut (usize, usize)| {
                *open == column && matches!(nodes[*node].step, Position::Index(_))
            };
            let index = match self.open.pop_if(is_item).map(|it| &nodes[it.1].step) {
                Some(Position::Index(previous)) => previous + 1,
                _ => 0,
            };
            let rest = content[1..].trim_start();
            self.push(column, Position::Index(index), rest, false);
            (column, content, kind) = (column + content.len() - rest.len(), rest, Kind::Entry);
        }
        let Some((key, value)) = split_key(content).filter(|_| self.open.len() < MAX_DEPTH) else {
            return kind;
        };
        self.open.retain(|(open, _)| *open < column);
        self.note_identity(key, scalar(value));
        let is_text = value.starts_with(['|', '>']);
        if is_text && !NESTED_YAML.contains(&key) {
            self.text_of = Some(column);
        }
        let is_heading = scalar(value).is_empty() || (is_text && self.text_of.is_none());
        self.push(column, Position::Field(key.to_owned()), value, is_heading);
        Kind::Entry
    }

    fn note_identity(&mut self, key: &str, value: &str) {
        let Outline {
            nodes, documents, ..
        } = &mut self.outline;
        let Some(document) = documents.last_mut() else {
            return;
        };
        match (key, self.open.last().map(|it| &mut nodes[it.1])) {
            ("kind", None) => value.clone_into(&mut document.kind),
            ("name", Some(parent)) => match &parent.step {
                Position::Index(_) if !value.contains([' ', '{']) => {
                    parent.name = Some(value.to_owned());
                }
                Position::Field(it) if it == "metadata" && parent.parent.is_none() => {
                    value.clone_into(&mut document.name);
                }
                _ => {}
            },
            ("metadata", None) => value.clone_into(&mut document.name),
            _ => {}
        }
    }

    fn push(&mut self, column: usize, step: Position, value: &str, is_heading: bool) {
        let number = self.outline.lines.len();
        let is_flow = value.starts_with(['{', '[']);
        self.outline.nodes.push(Node {
            parent: self.open.last().map(|it| it.1),
            step,
            lines: number..number + 1,
            name: None,
            is_heading,
            has_anchor: value.starts_with('&') || (is_flow && value.contains(" &")),
        });
        self.open.push((column, self.outline.nodes.len() - 1));
    }
}

/// `key: value` as its two parts.
pub fn split_key(content: &str) -> Option<(&str, &str)> {
    let (key, rest) = match content.chars().next()? {
        quote @ ('"' | '\'') => content[1..].split_once(quote)?,
        '{' | '[' => return None,
        _ => {
            let word = content.split(' ').next()?.strip_suffix(':')?;
            content.split_at(word.len())
        }
    };
    let value = rest.strip_prefix(':')?;
    (value.is_empty() || value.starts_with(' ')).then(|| (key, value.trim_start()))
}

/// A value without its comment and its quotes.
pub fn scalar(value: &str) -> &str {
    let bare = value.split(" #").next().filter(|it| !it.starts_with('#'));
    let bare = bare.unwrap_or_default().trim().trim_end_matches(',');
    match bare.trim_matches(['"', '\'']) {
        "" => bare,
        inner => inner,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(text: &str) -> Vec<String> {
        let outline = Outline::of(text.lines());
        Vec::from_iter((0..text.lines().count()).map(|line| outline.key(line)))
    }

    #[test]
    fn a_line_has_the_path_of_its_value() {
        let text = "a:\n  # b: 1\n  \"c.d\": 1\n  e:\n  - x\n  - image: y\n    name: z\nf: 2";
        let expected = [
            "a",
            "",
            "a[\"c.d\"]",
            "a.e",
            "a.e[0]",
            "a.e[name=z].image",
            "a.e[name=z].name",
            "f",
        ];
        assert_eq!(keys(text), expected);
    }

    #[test]
    fn only_values_and_patches_are_looked_into() {
        let text = "script: |\n  a: 1\n  # b\nvalues: |\n  a: 1";
        assert_eq!(
            keys(text),
            ["script", "script", "script", "values", "values.a"]
        );
    }

    #[test]
    fn an_anchor_covers_what_is_above_and_below_it() {
        let outline = Outline::of("a:\n  b: &x\n    c: 1\n  d: 2\ne: 3".lines());
        let is_anchored = |path: &str| {
            let path = path.split('.').map(|it| Position::Field(it.to_owned()));
            outline.is_anchored(&Vec::from_iter(path))
        };
        assert_eq!(
            ["a", "a.b.c", "a.d", "e"].map(is_anchored),
            [true, true, false, false]
        );
    }
}
