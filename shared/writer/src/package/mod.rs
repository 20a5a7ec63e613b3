//! A package that can be edited: its parts, their relationships, and XML that keeps its spelling.

mod node;
mod order;
mod parts;
mod serialize;

pub(crate) use node::{Node, corners};
pub(crate) use parts::{Link, Parts};
pub(crate) use serialize::{escaped_text, push_escaped};
