//! Other git repositories, fetched one commit deep with the real git.

mod commits;
mod environment;
mod lfs;
mod refs;
mod remote;
mod repositories;
mod submodules;
#[cfg(test)]
mod tests;

pub use repositories::Repositories;
