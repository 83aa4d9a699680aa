//! APIs that a later Kubernetes does not serve.

use super::compare::Compared;
use crate::preview::evaluate::Pass;

pub fn check(_: Pass<'_>, _: &mut [Compared<'_>]) {}
