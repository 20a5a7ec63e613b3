//! Why nothing was done.

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub(crate) String);

impl Refusal {
    pub(crate) fn of(why: impl std::fmt::Display) -> Self {
        Self(why.to_string())
    }
}

pub(crate) type Result<T> = std::result::Result<T, Refusal>;
