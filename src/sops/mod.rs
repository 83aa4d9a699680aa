//! Files that SOPS has encrypted, read without their keys.
