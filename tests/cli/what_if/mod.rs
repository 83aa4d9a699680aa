//! Upgrades, promotions, moves, and changes that span checkouts.
