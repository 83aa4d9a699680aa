//! Encrypted files, stand-ins for plugins, and masking.
