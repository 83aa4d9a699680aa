//! The error that every module returns: what went wrong, and what to do next.

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Plain text, so that one failure can be shared by every app that waited for the same work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub hint: Option<String>,
}

/// What callers decide on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ErrorKind {
    /// The input is wrong, and Argo CD would fail on it too.
    #[default]
    Invalid,
    /// The input is past a stated limit.
    Limit,
    /// Our imitation of a tool cannot vouch for the result.
    Unsupported,
    /// A server says that there is no such thing, to someone who could see it.
    NotFound,
    /// A server said no, or may be hiding private content behind "not found".
    Refused,
    /// No trusted connection came about, or no usable answer.
    Unreachable,
    TimedOut,
    /// This machine lacks a program or some files, or may not run something.
    Unavailable,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            kind: ErrorKind::Invalid,
            message: message.into(),
            hint: None,
        }
    }

    /// Describes a library's error together with its chain of causes.
    pub fn from_cause(error: &dyn std::error::Error) -> Self {
        let mut message = error.to_string();
        let mut source = error.source();
        while let Some(cause) = source {
            let text = cause.to_string();
            if !message.contains(&text) {
                message = format!("{message}: {text}");
            }
            source = cause.source();
        }
        Self::new(message)
    }

    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.kind = kind;
        self
    }

    /// Whether it says nothing about the files: elsewhere, or later, the same work may succeed.
    pub fn is_unavailable(&self) -> bool {
        !matches!(self.kind, ErrorKind::Invalid | ErrorKind::NotFound)
    }

    /// Gives a kind to an error that has only the default, as a library's has.
    pub fn or_kind(self, kind: ErrorKind) -> Self {
        match self.kind {
            ErrorKind::Invalid => self.with_kind(kind),
            _ => self,
        }
    }

    /// Names the next step.
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Names the next step, unless code nearer to the cause already has.
    pub fn or_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint.get_or_insert_with(|| hint.into());
        self
    }

    /// Puts what was being done in front of the message.
    pub fn context(mut self, doing: impl fmt::Display) -> Self {
        self.message = format!("{doing}: {}", self.message);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

// This conversion is why `Error` does not implement `std::error::Error` itself.
impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        Self::from_cause(&error)
    }
}

/// Adds what was being done to any failure.
pub trait Context<T> {
    fn context(self, doing: impl fmt::Display) -> Result<T>;
    fn with_context<D: fmt::Display>(self, doing: impl FnOnce() -> D) -> Result<T>;
}

impl<T, E: Into<Error>> Context<T> for Result<T, E> {
    fn context(self, doing: impl fmt::Display) -> Result<T> {
        self.with_context(|| doing)
    }

    fn with_context<D: fmt::Display>(self, doing: impl FnOnce() -> D) -> Result<T> {
        self.map_err(|error| error.into().context(doing()))
    }
}
