//! Edits that do nothing.

use super::accounts::ChangedFile;
use super::shown::Shown;
use crate::preview::evaluate::{Pass, Settled};
use crate::report::{AppReport, Report};

/// An app that is added to `apps` is added to `shown.outcomes` too.
pub fn add<'a>(_: Pass<'_>, _: &'a Settled, _: &mut Shown<'a>, _: &mut Vec<AppReport>) {}

pub fn no_effect(_: &Report, _: &[ChangedFile]) -> Option<String> {
    None
}
