//! Several environments in one report, and the drift audit.
