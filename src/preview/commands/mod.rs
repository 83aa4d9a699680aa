//! What each command asks of the engine.

mod affected;
mod against;
mod diff;
mod doctor;
mod environments;
mod generate;
mod render;
mod start;

pub use affected::{Affected, affected};
pub use against::against;
pub use diff::diff;
pub use doctor::{AppCount, count_apps};
pub use environments::Environments;
pub use generate::generate;
pub use render::{AppManifests, Manifests, render};
pub use start::start;
