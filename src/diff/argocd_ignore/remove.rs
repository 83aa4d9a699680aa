//! Removes the fields that JSON pointers and jq path expressions name.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::diff::path::{self, Position};
use crate::error::{Error, Result};

pub type Path = Vec<Position>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum JqFailure {
    /// The expression does not compile, for this reason.
    Invalid(String),
    /// It ran out of time or memory.
    Stopped,
}

/// Evaluates jq, which this module may not do itself.
pub trait Jq: Sync {
    /// For each object, the existing places that `expression` selects: none where it raises an error.
    fn paths(
        &self,
        expression: &str,
        objects: &[&Value],
    ) -> Result<Result<Vec<Vec<Path>>, JqFailure>>;
}

/// Applies one rule to all of `objects`, as Argo CD does: the pointers one by one, then each
/// expression as `del(...)`. Returns a warning for each expression that had to be skipped.
pub fn remove_fields(
    pointers: &[String],
    expressions: &[String],
    objects: &mut [&mut Value],
    jq: &dyn Jq,
) -> Result<Vec<String>> {
    for object in objects.iter_mut() {
        for pointer in pointers {
            remove_pointer(object, pointer);
        }
    }
    let mut warnings = Vec::new();
    for expression in expressions {
        let inputs: Vec<&Value> = objects.iter().map(|object| &**object).collect();
        match jq.paths(expression, &inputs)? {
            Ok(selected) => {
                for (object, paths) in objects.iter_mut().zip(selected) {
                    remove_paths(object, paths);
                }
            }
            Err(JqFailure::Stopped) => warnings.push(format!(
                "the jq path expression `{expression}` ran out of time or memory and was skipped, \
                 as Argo CD would skip it"
            )),
            Err(JqFailure::Invalid(reason)) => {
                let message = format!("the jq path expression `{expression}` is invalid: {reason}");
                return Err(Error::new(message).with_hint("correct it in jqPathExpressions"));
            }
        }
    }
    Ok(warnings)
}

/// A pointer that misses does nothing.
fn remove_pointer(object: &mut Value, pointer: &str) {
    // Argo CD's JSON Patch library pays no heed to what precedes the first slash.
    let tokens = pointer.split('/').skip(1);
    let mut path = Path::new();
    let mut place = &*object;
    for token in tokens {
        let step = match place {
            Value::Array(items) => token
                .parse()
                .ok()
                .and_then(|i| index(i, items.len()))
                .map(Position::Index),
            _ => Some(Position::Field(token.replace("~1", "/").replace("~0", "~"))),
        };
        let Some((next, step)) = step.and_then(|step| Some((step.find(place)?, step))) else {
            return;
        };
        place = next;
        path.push(step);
    }
    path::remove(object, &path);
}

/// A negative index counts from the end.
pub fn index(written: isize, length: usize) -> Option<usize> {
    match usize::try_from(written) {
        Ok(index) => Some(index),
        Err(_) => length.checked_add_signed(written),
    }
}

/// Works from the back, so that no removal shifts another's index.
fn remove_paths(object: &mut Value, mut paths: Vec<Path>) {
    paths.sort();
    paths.dedup();
    for path in paths.iter().rev() {
        path::remove(object, path);
    }
}
