//! Manifests that the API server will refuse.

use super::compare::{CompareOptions, Compared};
use crate::live::differ::Differ;
use crate::preview::evaluate::Pass;
use crate::report::Finding;

pub fn check(_: Pass<'_>, _: &Differ, _: &mut [Compared<'_>], _: &CompareOptions) {}

pub fn drop_restarts(_: &mut Vec<Finding>) {}
