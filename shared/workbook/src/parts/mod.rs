//! Everything outside cells, as objects. Each module adds one part's methods to [`Reader`].

pub mod calculation;
mod chart;
mod code;
mod comments;
mod controls;
mod data_model;
mod describe;
mod drawing;
mod filter;
mod leftovers;
mod linked;
mod page;
mod pivot;
mod pivot_fields;
mod placing;
pub mod printing;
mod properties;
mod reader;
mod rich_values;
mod rules;
pub mod secrets;
mod sheet;
mod sources;
pub mod table;
pub mod workbook;

pub use reader::{Book, Found, Reader};
pub use secrets::warn_of_secrets;
