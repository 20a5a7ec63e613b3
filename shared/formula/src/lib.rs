//! Cell addresses and formulas: tokens, the syntax tree, the table of functions, and the shifting
//! of references. No I/O.

mod address;
mod area;
mod entering;
mod functions;
mod in_step;
mod meaning;
mod parser;
mod prefix;
mod printing;
mod relative;
mod specifier;
mod spelling;
mod token;
mod tree;

pub use address::{AddressError, Axis, CellRef, MAX_COLUMNS, MAX_ROWS, Range, column_name};
pub use area::{Area, Corner, Shape, Trim};
pub use entering::{why_refused, with_table_name};
pub use functions::{Function, Outside, Parameter, Takes, is_volatile};
pub use meaning::UsedName;
pub use parser::{SyntaxError, is_same_name};
pub use prefix::Prefix;
pub use relative::{Formula, Reference};
pub use specifier::Specifier;
pub use spelling::{Spelling, addin_functions};
pub use token::{ERRORS, Token, TokenKind, tokenize};
pub use tree::{Call, Expr, MAX_DEPTH, Operator, RightOperand, Unary};
