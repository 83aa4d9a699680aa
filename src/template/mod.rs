//! Go's `text/template` with the functions of Sprig 3.3.0.
//!
//! Parse a [`Template`] once against a set of [`Functions`], then execute it with a [`Value`] as
//! often as needed, from any thread. Nothing here reads the environment or the network, so Sprig's
//! `env`, `expandenv` and `getHostByName` do not exist.

mod budget;
mod builtins;
mod evaluate;
mod execute;
mod function;
mod go;
mod object;
mod sprig;
mod syntax;
#[cfg(test)]
mod tests;
mod value;

pub use function::{Args, Function, Functions, Param};
pub use go::float::format_float;
pub use go::regexp::compile as compile_regexp;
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
        Ok(Self {
            tree: syntax::parse(source, functions)?,
            source: source.to_owned(),
        })
    }

    /// Renders the template. As in Go, `set`, `unset` and `merge` change the maps in `data`.
    pub fn execute(&self, data: &Value, missing_key: MissingKey) -> Result<String> {
        let output = execute::run(self, data, missing_key);
        if self.function_with(Effect::Mutates).is_some() {
            // The caller goes on to walk `data`, which may now contain itself.
            budget::weigh(data)?;
        }
        output
    }

    /// Names a function in the template whose result is random or depends on the clock.
    pub fn varying_function(&self) -> Option<&'static str> {
        self.function_with(Effect::Varies)
    }

    fn function_with(&self, effect: Effect) -> Option<&'static str> {
        let mut called = self.tree.functions.iter();
        called.find(|f| f.effect == effect).map(|f| f.name)
    }
}
