//! On macOS the linker must be told that the interpreter supplies Python's symbols.

fn main() {
    pyo3_build_config::add_extension_module_link_args();
}
