//! What people see, from manifests to the printed page.

mod changes;
mod fixtures;
mod folding;
mod markdown;
mod sharing;
mod trust;
