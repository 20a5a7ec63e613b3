//! Reads workbooks of every format, sound and not, through the crate's public interface.

mod bad_input;
mod converter;
mod data_model;
mod encryption;
mod forms;
mod limits;
mod macros;
mod mutation;
mod parts;
mod pivots;
#[path = "../support/mod.rs"]
mod support;
mod text;
mod xlsb;
mod xlsb_twins;
