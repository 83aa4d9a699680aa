//! What a sync makes of a live object and a manifest.
