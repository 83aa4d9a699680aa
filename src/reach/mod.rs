//! What a change touches beyond its diff.
