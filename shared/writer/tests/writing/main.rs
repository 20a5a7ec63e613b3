//! The writer on real packages. Each test builds two workbooks, writes their diff into the first,
//! and looks at the result.

mod compact;
mod copies;
mod edits;
mod macros;
mod remnants;
mod repairs;
mod support;
