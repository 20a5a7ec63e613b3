//! The `xldiff` command.

fn main() -> std::process::ExitCode {
    xldiff_cli::main(xldiff_ops::commands::all())
}
