//! A sheet as the script draws it: some of its rows and columns, and their cells. [`compared`] lines
//! up two versions of a sheet, and [`single`] cuts a window from one.

pub(super) mod compared;
mod conditions;
mod lines;
mod model;
mod painter;
mod scales;
pub(super) mod single;
pub(super) mod tried;

pub(super) use model::Grid;
pub(super) use painter::{Look, Painter};
