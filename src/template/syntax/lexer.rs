//! Cuts a template into tokens, dropping comments and the space that `{{-` and `-}}` trim.

use super::{Source, Span, literal};
use crate::error::{Error, Result};
use crate::template::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind<'a> {
    Text(&'a str),
    Open,
    Close,
    /// A keyword or the name of a function.
    Word(&'a str),
    /// `.name`, without the dot.
    Field(&'a str),
    /// `$name`, with the dollar sign.
    Variable(&'a str),
    Dot,
    Literal(Value),
    Symbol(&'static str),
    EndOfInput,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind<'a>,
    pub span: Span,
    /// Tells `.a .b` from `.a.b`.
    pub follows_space: bool,
}

const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];
const SYMBOLS: [&str; 6] = [":=", "=", "|", "(", ")", ","];

pub fn tokenize(source: Source<'_>) -> Result<Vec<Token<'_>>> {
    let mut lexer = Lexer {
        source: source.text,
        position: 0,
        start: 0,
        tokens: Vec::new(),
    };
    match lexer.run() {
        Ok(()) => Ok(lexer.tokens),
        Err(error) => Err(lexer.span().locate(source, error)),
    }
}

struct Lexer<'a> {
    source: &'a str,
    position: usize,
    /// Where the token that is being read began.
    start: usize,
    tokens: Vec<Token<'a>>,
}

impl<'a> Lexer<'a> {
    fn run(&mut self) -> Result<()> {
        while let Some(length) = memchr::memmem::find(self.rest().as_bytes(), b"{{") {
            let trims = has_trim_marker(&self.rest()[length + 2..]);
            self.text(length, trims);
            self.advance(if trims { 4 } else { 2 });
            if self.rest().starts_with("/*") {
                self.comment()?;
            } else {
                self.action()?;
            }
        }
        self.text(self.rest().len(), false);
        Ok(())
    }

    fn rest(&self) -> &'a str {
        &self.source[self.position..]
    }

    fn span(&self) -> Span {
        Span {
            start: self.start,
            end: self.position,
        }
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let taken = &self.rest()[..length];
        self.position += length;
        taken
    }

    fn advance_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        self.advance(rest.find(|c| !wanted(c)).unwrap_or(rest.len()))
    }

    fn push(&mut self, kind: Kind<'a>, follows_space: bool) {
        self.tokens.push(Token {
            kind,
            span: self.span(),
            follows_space,
        });
    }

    fn text(&mut self, length: usize, trims_end: bool) {
        self.start = self.position;
        let mut text = self.advance(length);
        if trims_end {
            text = text.trim_end_matches(SPACE);
        }
        if !text.is_empty() {
            self.push(Kind::Text(text), false);
        }
        self.start = self.position;
    }

    fn comment(&mut self) -> Result<()> {
        self.advance(2);
        let length = self.rest().find("*/");
        self.advance(length.ok_or_else(|| Error::new("unclosed comment"))? + 2);
        if !self.close() {
            return Err(Error::new("comment ends before closing delimiter"));
        }
        Ok(())
    }

    /// Passes `}}`, or ` -}}` and the space after it, if that is next.
    fn close(&mut self) -> bool {
        let rest = self.rest();
        if rest.starts_with("}}") {
            self.advance(2);
        } else if rest
            .strip_prefix(SPACE)
            .is_some_and(|r| r.starts_with("-}}"))
        {
            self.advance(4);
            self.advance_while(|c| SPACE.contains(&c));
        } else {
            return false;
        }
        true
    }

    fn action(&mut self) -> Result<()> {
        let opening = self.start;
        self.push(Kind::Open, false);
        let mut follows_space = false;
        loop {
            self.start = self.position;
            if self.close() {
                self.push(Kind::Close, follows_space);
                return Ok(());
            }
            let Some(next) = self.rest().chars().next() else {
                self.start = opening;
                return Err(Error::new("unclosed action").with_hint("end it with `}}`"));
            };
            if SPACE.contains(&next) {
                self.advance(1);
            } else {
                let kind = self.token(next)?;
                self.push(kind, follows_space);
            }
            follows_space = SPACE.contains(&next);
        }
    }

    fn token(&mut self, first: char) -> Result<Kind<'a>> {
        let rest = self.rest();
        if let Some(symbol) = SYMBOLS.into_iter().find(|s| rest.starts_with(s)) {
            self.advance(symbol.len());
            return Ok(Kind::Symbol(symbol));
        }
        let digit_follows = rest.as_bytes().get(1).is_some_and(u8::is_ascii_digit);
        match first {
            '"' | '\'' | '`' => literal::quoted(self.quoted(first)?).map(Kind::Literal),
            '.' if !digit_follows => Ok(match self.name(1)? {
                "." => Kind::Dot,
                field => Kind::Field(&field[1..]),
            }),
            '.' | '+' | '-' | '0'..='9' => literal::number(self.number()).map(Kind::Literal),
            '$' => self.name(1).map(Kind::Variable),
            _ if is_name_character(first) => Ok(match self.name(0)? {
                "true" => Kind::Literal(true.into()),
                "false" => Kind::Literal(false.into()),
                word => Kind::Word(word),
            }),
            _ => Err(Error::new(format!("unexpected {first:?} in action"))),
        }
    }

    fn name(&mut self, prefix_length: usize) -> Result<&'a str> {
        self.advance(prefix_length);
        self.advance_while(is_name_character);
        let name = &self.source[self.start..self.position];
        let rest = self.rest();
        match rest.chars().next() {
            Some(c) if !SPACE.contains(&c) && !".,|:()".contains(c) && !rest.starts_with("}}") => {
                let error = Error::new(format!("bad character U+{:04X} {c:?}", u32::from(c)));
                Err(error.with_hint(
                    "a name has only letters, digits and `_`; read other keys with `index`",
                ))
            }
            _ => Ok(name),
        }
    }

    /// Takes everything that could belong to a number; `literal` decides whether it is one.
    fn number(&mut self) -> &'a str {
        self.advance(1);
        loop {
            let part = self.advance_while(|c| is_name_character(c) || c == '.');
            if !(part.ends_with(['e', 'E', 'p', 'P']) && self.rest().starts_with(['+', '-'])) {
                return &self.source[self.start..self.position];
            }
            self.advance(1);
        }
    }

    fn quoted(&mut self, quote: char) -> Result<&'a str> {
        let is_raw = quote == '`';
        let mut characters = self.rest().char_indices().skip(1);
        while let Some((offset, c)) = characters.next() {
            match c {
                _ if c == quote => return Ok(self.advance(offset + 1)),
                '\n' if !is_raw => break,
                '\\' if !is_raw => _ = characters.next(),
                _ => {}
            }
        }
        Err(Error::new("unterminated quoted string"))
    }
}

fn has_trim_marker(after_delimiter: &str) -> bool {
    let after_dash = after_delimiter.strip_prefix('-');
    after_dash.is_some_and(|rest| rest.starts_with(SPACE))
}

fn is_name_character(c: char) -> bool {
    c == '_' || c.is_alphanumeric()
}
