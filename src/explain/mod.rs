//! The edits that a change is made of, and what they do or fail to do.
//!
//! | Files | Job |
//! |---|---|
//! | `outline`, `text`, `split`, `edits`, `narrow` | A changed file as edits, each with a line and a key |
//! | `search`, `fields` | Which edits move which fields |
//! | `layers`, `near_miss` | Values and files that nothing reads |

mod edits;
mod fields;
pub mod layers;
mod narrow;
mod near_miss;
mod outline;
mod search;
mod split;
#[cfg(test)]
mod tests;
mod text;

pub use edits::FileEdits;
pub use fields::Fields;
pub use narrow::Clues;
pub use near_miss::is_near_miss;
pub use search::{EditId, Moved, Search, Suspect, Undone};
