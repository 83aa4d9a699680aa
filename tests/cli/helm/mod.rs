//! The built-in Helm, beside the real one.
