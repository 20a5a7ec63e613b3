//! Formulas as a file stores them.

mod speller;
mod store;

pub(crate) use speller::Speller;
