//! Why a field changed, and why an edit did nothing.
