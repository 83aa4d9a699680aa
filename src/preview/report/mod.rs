//! From outcomes to what the user is told: comparisons, findings, gaps, and what became of each file.

mod accounts;
mod causes;
mod compare;
pub mod coverage;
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
mod validity;

pub use accounts::ChangedFile;
pub use compare::CompareOptions;
pub use entries::entries;
pub use futile::no_effect;
pub use shown::{Shown, starting_warnings};
