//! The library's one error type.

use std::{io, path::Path};

/// The result of a library call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call gave no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read as what it should be.
    #[error("{file}{}: {message}", line.map(|line| format!(":{line}")).unwrap_or_default())]
    Input {
        /// The file's name.
        file: String,
        /// The line at fault, from 1.
        line: Option<usize>,
        /// The cause and, where there is one, the cure.
        message: String,
    },
    /// The options make no sense, alone or for this input.
    #[error("{0}")]
    Invalid(String),
    /// The job is past one of the [`limits`](super::limits).
    #[error("{0}")]
    TooLarge(String),
    /// Reading or writing failed.
    #[error("{file}: {source}")]
    Io {
        /// The file's name.
        file: String,
        /// What the system said.
        source: io::Error,
    },
    /// A certificate, proof, model or witness does not show what it claims.
    #[error("{0}")]
    Rejected(String),
    /// A limit or a cancellation came before there was anything to report.
    #[error("stopped before there was an answer")]
    Interrupted,
    /// An engine's answer failed its own check.
    #[error("internal error, please report it: {0}")]
    Internal(String),
}

impl Error {
    /// For `map_err`: an I/O failure on `path`.
    pub fn io(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        move |source| Self::Io { file: path.display().to_string(), source }
    }

    /// A false claim.
    pub fn rejected(reason: impl Into<String>) -> Self {
        Self::Rejected(reason.into())
    }

    /// Options that make no sense.
    pub fn invalid(reason: impl Into<String>) -> Self {
        Self::Invalid(reason.into())
    }
}

/// Engines and checkers get proofs as bare streams, so they know no name for them.
impl From<io::Error> for Error {
    fn from(source: io::Error) -> Self {
        Self::Io { file: "proof".into(), source }
    }
}
