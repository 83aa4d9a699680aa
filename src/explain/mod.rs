//! The edits that a change is made of, and what they are meant to do.
