//! How good or bad a piece of news is. Each format has its colours for it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Clean,
    Changed,
    /// Nothing differs, but something weakens that answer.
    Doubtful,
    Failed,
}
