//! The arguments with which a command takes more workbooks than its operation does.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use xldiff_ops::Input;
use xldiff_ops::commands::compare::{NEW, OLD};

// No option of an operation can have these ids, since the name of a struct's field has no hyphen.
pub(super) const TEMPLATE: &str = "template-path";
pub(super) const ONLY_LINKS: &str = "only-links";

pub fn add_to(command: clap::Command) -> clap::Command {
    let many = |arg: Arg| {
        let help = "Workbooks, snapshots, or folders of workbooks";
        arg.num_args(1..).action(ArgAction::Append).help(help)
    };
    match command.get_name() {
        "check" | "calc" => command.mut_args(only(Input::FILE, many)),
        "audit" => command.mut_args(only(Input::FILE, many)).arg(
            Arg::new(ONLY_LINKS)
                .long("links")
                .action(ArgAction::SetTrue)
                .conflicts_with("plan")
                .help_heading(None)
                .help("Show only the map of the links between the workbooks"),
        ),
        "compare" => {
            let template = Arg::new(TEMPLATE)
                .long("template")
                .value_name("MASTER")
                .value_parser(value_parser!(PathBuf))
                .help_heading(None)
                .help("Say which copies of this workbook were changed outside its input cells");
            let rest = |arg: Arg| {
                let arg = arg.required(false).required_unless_present(TEMPLATE);
                arg.num_args(1..).action(ArgAction::Append)
            };
            let or_folder = |arg: Arg| {
                let help = format!("{}. Or a folder of workbooks", OLD.help);
                arg.help(help)
            };
            command
                .override_usage(
                    "xldiff compare [OPTIONS] <OLD> <NEW>\n       \
                     xldiff compare [OPTIONS] --template <MASTER> <COPY>...",
                )
                .arg(template)
                .mut_args(only(OLD, or_folder))
                .mut_args(only(NEW, rest))
        }
        _ => command,
    }
}

/// Changes one argument where it stands. clap's `mut_arg` would move it to the end.
fn only(input: Input, change: impl Fn(Arg) -> Arg) -> impl Fn(Arg) -> Arg {
    move |arg| match arg.get_id() == input.name {
        true => change(arg),
        false => arg,
    }
}

/// None if the command has no such argument.
pub(super) fn paths<'a>(matches: &'a ArgMatches, id: &str) -> Vec<&'a Path> {
    let given = matches.try_get_many::<PathBuf>(id).ok().flatten();
    given.into_iter().flatten().map(PathBuf::as_path).collect()
}

pub(super) fn only_links(matches: &ArgMatches) -> bool {
    matches!(matches.try_get_one(ONLY_LINKS), Ok(Some(true)))
}
