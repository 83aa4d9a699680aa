//! Where each app goes.

use super::shown::Shown;
use crate::preview::evaluate::{Pass, Settled};
use crate::report::AppReport;

/// `apps` are in the order of `shown.outcomes`.
pub fn add(_: Pass<'_>, _: &Settled, _: &mut Shown<'_>, _: &mut [AppReport]) {}
