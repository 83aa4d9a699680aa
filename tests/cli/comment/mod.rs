//! Pull request comments, and the jobs that post them.
