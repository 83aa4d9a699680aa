//! Reads the directives of Go's `Sprintf`. Like Go, it reports a faulty one in the output.

use super::verb::Verb;
use crate::error::Result;
use crate::template::{Value, budget};

/// Go refuses a width or precision above this.
const MAX_NUMBER: usize = 1_000_000;

pub fn format(format: &str, arguments: &[Value]) -> Result<String> {
    let mut printer = Printer {
        rest: format,
        arguments,
        next_argument: 0,
        is_reordered: false,
        has_bad_index: false,
        weight: 0,
        output: String::new(),
    };
    while let Some((text, directive)) = printer.rest.split_once('%') {
        printer.output.push_str(text);
        printer.rest = directive;
        printer.directive()?;
    }
    printer.output.push_str(printer.rest);
    printer.report_unused_arguments();
    Ok(printer.output)
}

struct Printer<'a> {
    rest: &'a str,
    arguments: &'a [Value],
    next_argument: usize,
    /// Whether any directive chose an argument with `[n]`.
    is_reordered: bool,
    has_bad_index: bool,
    /// Of the arguments formatted so far. With `[n]`, one can be formatted many times.
    weight: usize,
    output: String,
}

impl<'a> Printer<'a> {
    fn directive(&mut self) -> Result<()> {
        self.has_bad_index = false;
        let mut verb = self.modifiers();
        let mut rest = self.rest.chars();
        let letter = rest.next();
        self.rest = rest.as_str();
        match letter {
            None => self.output.push_str("%!(NOVERB)"),
            Some('%') => self.output.push('%'),
            Some(letter) if self.has_bad_index => {
                self.output.push_str(&format!("%!{letter}(BADINDEX)"));
            }
            Some(letter) => match self.take_argument() {
                Some(argument) => {
                    self.weight += budget::weigh(argument)?;
                    budget::check_weight(self.weight)?;
                    verb.letter = letter;
                    verb.write(argument, &mut self.output)?;
                }
                None => self.output.push_str(&format!("%!{letter}(MISSING)")),
            },
        }
        budget::check_text(self.output.len())
    }

    /// Reads the flags, width, precision and argument indexes before a verb's letter.
    fn modifiers(&mut self) -> Verb {
        let flags = self.take_while(|c| "+-# 0".contains(c));
        let mut verb = Verb::with_flags(flags);
        let mut after_index = self.index();
        if self.eat('*') {
            let width = self.starred_number();
            if width.is_none() {
                self.output.push_str("%!(BADWIDTH)");
            }
            verb.pads_right |= width.is_some_and(i64::is_negative);
            verb.width = width.unwrap_or_default().unsigned_abs() as usize;
            after_index = false;
        } else if let Some(width) = self.number() {
            verb.width = width;
            self.has_bad_index |= after_index;
        }
        if self.rest.len() > 1 && self.eat('.') {
            self.has_bad_index |= after_index;
            after_index = self.index();
            if self.eat('*') {
                verb.precision = self.starred_number().and_then(|n| n.try_into().ok());
                if verb.precision.is_none() {
                    self.output.push_str("%!(BADPREC)");
                }
                after_index = false;
            } else {
                verb.precision = Some(self.number().unwrap_or_default());
            }
        }
        if !after_index {
            self.index();
        }
        verb
    }

    fn eat(&mut self, expected: char) -> bool {
        let rest = self.rest.strip_prefix(expected);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let length = self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn number(&mut self) -> Option<usize> {
        let digits = self.take_while(|c| c.is_ascii_digit());
        let number = digits
            .parse::<usize>()
            .ok()
            .filter(|n| n / 10 <= MAX_NUMBER);
        if number.is_none() && !digits.is_empty() {
            self.rest = "";
        }
        number
    }

    fn starred_number(&mut self) -> Option<i64> {
        let number = self.take_argument()?.as_integer();
        number.filter(|number| number.unsigned_abs() <= MAX_NUMBER as u64)
    }

    fn take_argument(&mut self) -> Option<&'a Value> {
        let argument = self.arguments.get(self.next_argument)?;
        self.next_argument += 1;
        Some(argument)
    }

    /// Reads `[n]`, and tells whether there was one.
    fn index(&mut self) -> bool {
        const LONGEST: usize = 20;
        if !self.eat('[') {
            return false;
        }
        self.is_reordered = true;
        let end = self
            .rest
            .bytes()
            .take(LONGEST)
            .position(|byte| byte == b']');
        let number = end.and_then(|end| {
            let digits = &self.rest[..end];
            self.rest = &self.rest[end + 1..];
            digits.parse::<usize>().ok()
        });
        match number {
            Some(number) if (1..=self.arguments.len()).contains(&number) => {
                self.next_argument = number - 1;
            }
            _ => self.has_bad_index = true,
        }
        number.is_some()
    }

    fn report_unused_arguments(&mut self) {
        let describe = |value: &Value| match value {
            Value::Nil => value.to_string(),
            _ => format!("{}={value}", value.type_name()),
        };
        let unused = self.arguments.iter().skip(self.next_argument);
        let unused: Vec<String> = unused.map(describe).collect();
        if !self.is_reordered && !unused.is_empty() {
            self.output
                .push_str(&format!("%!(EXTRA {})", unused.join(", ")));
        }
    }
}
