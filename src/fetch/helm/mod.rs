//! Packaged charts, from Helm repositories and OCI registries.

mod charts;
mod dependencies;
mod index;
mod lock;
mod repository;
mod revalidation;
#[cfg(test)]
mod tests;

pub use charts::{ChartArchive, Charts};
