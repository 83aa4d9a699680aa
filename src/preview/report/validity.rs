//! Manifests that the API server will refuse.

use super::compare::{CompareOptions, Compared};
use crate::preview::evaluate::Pass;

pub fn check(_: Pass<'_>, _: &mut [Compared<'_>], _: &CompareOptions) {}
