//! The syntax tree of a template, and how text becomes one.

mod lexer;
mod literal;
mod parser;
mod pipeline;

use std::collections::HashMap;

pub use parser::{is_blank, parse};

use super::{Function, Value};
use crate::error::Error;

#[derive(Debug, Default)]
pub struct Tree {
    pub root: Vec<Node>,
    /// The templates made by `define` and `block`.
    pub definitions: HashMap<String, Vec<Node>>,
    /// Every function that is called anywhere.
    pub functions: Vec<Function>,
    pub has_else_with: bool,
}

/// The text of a template, and its file's name if it has one.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub file: &'a str,
    pub text: &'a str,
}

#[derive(Debug)]
pub enum Node {
    Text(String, Span),
    Action(Pipeline),
    If(Choice),
    With(Choice),
    Range(Branch, Vec<Node>),
    Template {
        name: String,
        argument: Option<Pipeline>,
        span: Span,
    },
    Break,
    Continue,
}

/// An `if` or a `with`, followed by each `else if` or `else with`, and the final `else`.
#[derive(Debug)]
pub struct Choice {
    pub branches: Vec<Branch>,
    pub otherwise: Vec<Node>,
}

#[derive(Debug)]
pub struct Branch {
    pub pipeline: Pipeline,
    pub body: Vec<Node>,
}

#[derive(Debug)]
pub struct Pipeline {
    /// The variables before `:=` or `=`.
    pub variables: Vec<String>,
    pub is_assignment: bool,
    pub commands: Vec<Command>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Command {
    pub head: Operand,
    pub arguments: Vec<Operand>,
}

/// A term and the fields that are read from it, such as `$app.metadata.name`.
#[derive(Debug)]
pub struct Operand {
    pub term: Term,
    pub fields: Vec<String>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Term {
    Dot,
    Nil,
    Literal(Value),
    Variable(String),
    Function(Function),
    Group(Box<Pipeline>),
}

/// A range of bytes in the source.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// Puts the position, and the first words found there, in front of an error.
    #[cold]
    pub fn locate(self, source: Source<'_>, error: Error) -> Error {
        const EXCERPT_LENGTH: usize = 40;
        let Source { file, text: source } = source;
        let before = source.get(..self.start).unwrap_or(source);
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        let text = source.get(self.start..self.end).unwrap_or_default();
        let first_line = text.lines().next().unwrap_or_default();
        let excerpt: String = first_line.chars().take(EXCERPT_LENGTH).collect();
        let position = match file {
            "" => format!("template line {line}, column {column}"),
            _ => format!("{file}:{line}:{column}"),
        };
        if excerpt.is_empty() {
            error.context(position)
        } else {
            error.context(format_args!("{position}, at <{excerpt}>"))
        }
    }
}
