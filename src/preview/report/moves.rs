//! Resources that only change app.

use crate::preview::evaluate::Outcome;
use crate::report::AppReport;

pub fn mark(_: &[&Outcome], _: &mut [AppReport]) {}
