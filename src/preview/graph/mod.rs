//! Which apps there are, who defines each, and in which order they are evaluated. It is pure:
//! evaluating is the caller's business.

mod definitions;
mod family;
mod filter;
mod node;
mod rounds;
#[cfg(test)]
mod tests;

pub use filter::{Filter, project_of};
pub use node::{Offspring, Plan};
pub use rounds::Graph;
