//! Label selectors as generators use them.

use super::params::{self, Params};
use crate::argocd::{LabelSelector, Operator};
use crate::error::{Error, Result};
use crate::manifest::names;

/// Keeps the sets whose flattened parameters match. Unlike labels, they may hold any value.
pub fn filter(selector: &LabelSelector, sets: &mut Vec<Params>) -> Result<()> {
    check(selector, |_| true)?;
    if !selector.is_empty() {
        sets.retain(|params| {
            let flat = params::flatten(params);
            selector.matches(|key| flat.get(key).map(String::as_str))
        });
    }
    Ok(())
}

/// Fails for a selector that Kubernetes would refuse.
pub fn check_for_labels(selector: &LabelSelector) -> Result<()> {
    check(selector, names::is_label_value)
}

fn check(selector: &LabelSelector, is_value: fn(&str) -> bool) -> Result<()> {
    let labels = selector.match_labels.iter();
    let labels = labels.map(|(key, value)| (key, Operator::In, std::slice::from_ref(value)));
    let expressions = selector.match_expressions.iter();
    let expressions = expressions.map(|it| (&it.key, it.operator, it.values.as_slice()));
    for (key, operator, values) in labels.chain(expressions) {
        let takes_values = matches!(operator, Operator::In | Operator::NotIn);
        let problem = if !names::is_label_key(key) {
            format!("{key:?} is not a valid label key")
        } else if let Some(value) = values.iter().find(|value| !is_value(value)) {
            format!("{value:?} is not a valid label value")
        } else if takes_values == values.is_empty() {
            let needs = if takes_values { "needs" } else { "takes no" };
            format!("{operator:?} on {key} {needs} values")
        } else {
            continue;
        };
        return Err(
            Error::new(format!("invalid selector: {problem}")).with_hint("correct the selector")
        );
    }
    Ok(())
}
