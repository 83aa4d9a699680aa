//! Previews what a change to a GitOps repository does to the Argo CD Applications that it reaches.
//!
//! The product is the command line, so [`main`] is the only public item.
//! `docs/architecture.md` describes the modules.

mod appset;
mod argocd;
mod cache;
mod cli;
mod cluster;
mod comment;
mod control_plane;
mod diff;
mod error;
mod explain;
mod fetch;
mod git;
mod helm;
mod impact;
mod jq;
#[cfg(test)]
mod layers;
mod live;
mod manifest;
mod mask;
mod net;
mod once;
mod output;
mod parallel;
mod preview;
mod process;
mod reach;
mod render;
mod report;
mod side;
mod sops;
mod spelling;
mod sync;
mod template;
mod versions;
mod wording;

pub use cli::main;

/// A run makes millions of small values on every core, which musl's allocator does one at a time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
