//! The field path of a rule, written as the report prints paths or as a JSON pointer.

use serde_json::Value;

use super::rule::glob;
use crate::argocd::glob::Glob;
use crate::diff::path::Step;
use crate::error::{Error, Result};
use crate::manifest::scalar_text;

#[derive(Clone, Debug)]
pub struct FieldPath(Vec<Segment>);

#[derive(Clone, Debug)]
enum Segment {
    /// A field's name or an item's index.
    Name(Pattern),
    /// `[name=web]`: the items whose fields match.
    Selector(Vec<(String, Pattern)>),
    /// `**`: any number of levels.
    AnyDepth,
}

#[derive(Clone, Debug)]
enum Pattern {
    Quoted(String),
    Glob(Glob),
}

impl Pattern {
    fn matches(&self, text: &str) -> bool {
        match self {
            Self::Quoted(exact) => exact == text,
            Self::Glob(glob) => glob.matches(text),
        }
    }
}

impl FieldPath {
    pub fn parse(text: &str) -> Result<Self> {
        if let Some(pointer) = text.strip_prefix('/') {
            let names = pointer
                .split('/')
                .map(|name| name.replace("~1", "/").replace("~0", "~"));
            return names
                .map(|name| bare_segment(&name))
                .collect::<Result<_>>()
                .map(Self);
        }
        let mut rest = text;
        let mut segments = Vec::new();
        while segments.is_empty() || !rest.is_empty() {
            if !segments.is_empty() && !rest.starts_with(['.', '[']) {
                return Err(Error::new("expected `.` or `[` after `]`"));
            }
            skip(&mut rest, '.');
            segments.push(match skip(&mut rest, '[') {
                true => bracketed_segment(&mut rest)?,
                false => bare_segment(take_until(&mut rest, &['.', '[']))?,
            });
        }
        Ok(Self(segments))
    }
}

fn bare_segment(name: &str) -> Result<Segment> {
    match name {
        "**" => Ok(Segment::AnyDepth),
        _ => Ok(Segment::Name(Pattern::Glob(glob(name, "field name")?))),
    }
}

/// Reads what follows a `[`, up to and including its `]`.
fn bracketed_segment(rest: &mut &str) -> Result<Segment> {
    let is_selector = !rest.starts_with('"') && take_until(&mut { *rest }, &[']']).contains('=');
    let segment = if is_selector {
        let mut terms = Vec::new();
        while terms.is_empty() || skip(rest, ',') {
            let field = take_until(rest, &['=', ']']).trim().to_owned();
            if field.is_empty() || !skip(rest, '=') {
                return Err(Error::new("expected FIELD=VALUE in brackets"));
            }
            terms.push((field, pattern(rest, &[',', ']'])?));
        }
        Segment::Selector(terms)
    } else {
        Segment::Name(pattern(rest, &[']'])?)
    };
    match skip(rest, ']') {
        true => Ok(segment),
        false => Err(Error::new("a `[` is not closed")),
    }
}

fn pattern(rest: &mut &str, ends: &[char]) -> Result<Pattern> {
    if !rest.starts_with('"') {
        return glob(take_until(rest, ends), "value in brackets").map(Pattern::Glob);
    }
    let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
    let Some(Ok(text)) = strings.next() else {
        return Err(Error::new(
            "a quoted name is not closed, or has an invalid escape",
        ));
    };
    *rest = &rest[strings.byte_offset()..];
    Ok(Pattern::Quoted(text))
}

fn skip(rest: &mut &str, character: char) -> bool {
    rest.strip_prefix(character)
        .map(|after| *rest = after)
        .is_some()
}

fn take_until<'a>(rest: &mut &'a str, ends: &[char]) -> &'a str {
    let (taken, after) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
    *rest = after;
    taken
}

/// Follows several paths down an object at once.
pub struct Matcher<'p> {
    /// What is left of each path that has matched so far.
    tails: Vec<&'p [Segment]>,
}

impl<'p> Matcher<'p> {
    pub fn new(paths: &[&'p FieldPath]) -> Self {
        Self::of(paths.iter().map(|path| path.0.as_slice()))
    }

    fn of(candidates: impl IntoIterator<Item = &'p [Segment]>) -> Self {
        let mut tails = Vec::new();
        for mut tail in candidates {
            tails.push(tail);
            while let [Segment::AnyDepth, rest @ ..] = tail {
                tails.push(rest);
                tail = rest;
            }
        }
        // `**` reaches one tail by many routes, whose number would grow with every level.
        tails.sort_by_key(|tail| (tail.as_ptr(), tail.len()));
        tails.dedup_by_key(|tail| (tail.as_ptr(), tail.len()));
        Self { tails }
    }

    /// Whether a path names this place or one above it.
    pub fn is_complete(&self) -> bool {
        self.tails.iter().any(|tail| tail.is_empty())
    }

    pub fn enter(&self, step: &Step) -> Self {
        let tails = self.tails.iter();
        Self::of(
            tails
                .flat_map(|tail| [advance(tail, step), advance_dotted(tail, step)])
                .flatten(),
        )
    }

    /// Whether the paths name everything in `value`, as with new labels that are all ignored.
    pub fn covers(&self, value: &Value) -> bool {
        match value {
            _ if self.is_complete() => true,
            Value::Object(fields) if !fields.is_empty() => fields
                .iter()
                .all(|(name, field)| self.enter(&Step::Field(name)).covers(field)),
            Value::Array(items) if !items.is_empty() => {
                items.iter().enumerate().all(|(index, value)| {
                    let step = Step::Item {
                        value,
                        key: &[],
                        old_index: index,
                        new_index: index,
                    };
                    self.enter(&step).covers(value)
                })
            }
            _ => false,
        }
    }
}

fn advance<'p>(tail: &'p [Segment], step: &Step) -> Option<&'p [Segment]> {
    let matches = match (tail.first(), step) {
        (None | Some(Segment::AnyDepth), _) => return Some(tail),
        (Some(Segment::Name(pattern)), Step::Field(name)) => pattern.matches(name),
        (Some(Segment::Name(pattern)), Step::Item { new_index, .. }) => {
            pattern.matches(&new_index.to_string())
        }
        (Some(Segment::Selector(terms)), Step::Item { value, .. }) => {
            terms.iter().all(|(name, pattern)| {
                value
                    .get(name)
                    .is_some_and(|field| pattern.matches(&scalar_text(field)))
            })
        }
        (Some(Segment::Selector(_)), Step::Field(_)) => false,
    };
    matches.then(|| &tail[1..])
}

/// Lets `labels.helm.sh/chart` name the label `helm.sh/chart` without quotes.
fn advance_dotted<'p>(tail: &'p [Segment], step: &Step) -> Option<&'p [Segment]> {
    let Step::Field(name) = step else {
        return None;
    };
    name.split('.').try_fold(tail, |tail, part| match tail {
        [Segment::Name(Pattern::Glob(glob)), rest @ ..] if glob.matches(part) => Some(rest),
        _ => None,
    })
}
