//! The functions of Sprig 3.3.0, oddities included.
//!
//! Where Go panics, the template fails; so most `must` functions are aliases of the plain ones.
//! A fuzzer gets none of those that are random, or slow by design.

mod case;
#[cfg(not(fuzzing))]
mod certificates;
#[cfg(not(fuzzing))]
mod crypto;
mod dates;
mod decimal;
mod dicts;
mod encoding;
mod lists;
mod locations;
mod logic;
mod math;
mod patterns;
#[cfg(not(fuzzing))]
mod random;
mod semver;
mod strings;
mod wrapping;

use super::object::Object;
use super::{Function, Value};

pub fn functions() -> impl Iterator<Item = &'static Function> {
    let groups = [
        case::FUNCTIONS,
        #[cfg(not(fuzzing))]
        certificates::FUNCTIONS,
        #[cfg(not(fuzzing))]
        crypto::FUNCTIONS,
        dates::FUNCTIONS,
        decimal::FUNCTIONS,
        dicts::FUNCTIONS,
        encoding::FUNCTIONS,
        lists::FUNCTIONS,
        locations::FUNCTIONS,
        logic::FUNCTIONS,
        math::FUNCTIONS,
        patterns::FUNCTIONS,
        #[cfg(not(fuzzing))]
        random::FUNCTIONS,
        semver::FUNCTIONS,
        strings::FUNCTIONS,
        wrapping::FUNCTIONS,
    ];
    groups.into_iter().flatten()
}

/// A method or field of something that a Sprig function returned. It takes that as its first argument.
pub fn method(receiver: &Value, name: &str) -> Option<&'static Function> {
    let methods = match receiver.as_object() {
        Some(Object::Time(_)) => dates::METHODS,
        Some(Object::Version { .. }) => semver::METHODS,
        #[cfg(not(fuzzing))]
        Some(Object::Certificate { .. }) => certificates::FIELDS,
        _ => return None,
    };
    methods.iter().find(|method| method.name == name)
}
