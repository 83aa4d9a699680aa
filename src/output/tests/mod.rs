//! What people see, from manifests to the printed page.

mod causes;
mod changes;
mod fixtures;
mod fleet;
mod folding;
mod markdown;
mod moves;
mod sharing;
mod trust;
