//! How a matrix or a merge gets at the generators inside it.

use serde_json::Value;

use crate::appset::params::Params;
use crate::error::Result;

pub trait Children: Sync {
    /// Runs the one generator in an entry, and keeps what `selector` accepts.
    fn run(&self, entry: &Value, selector: &Value) -> Result<Vec<Params>>;

    /// Whether running it mostly waits for a server.
    fn calls_an_api(&self, entry: &Value) -> bool;
}
