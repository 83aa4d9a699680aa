//! The user's `--ignore` rules. They hide changes from the report, and each one is counted.

mod field_path;
mod rule;
#[cfg(test)]
mod tests;

use serde_json::Value;

pub use rule::IgnoreRule;

use super::changes::{Difference, changes, differences};
use super::path::{self, Position};
use crate::report::ResourceDiff;
use crate::side::Side;
use field_path::{FieldPath, Matcher};

/// Stands on both sides for a value whose change is hidden.
const PLACEHOLDER: &str = "<ignored>";

pub struct Filtered {
    /// The diff without the hidden changes, unless nothing else is left.
    pub rest: Option<ResourceDiff>,
    pub hidden: usize,
}

/// Gives nothing when the rules hide nothing.
pub fn apply(rules: &[IgnoreRule], diff: &ResourceDiff) -> Option<Filtered> {
    let rules = rules.iter().filter(|rule| rule.selects(diff));
    match rules
        .map(IgnoreRule::field_path)
        .collect::<Option<Vec<_>>>()
    {
        Some(paths) if paths.is_empty() => None,
        Some(paths) => hide_fields(&paths, diff),
        // A rule without a path names the whole resource.
        None => Some(Filtered {
            rest: None,
            hidden: diff.changes.len().max(1),
        }),
    }
}

/// Evens the changes out of the objects too, since some formats print those.
fn hide_fields(paths: &[&FieldPath], diff: &ResourceDiff) -> Option<Filtered> {
    let (old, new) = (diff.old.as_ref()?, diff.new.as_ref()?);
    let mut hidden = differences(old, new);
    hidden.retain(|difference| is_named(paths, difference));
    if hidden.is_empty() {
        return None;
    }
    let rest = (hidden.len() < diff.changes.len()).then(|| {
        let (old, new) = (
            without(old, &hidden, Side::Base),
            without(new, &hidden, Side::Target),
        );
        ResourceDiff {
            changes: changes(&old, &new).into(),
            old: Some(old.into()),
            new: Some(new.into()),
            ..diff.clone()
        }
    });
    Some(Filtered {
        rest,
        hidden: hidden.len(),
    })
}

fn is_named(paths: &[&FieldPath], difference: &Difference) -> bool {
    let matcher = difference
        .steps
        .iter()
        .fold(Matcher::new(paths), |matcher, step| matcher.enter(step));
    match (difference.old, difference.new) {
        (Some(subtree), None) | (None, Some(subtree)) => matcher.covers(subtree),
        _ => matcher.is_complete(),
    }
}

fn without(object: &Value, hidden: &[Difference], side: Side) -> Value {
    let mut edits: Vec<(Vec<Position>, bool)> = hidden
        .iter()
        .filter(|difference| match side {
            Side::Base => difference.old.is_some(),
            Side::Target => difference.new.is_some(),
        })
        .map(|difference| {
            let on_both_sides = difference.old.is_some() && difference.new.is_some();
            (difference.positions(side), on_both_sides)
        })
        .collect();
    // From the back, so that removing an item does not move those still to come.
    edits.sort();
    let mut object = object.clone();
    for (positions, on_both_sides) in edits.into_iter().rev() {
        if !on_both_sides {
            path::remove(&mut object, &positions);
        } else if let Some(value) = object.pointer_mut(&path::pointer(&positions)) {
            *value = PLACEHOLDER.into();
        }
    }
    object
}
