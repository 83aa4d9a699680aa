//! What every network client shares.
