//! Files that SOPS has encrypted, read without their keys.
//!
//! SOPS leaves keys readable and encrypts each value by itself. So each value gets a stand-in that
//! changes whenever its ciphertext does, the tools render with those, and the report masks them.

mod ciphertext;
mod file;
mod inventory;
mod live;
#[cfg(test)]
mod tests;

pub use ciphertext::{MARKER, encrypted_ranges, stand_in_for};
pub use file::{UNKNOWN_KIND, open_env, open_manifests, open_values, open_whole, yaml_stream};
pub use inventory::{Encrypted, compare};
pub use live::cover;
