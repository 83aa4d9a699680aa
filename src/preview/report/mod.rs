//! From outcomes to what the user is told: comparisons, findings, gaps, and what became of each file.

mod accounts;
mod causes;
mod compare;
pub mod coverage;
pub mod drift;
mod edited;
mod entries;
mod existing;
mod futile;
mod impact;
mod lint;
mod live;
mod moves;
mod neighbours;
mod placement;
mod remarks;
mod shown;
pub mod staleness;
mod validity;

pub use accounts::{ChangedFile, Status as FileStatus};
pub use compare::CompareOptions;
pub use entries::entries;
pub use futile::no_effect;
pub use placement::placements;
pub use remarks::about_render;
pub use shown::{Shown, starting_warnings};
