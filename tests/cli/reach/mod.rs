//! References, restarts and hooks.
