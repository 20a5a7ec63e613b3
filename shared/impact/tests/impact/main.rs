//! What edits do to the numbers.

mod bridges;
mod results;
