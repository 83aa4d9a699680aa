//! `--explain`: the edits behind each changed field.

use super::compare::CompareOptions;
use super::shown::Shown;
use crate::preview::evaluate::{Pass, Settled};
use crate::report::AppReport;

/// `apps` are in the order of `shown.outcomes`.
pub fn add(_: Pass<'_>, _: &Settled, _: &mut Shown<'_>, _: &mut [AppReport], _: &CompareOptions) {}
