//! Keeps secret values out of everything that is printed.
