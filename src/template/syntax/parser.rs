//! Parses the structure of a template: text, actions and blocks.

use std::{mem, vec};

use super::lexer::{Kind, Token, tokenize};
use super::{Branch, Choice, Node, Source, Span, Tree};
use crate::error::{Error, Result};
use crate::template::{Functions, Value, budget};

pub fn parse(source: Source<'_>, functions: &Functions) -> Result<Tree> {
    let mut parser = Parser {
        source,
        functions,
        tokens: tokenize(source)?.into_iter(),
        last: Span { start: 0, end: 0 },
        scope: Scope::new(),
        depth: 0,
        tree: Tree::default(),
    };
    match parser.nodes()? {
        (root, Ending::Input) => Ok(Tree {
            root,
            ..parser.tree
        }),
        (_, Ending::End) => Err(parser.error("unexpected {{end}}")),
        (_, Ending::Else) => Err(parser.error("unexpected {{else}}")),
    }
}

pub(super) struct Parser<'a> {
    source: Source<'a>,
    pub functions: &'a Functions,
    tokens: vec::IntoIter<Token<'a>>,
    /// The token that was taken last, which is where errors point.
    pub last: Span,
    pub scope: Scope<'a>,
    depth: usize,
    pub tree: Tree,
}

/// What a `define` or `block` does not inherit from its surroundings.
pub(super) struct Scope<'a> {
    pub variables: Vec<&'a str>,
    in_range: bool,
}

impl Scope<'_> {
    fn new() -> Self {
        Self {
            variables: vec!["$"],
            in_range: false,
        }
    }
}

/// The keyword that ended a run of nodes. The rest of its action has not been read.
#[derive(PartialEq)]
enum Ending {
    Input,
    End,
    Else,
}

impl<'a> Parser<'a> {
    pub fn peek(&self) -> Token<'a> {
        let end = self.source.text.len();
        self.tokens.as_slice().first().cloned().unwrap_or(Token {
            kind: Kind::EndOfInput,
            span: Span { start: end, end },
            follows_space: false,
        })
    }

    pub fn next(&mut self) -> Kind<'a> {
        let token = self.peek();
        self.tokens.next();
        self.last = token.span;
        token.kind
    }

    /// Takes the next token if it is this one.
    pub fn eat(&mut self, kind: &Kind) -> bool {
        let next = self.tokens.as_slice().first();
        let is_next = next.is_some_and(|token| token.kind == *kind);
        if is_next {
            self.next();
        }
        is_next
    }

    /// The kind of the token after the next.
    pub fn peek_second(&self) -> Option<&Kind<'a>> {
        self.tokens.as_slice().get(1).map(|token| &token.kind)
    }

    pub fn locate(&self, error: Error) -> Error {
        self.last.locate(self.source, error)
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        self.locate(Error::new(message))
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == budget::MAX_NESTING {
            return Err(self.locate(budget::too_deep(budget::MAX_NESTING)));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    fn close(&mut self) -> Result<()> {
        match self.next() {
            Kind::Close => Ok(()),
            _ => Err(self.error("unexpected token where the action should end")),
        }
    }

    fn nodes(&mut self) -> Result<(Vec<Node>, Ending)> {
        let mut nodes = Vec::new();
        loop {
            match self.next() {
                Kind::EndOfInput => return Ok((nodes, Ending::Input)),
                Kind::Text(text) => nodes.push(Node::Text(text.to_owned(), self.last)),
                _ if self.eat(&Kind::Word("end")) => return Ok((nodes, Ending::End)),
                _ if self.eat(&Kind::Word("else")) => return Ok((nodes, Ending::Else)),
                _ if self.depth == 0 && self.eat(&Kind::Word("define")) => {
                    let name = self.template_name()?;
                    self.close()?;
                    self.definition(name)?;
                }
                _ => nodes.push(self.action()?),
            }
        }
    }

    fn action(&mut self) -> Result<Node> {
        let Kind::Word(
            keyword @ ("if" | "with" | "range" | "template" | "block" | "break" | "continue"),
        ) = self.peek().kind
        else {
            return self.pipeline("command", &Kind::Close).map(Node::Action);
        };
        self.next();
        match keyword {
            "if" => self.choice(keyword).map(Node::If),
            "with" => self.choice(keyword).map(Node::With),
            "range" => self.range(),
            "template" | "block" => self.template_call(keyword),
            _ if !self.scope.in_range => {
                Err(self.error(format!("{{{{{keyword}}}}} outside {{{{range}}}}")))
            }
            "break" => self.close().map(|()| Node::Break),
            _ => self.close().map(|()| Node::Continue),
        }
    }

    /// The nodes up to an `else`, in which case the flag is set, or through an `{{end}}`.
    fn body(&mut self) -> Result<(Vec<Node>, bool)> {
        match self.nested(Self::nodes)? {
            (nodes, Ending::Else) => Ok((nodes, true)),
            (nodes, Ending::End) => self.close().map(|()| (nodes, false)),
            (_, Ending::Input) => Err(self
                .error("unexpected EOF")
                .with_hint("close each block with `{{ end }}` in the same string")),
        }
    }

    fn last_body(&mut self) -> Result<Vec<Node>> {
        match self.body()? {
            (nodes, false) => Ok(nodes),
            (_, true) => Err(self.error("expected end; found {{else}}")),
        }
    }

    fn otherwise(&mut self, has_else: bool) -> Result<Vec<Node>> {
        if !has_else {
            return Ok(Vec::new());
        }
        self.close()?;
        self.last_body()
    }

    fn choice(&mut self, keyword: &str) -> Result<Choice> {
        let outer_variables = self.scope.variables.len();
        let mut branches = Vec::new();
        let otherwise = loop {
            let pipeline = self.pipeline(keyword, &Kind::Close)?;
            let (body, has_else) = self.body()?;
            branches.push(Branch { pipeline, body });
            if !(has_else && self.eat(&Kind::Word(keyword))) {
                break self.otherwise(has_else)?;
            }
            self.tree.has_else_with |= keyword == "with";
        };
        self.scope.variables.truncate(outer_variables);
        Ok(Choice {
            branches,
            otherwise,
        })
    }

    fn range(&mut self) -> Result<Node> {
        let outer_variables = self.scope.variables.len();
        let pipeline = self.pipeline("range", &Kind::Close)?;
        let was_in_range = mem::replace(&mut self.scope.in_range, true);
        let (body, has_else) = self.body()?;
        self.scope.in_range = was_in_range;
        let otherwise = self.otherwise(has_else)?;
        self.scope.variables.truncate(outer_variables);
        Ok(Node::Range(Branch { pipeline, body }, otherwise))
    }

    fn template_name(&mut self) -> Result<String> {
        match self.next() {
            Kind::Literal(Value::String(name)) => Ok(name.to_string()),
            _ => Err(self.error("expected the name of a template, in quotes")),
        }
    }

    fn template_call(&mut self, keyword: &str) -> Result<Node> {
        let name = self.template_name()?;
        let span = self.last;
        let argument = if keyword == "template" && self.eat(&Kind::Close) {
            None
        } else {
            Some(self.pipeline(keyword, &Kind::Close)?)
        };
        if keyword == "block" {
            self.definition(name.clone())?;
        }
        Ok(Node::Template {
            name,
            argument,
            span,
        })
    }

    fn definition(&mut self, name: String) -> Result<()> {
        let outer_scope = mem::replace(&mut self.scope, Scope::new());
        let body = self.last_body()?;
        self.scope = outer_scope;
        let earlier = self.tree.definitions.get(&name);
        if earlier.is_none_or(|nodes| is_blank(nodes)) {
            self.tree.definitions.insert(name, body);
        } else if !is_blank(&body) {
            return Err(self.error(format!("multiple definition of template {name:?}")));
        }
        Ok(())
    }
}

pub fn is_blank(nodes: &[Node]) -> bool {
    let is_space = |node: &Node| matches!(node, Node::Text(text, _) if text.trim().is_empty());
    nodes.iter().all(is_space)
}
