//! From outcomes to what the user is told: comparisons, findings, gaps, and each changed file's fate.

mod accounts;
mod compare;
pub mod coverage;
mod entries;
mod existing;
mod impact;
mod lint;
mod live;
mod neighbours;
mod remarks;
mod shown;

pub use accounts::ChangedFile;
pub use compare::CompareOptions;
pub use entries::entries;
pub use shown::{Shown, starting_warnings};
