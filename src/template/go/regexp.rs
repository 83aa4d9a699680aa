//! Compiles Go's regular expressions by rewriting them for the `regex` crate.
//!
//! The two agree on matching but not on spelling: in Go `\d`, `\s`, `\w` and `\b` are ASCII only,
//! a stray `{` is a literal, and character classes do not nest.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use regex::Regex;

use super::text::control_character;
use crate::error::Result;
use crate::template::budget;

const MAX_CACHED: usize = 64;
const MAX_REPEAT: u32 = 1000;

thread_local! {
    /// A template runs once per set of parameters, and compiling costs far more than matching.
    static CACHE: RefCell<HashMap<String, Rc<Regex>>> = RefCell::default();
}

/// Gives `None` for a malformed pattern, and fails on one that is too large.
pub fn compile(pattern: &str) -> Result<Option<Rc<Regex>>> {
    CACHE.with_borrow_mut(|cache| {
        if let Some(regex) = cache.get(pattern) {
            return Ok(Some(Rc::clone(regex)));
        }
        let rewritten = Rewriter { rest: pattern }.pattern();
        let regex = match rewritten.map(|text| Regex::new(&text)) {
            Some(Ok(regex)) => Rc::new(regex),
            Some(Err(regex::Error::Syntax(_))) | None => return Ok(None),
            Some(Err(_)) => {
                return Err(budget::exceeded("10 MiB in a compiled regular expression"));
            }
        };
        if cache.len() == MAX_CACHED {
            cache.clear();
        }
        cache.insert(pattern.to_owned(), Rc::clone(&regex));
        Ok(Some(regex))
    })
}

/// What an escape, or one member of a class, stands for.
enum Atom {
    Character(char),
    Class(String),
}

impl Atom {
    fn spelling(self) -> String {
        match self {
            Self::Character(c) => regex::escape(c.encode_utf8(&mut [0; 4])),
            Self::Class(class) => class,
        }
    }
}

/// Its methods give `None` for syntax that Go refuses.
struct Rewriter<'a> {
    rest: &'a str,
}

impl<'a> Rewriter<'a> {
    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let rest = self.rest.strip_prefix(prefix);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    /// Takes the text before `end`, and passes `end`.
    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(taken)
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let length = self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn pattern(mut self) -> Option<String> {
        let mut rewritten = String::new();
        let mut after_repetition = false;
        while let Some(c) = self.next() {
            let repetition = match c {
                '*' | '+' | '?' => Some(c.to_string()),
                '{' => self.counted_repetition()?,
                _ => None,
            };
            if repetition.is_some() && after_repetition {
                return None;
            }
            after_repetition = repetition.is_some();
            rewritten += &match (repetition, c) {
                (Some(repetition), _) if self.eat("?") => repetition + "?",
                (Some(repetition), _) => repetition,
                (None, '\\') => self.escape_outside_class()?,
                (None, '[') => self.class()?,
                (None, '(') => self.group_opening()?,
                (None, ')' | '|' | '.' | '^' | '$') => c.to_string(),
                (None, _) => Atom::Character(c).spelling(),
            };
        }
        Some(rewritten)
    }

    /// Reads what follows `{`, or gives `Some(None)` if the brace is an ordinary character.
    fn counted_repetition(&mut self) -> Option<Option<String>> {
        let start = self.rest;
        let counts = self.take_while(|c| c.is_ascii_digit() || c == ',');
        let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
        let is_count = |text: &str| !text.contains(',') && (text == "0" || !text.starts_with('0'));
        if least.is_empty() || !is_count(least) || !is_count(most) || !self.eat("}") {
            self.rest = start;
            return Some(None);
        }
        let is_small =
            |text: &str| text.is_empty() || text.parse().is_ok_and(|n: u32| n <= MAX_REPEAT);
        (is_small(least) && is_small(most)).then(|| Some(format!("{{{counts}}}")))
    }

    fn group_opening(&mut self) -> Option<String> {
        if !self.eat("?") {
            return Some("(".to_owned());
        }
        if self.eat("P<") || self.eat("<") {
            return Some(format!("(?P<{}>", self.until(">")?));
        }
        match (self.take_while(|c| "imsU-".contains(c)), self.next()?) {
            ("", ')') => Some(String::new()),
            (flags, end @ (':' | ')')) => Some(format!("(?{flags}{end}")),
            _ => None,
        }
    }

    fn escape_outside_class(&mut self) -> Option<String> {
        if self.eat("Q") {
            let literal = self.until(r"\E");
            return Some(regex::escape(
                literal.unwrap_or_else(|| self.take_while(|_| true)),
            ));
        }
        let assertions = [
            ("A", r"\A"),
            ("z", r"\z"),
            ("b", r"(?-u:\b)"),
            ("B", r"(?-u:\B)"),
        ];
        match assertions.into_iter().find(|(letter, _)| self.eat(letter)) {
            Some((_, assertion)) => Some(assertion.to_owned()),
            None => self.escape().map(Atom::spelling),
        }
    }

    fn escape(&mut self) -> Option<Atom> {
        let letter = self.next()?;
        let negation = if letter.is_ascii_uppercase() { "^" } else { "" };
        let class = |members: &str| Some(Atom::Class(format!("[{negation}{members}]")));
        let character = match letter {
            'd' | 'D' => return class("0-9"),
            's' | 'S' => return class(r"\t\n\f\r "),
            'w' | 'W' => return class("0-9A-Za-z_"),
            'p' | 'P' => return class(&self.unicode_class()?),
            'x' => self.hexadecimal()?,
            '0'..='7' => self.octal(letter)?,
            'a' | 'f' | 'n' | 'r' | 't' | 'v' => control_character(letter)?,
            _ if letter.is_ascii() && !letter.is_ascii_alphanumeric() => letter,
            _ => return None,
        };
        Some(Atom::Character(character))
    }

    fn unicode_class(&mut self) -> Option<String> {
        if self.eat("{^") {
            Some(format!(r"\P{{{}}}", self.until("}")?))
        } else if self.eat("{") {
            Some(format!(r"\p{{{}}}", self.until("}")?))
        } else {
            Some(format!(r"\p{}", self.next()?))
        }
    }

    fn hexadecimal(&mut self) -> Option<char> {
        let digits = if self.eat("{") {
            self.until("}")?.to_owned()
        } else {
            String::from_iter([self.next()?, self.next()?])
        };
        char::from_u32(u32::from_str_radix(&digits, 16).ok()?)
    }

    fn octal(&mut self, first: char) -> Option<char> {
        let mut digits = first.to_string();
        while digits.len() < 3 && self.rest.starts_with(|c: char| c.is_digit(8)) {
            digits.extend(self.next());
        }
        let is_backreference = digits.len() == 1 && first != '0';
        char::from_u32(u32::from_str_radix(&digits, 8).ok()?).filter(|_| !is_backreference)
    }

    fn class(&mut self) -> Option<String> {
        let mut class = String::from(if self.eat("^") { "[^" } else { "[" });
        // The first member may be `]`.
        loop {
            let member = self.class_member()?;
            let starts_range = matches!(member, Atom::Character(_)) && !self.rest.starts_with("-]");
            class += &member.spelling();
            if starts_range && self.eat("-") {
                let last @ Atom::Character(_) = self.class_character()? else {
                    return None;
                };
                class += &format!("-{}", last.spelling());
            }
            if self.eat("]") {
                return Some(class + "]");
            }
        }
    }

    fn class_member(&mut self) -> Option<Atom> {
        let start = self.rest;
        if self.eat("[:") {
            let name = self.take_while(|c| c.is_ascii_lowercase() || c == '^');
            if self.eat(":]") {
                return Some(Atom::Class(format!("[:{name}:]")));
            }
            self.rest = start;
        }
        self.class_character()
    }

    fn class_character(&mut self) -> Option<Atom> {
        match self.next()? {
            '\\' => self.escape(),
            c => Some(Atom::Character(c)),
        }
    }
}
