//! The arguments with which a command takes more workbooks than it does in the API.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use serde_json::from_value;
use xldiff_ops::commands::check::BASELINE;
use xldiff_ops::commands::merge::THEIRS;
use xldiff_ops::files::is_folder;
use xldiff_ops::many::Many;
use xldiff_ops::{Input, Options};

// No option of a command can have these ids, since the name of a struct's field has no hyphen.
const TEMPLATE: &str = "template-path";
pub(super) const FIND_BASE: &str = "find-base";
const ONLY_LINKS: &str = "only-links";

pub fn with_many_inputs(command: clap::Command) -> clap::Command {
    let many = |arg: Arg| {
        let help = "Workbooks, snapshots, or folders of workbooks";
        arg.num_args(1..).action(ArgAction::Append).help(help)
    };
    match command.get_name() {
        "check" | "calc" => command.mut_args(only(Input::FILE, many)),
        "merge" => command
            .override_usage(
                "xldiff merge [OPTIONS] -o <FILE> <BASE> <OURS> <THEIRS>...\n       \
                 xldiff merge [OPTIONS] -o <FILE> <COPY> <COPY>\n       \
                 xldiff merge [OPTIONS] -o <FILE> --find-base <COPY> <COPY> <COPY>...",
            )
            .mut_args(only(THEIRS, |arg| many(arg).required(false).help("Their version, and any more copies of the base")))
            .arg(
                Arg::new(FIND_BASE)
                    .long("find-base")
                    .action(ArgAction::SetTrue)
                    .help_heading(None)
                    .help("All the files are copies, as two alone are. Find their base beside them, or in the Snapshot Repo"),
            ),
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
                let help = format!("{}. Or a folder of workbooks", Input::OLD.help);
                arg.help(help)
            };
            command
                .override_usage(
                    "xldiff compare [OPTIONS] <OLD> <NEW>\n       \
                     xldiff compare [OPTIONS] --template <MASTER> <COPY>...",
                )
                .arg(template)
                .mut_args(only(Input::OLD, or_folder))
                .mut_args(only(Input::NEW, rest))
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

pub(super) fn paths(matches: &ArgMatches, id: &str) -> Vec<PathBuf> {
    let given = matches.try_get_many::<PathBuf>(id).ok().flatten();
    given.into_iter().flatten().cloned().collect()
}

/// Whether each workbook is to be held against a master.
pub(super) fn has_template(matches: &ArgMatches) -> bool {
    !paths(matches, TEMPLATE).is_empty()
}

/// Gives what is to be done and to which paths, or `None` if the arguments are those of a single run.
pub(super) fn many(
    name: &str,
    options: &Options,
    matches: &ArgMatches,
) -> serde_json::Result<Option<(Many, Vec<PathBuf>)>> {
    let lists = [Input::FILE, Input::OLD, Input::NEW].map(|input| paths(matches, input.name));
    let are_many = lists
        .iter()
        .any(|given| given.len() > 1 || given.iter().any(|it| is_folder(it)));
    let only_links = matches!(matches.try_get_one(ONLY_LINKS), Ok(Some(true)));
    let options = serde_json::Value::from(options.clone());
    let many = match (name, paths(matches, TEMPLATE).pop()) {
        ("compare", Some(master)) => Many::Template {
            command: from_value(options)?,
            master,
        },
        ("compare", _) if are_many => Many::Compare(from_value(options)?),
        ("calc", _) if are_many => Many::Calc(from_value(options)?),
        ("check", _) if are_many => Many::Check {
            command: from_value(options)?,
            baseline: paths(matches, BASELINE.name).pop(),
        },
        ("audit", _) if are_many || only_links => Many::Audit {
            command: from_value(options)?,
            only_links,
        },
        _ => return Ok(None),
    };
    Ok(Some((many, lists.concat())))
}
