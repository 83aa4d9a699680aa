//! Comparisons with the real helm, byte for byte.

mod charts;
mod comparison;
mod generated;
mod limits;
mod random;
mod usage;
