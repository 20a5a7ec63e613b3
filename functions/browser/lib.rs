//! The commands of `xldiff_ops` as WebAssembly, for the web page that uploads nothing.
//!
//! [`job`] compiles on any system, so that a change to `ops` cannot break it unseen.

#[cfg(target_arch = "wasm32")]
mod bindings;
pub mod job;
