//! Parses what is inside an action: declarations, commands and their operands.

use super::lexer::Kind;
use super::parser::Parser;
use super::{Command, Operand, Pipeline, Span, Term};
use crate::error::Result;
use crate::template::budget;

/// Variables are found by searching, so their number bounds the cost of each use.
const MAX_VARIABLES: usize = 1000;

const PIPE: Kind = Kind::Symbol("|");
const CLOSING_PARENTHESIS: Kind = Kind::Symbol(")");

impl Parser<'_> {
    /// Reads a pipeline and the token that ends it. `context` is the keyword that it follows.
    pub fn pipeline(&mut self, context: &str, end: &Kind) -> Result<Pipeline> {
        let start = self.peek().span.start;
        let (variables, is_assignment) = self.declarations(context)?;
        let mut commands = Vec::new();
        while !self.eat(end) {
            commands.push(self.command(!commands.is_empty())?);
        }
        if commands.is_empty() {
            return Err(self.error(format!("missing value for {context}")));
        }
        let before_end = commands
            .last()
            .map(|command| command.arguments.last().unwrap_or(&command.head));
        let end = before_end.map_or(start, |operand| operand.span.end);
        Ok(Pipeline {
            variables,
            is_assignment,
            commands,
            span: Span { start, end },
        })
    }

    fn declarations(&mut self, context: &str) -> Result<(Vec<String>, bool)> {
        let mut variables = Vec::new();
        while let Kind::Variable(name) = self.peek().kind
            && let Some(&Kind::Symbol(symbol @ (":=" | "=" | ","))) = self.peek_second()
        {
            self.next();
            self.next();
            if self.scope.variables.len() > MAX_VARIABLES {
                let limit = format!("{MAX_VARIABLES} variables in scope");
                return Err(self.locate(budget::exceeded(limit)));
            }
            if !self.scope.variables.contains(&name) {
                self.scope.variables.push(name);
            }
            variables.push(name.to_owned());
            if symbol != "," {
                return Ok((variables, symbol == "="));
            }
            if context != "range" || variables.len() > 1 {
                return Err(self.error(format!("too many declarations in {context}")));
            }
            if !matches!(self.peek().kind, Kind::Variable(_)) {
                return Err(self.error("range can only initialize variables"));
            }
        }
        Ok((variables, false))
    }

    /// Reads a command, and the `|` after it if there is one.
    fn command(&mut self, is_piped_to: bool) -> Result<Command> {
        let head = self.operand()?;
        let is_constant = matches!(head.term, Term::Dot | Term::Nil | Term::Literal(_));
        if is_piped_to && is_constant && head.fields.is_empty() {
            return Err(self.error("non executable command in pipeline"));
        }
        let mut arguments = Vec::new();
        while !self.eat(&PIPE) {
            let next = self.peek();
            if next.kind == Kind::Close || next.kind == CLOSING_PARENTHESIS {
                break;
            }
            if !next.follows_space {
                self.next();
                return Err(self.error("unexpected token in operand"));
            }
            arguments.push(self.operand()?);
        }
        Ok(Command { head, arguments })
    }

    fn operand(&mut self) -> Result<Operand> {
        let first = self.peek();
        let term = match first.kind {
            Kind::Field(_) => Term::Dot,
            _ => self.term()?,
        };
        let mut fields = Vec::new();
        loop {
            let next = self.peek();
            let continues = !next.follows_space || next.span.start == first.span.start;
            match next.kind {
                Kind::Field(name) if continues => fields.push(name.to_owned()),
                _ => break,
            }
            self.next();
        }
        let is_constant = matches!(first.kind, Kind::Dot | Kind::Word("nil") | Kind::Literal(_));
        if is_constant && !fields.is_empty() {
            return Err(self.error("unexpected . after term"));
        }
        let span = Span {
            start: first.span.start,
            end: self.last.end,
        };
        Ok(Operand { term, fields, span })
    }

    fn term(&mut self) -> Result<Term> {
        match self.next() {
            Kind::Dot => Ok(Term::Dot),
            Kind::Word("nil") => Ok(Term::Nil),
            Kind::Literal(value) => Ok(Term::Literal(value)),
            Kind::Word(name) => self.function(name),
            Kind::Variable(name) if self.scope.variables.contains(&name) => {
                Ok(Term::Variable(name.to_owned()))
            }
            Kind::Variable(name) => Err(self.error(format!("undefined variable {name:?}"))),
            Kind::Symbol("(") => {
                let inner =
                    |parser: &mut Self| parser.pipeline("parentheses", &CLOSING_PARENTHESIS);
                Ok(Term::Group(Box::new(self.nested(inner)?)))
            }
            Kind::Close => Err(self.error("unclosed left paren")),
            _ => Err(self.error("unexpected token in command")),
        }
    }

    fn function(&mut self, name: &str) -> Result<Term> {
        let Some(function) = self.functions.get(name) else {
            let error = self.error(format!("function {name:?} not defined"));
            return Err(error.with_hint(format!("to read a parameter, write `.{name}`")));
        };
        if self.tree.functions.iter().all(|known| known.name != name) {
            self.tree.functions.push(function);
        }
        Ok(Term::Function(function))
    }
}
