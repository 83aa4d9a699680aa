//! Go's `text/template` with the functions of Sprig 3.3.0.
//!
//! Parse a [`Template`] once against a set of [`Functions`], then execute it with a [`Value`] as
//! often as needed, from any thread. Nothing here reads the environment or the network, so Sprig's
//! `env`, `expandenv` and `getHostByName` do not exist.
//!
//! Templates that call one another go into a [`Library`], and share a [`Run`].

mod budget;
mod builtins;
mod evaluate;
mod execute;
mod function;
mod go;
mod library;
mod object;
mod run;
mod sprig;
mod syntax;
#[cfg(test)]
mod tests;
mod usage;
mod value;

pub use budget::{Content, Limits, unsupported};
pub use execute::erase_no_value;
pub use function::{Args, Function, Functions, Param, ok};
pub use go::duration::{format_duration, parse_duration};
pub use go::regexp::compile as compile_regexp;
pub use go::text::is_printable;
pub use go::{path, yaml};
pub use library::Library;
pub use object::{NamedType, Object, Struct};
pub use run::{Chance, Dialect, Options, Run, Trace};
pub use usage::{ANY as ANY_KEY, Footprint, Keys, Shapes, Usage};
pub use value::{Element, List, Map, Value};

use crate::error::{Error, Result};
use function::Effect;

/// What `.key` gives when a map has no such key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MissingKey {
    /// [`Value::Missing`], which prints as `<no value>`.
    #[default]
    Invalid,
    /// The empty string from a string map, and nil from any other.
    Zero,
    Error,
}

impl MissingKey {
    /// Reads an option as Go's `Template.Option` takes it, such as `missingkey=error`.
    pub fn from_option(option: &str) -> Result<Self> {
        match option {
            "missingkey=default" | "missingkey=invalid" => Ok(Self::Invalid),
            "missingkey=zero" => Ok(Self::Zero),
            "missingkey=error" => Ok(Self::Error),
            _ => Err(
                Error::new(format!("unrecognized template option {option:?}"))
                    .with_hint("use missingkey=default, invalid, zero or error"),
            ),
        }
    }
}

/// A parsed template. Its errors start with a line and a column, and go on in Go's words.
#[derive(Debug)]
pub struct Template {
    source: String,
    tree: syntax::Tree,
}

impl Template {
    /// Fails on an unknown function or variable, even in a branch that would never run.
    pub fn parse(source: &str, functions: &Functions) -> Result<Self> {
        Self::parse_file("", source, functions, Limits::FIELD)
    }

    /// `file` only goes into errors.
    pub fn parse_file(
        file: &str,
        source: &str,
        functions: &Functions,
        limits: Limits,
    ) -> Result<Self> {
        limits.check_document(source.len())?;
        Ok(Self {
            tree: syntax::parse(syntax::Source { file, text: source }, functions)?,
            source: source.to_owned(),
        })
    }

    /// Whether it has an `else with`, which Go reads since 1.23.
    pub fn has_else_with(&self) -> bool {
        self.tree.has_else_with
    }

    /// Whether it can take the place of `other` without others noticing, unless they call it.
    pub fn is_interchangeable_with(&self, other: &Self) -> bool {
        let (own, others) = (&self.tree.definitions, &other.tree.definitions);
        own.len() == others.len()
            && own.keys().all(|name| others.contains_key(name))
            && self.function_with(&[Effect::Mutates]).is_none()
    }

    /// Renders the template. As in Go, `set`, `unset` and `merge` change the maps in `data`.
    pub fn execute(&self, data: &Value, missing_key: MissingKey) -> Result<String> {
        let run = Run::new(Options {
            missing_key,
            limits: Limits::FIELD,
            is_exact: false,
            chance: Chance::Real,
            dialect: Dialect::NEWEST,
        });
        let mut library = Library::new(None);
        let body = library.add_definitions("", self);
        let output = execute::run(&run, &library, body, data);
        if self.function_with(&[Effect::Mutates]).is_some() {
            // The caller goes on to walk `data`, which may now contain itself.
            budget::weigh(data)?;
        }
        Ok(go::text::from_bytes(&output?))
    }

    /// Names a function in the template whose result is random or depends on the clock.
    pub fn varying_function(&self) -> Option<&'static str> {
        self.function_with(&[Effect::Random, Effect::Generates, Effect::ReadsClock])
    }

    fn function_with(&self, effects: &[Effect]) -> Option<&'static str> {
        let mut called = self.tree.functions.iter();
        called.find(|f| effects.contains(&f.effect)).map(|f| f.name)
    }
}
