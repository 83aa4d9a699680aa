//! An ApplicationSet as a node.

use super::evaluate::Pass;
use super::outcome::Outcome;
use crate::error::Error;

pub fn evaluate(_pass: Pass<'_>, outcome: &mut Outcome) {
    if outcome.is_selected() {
        outcome.products.target = Some(Err(Error::new("ApplicationSets are not expanded yet")));
    }
}
