//! Cell addresses, formula tokens, references and their shifting. No I/O.

mod address;
mod area;
mod prefix;
mod relative;
mod specifier;
mod spelling;
mod token;

pub use address::{AddressError, Axis, CellRef, MAX_COLUMNS, MAX_ROWS, Range, column_name};
pub use area::{Area, Corner, Shape};
pub use prefix::Prefix;
pub use relative::{Formula, Reference};
pub use specifier::Specifier;
pub use spelling::{Spelling, addin_functions, is_volatile};
pub use token::{ERRORS, Token, TokenKind, tokenize};
