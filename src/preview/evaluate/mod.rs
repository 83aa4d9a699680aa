//! One Application or ApplicationSet on both sides, and the passes that evaluate them all.

mod application;
pub mod application_set;
mod changed_setup;
mod children;
pub mod desired;
mod destination;
mod engine;
mod inputs;
mod options;
mod outcome;
mod parent_files;
mod parents;
mod passes;
mod platform;
mod progress;
mod rendering;
pub mod replay;
mod rule_edits;
mod set_world;
mod sources;
mod standing;
mod tool_edits;
mod unknown_options;

pub use destination::CapabilityOptions;
pub use engine::{Engine, Pass};
pub use options::{Options, Scope};
pub use outcome::{BlindSpot, Notes, Outcome, Output, RenderedApp, State, parent_failed};
pub use passes::{Settled, settle, settle_once};
pub use progress::Progress;
pub use rendering::{render_again, render_whole};
pub use set_world::SetWorld;
