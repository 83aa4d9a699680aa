//! Resources that only change app.

use super::compare::{CompareOptions, Compared};

pub fn mark(_: &mut [Compared<'_>], _: &CompareOptions) {}
