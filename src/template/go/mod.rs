//! The parts of Go's standard library whose exact behaviour shows in a template's output.

pub mod duration;
pub mod escape;
pub mod json;
pub mod layout;
pub mod number;
pub mod path;
pub mod printf;
mod reflect;
pub mod regexp;
pub mod text;
pub mod time;
mod time_parse;
pub mod url;
mod verb;
pub mod yaml;
mod yaml_scalar;
