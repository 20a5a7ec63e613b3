//! Holds `docs/reference/commands.md` to the definitions of the commands, and writes it with `UPDATE_DOCS=1`.

use clap::{Arg, ArgAction, Command};
use xldiff_ops::{AnyCommand, FieldKind};

const HEAD: &str = "# Commands

This page is made from the code, and `xldiff COMMAND --help` says the same. The exit status is 0 for same or fine, 1 for different or
found something, and 2 for trouble. A field is the option's name in [the API](../automation/api.md), where a switch is `true` or `false`.
";

/// Most commands have the options under these headings, so those are listed once.
const SHARED: [&str; 2] = ["Reading", "Service"];

fn in_cell(text: impl ToString) -> String {
    text.to_string()
        .replace('\n', " ")
        .replace('|', "\\|")
        .replace('<', "&lt;")
}

fn spelling(arg: &Arg) -> String {
    let value = arg
        .get_value_names()
        .map_or(arg.get_id().to_string().to_uppercase(), |it| {
            it[0].to_string()
        });
    let names = arg
        .get_short()
        .map(|it| format!("-{it}"))
        .into_iter()
        .chain(arg.get_long().map(|it| format!("--{it}")));
    let value = arg.get_action().takes_values().then_some(value);
    format!(
        "`{}`",
        Vec::from_iter(
            [Vec::from_iter(names).join(", ")]
                .into_iter()
                .filter(|it| !it.is_empty())
                .chain(value)
        )
        .join(" ")
    )
}

fn meaning(arg: &Arg) -> String {
    let mut sentences = Vec::from_iter(arg.get_help().map(in_cell));
    if arg.get_action().takes_values() {
        let choices = arg
            .get_possible_values()
            .into_iter()
            .map(|it| match it.get_help() {
                Some(help) => format!("`{}` ({})", it.get_name(), in_cell(help)),
                None => format!("`{}`", it.get_name()),
            });
        let choices = Vec::from_iter(choices).join(", ");
        sentences.extend((!choices.is_empty()).then(|| format!("One of {choices}")));
        sentences.extend(
            arg.get_default_values()
                .first()
                .map(|it| format!("The default is `{}`", it.to_string_lossy())),
        );
    }
    sentences.extend(
        arg.get_env()
            .map(|it| format!("The variable `{}` sets it too", it.to_string_lossy())),
    );
    sentences.join(". ")
}

fn field(arg: &Arg, route: Option<&AnyCommand>) -> Option<String> {
    let (route, id) = (route?, arg.get_id().as_str());
    if let Some(input) = route.inputs.workbooks().iter().find(|it| it.name == id) {
        return Some(format!("`file{}`", input.suffix));
    }
    let field = route.fields.iter().find(|it| it.name() == id)?;
    Some(match field.kind {
        FieldKind::Flag { default: true } => format!("`{id}=false`"),
        _ => format!("`{id}`"),
    })
}

fn is_shared(arg: &Arg) -> bool {
    arg.get_help_heading()
        .is_some_and(|it| SHARED.contains(&it))
}

fn table<'a>(args: impl Iterator<Item = &'a Arg>, route: Option<&AnyCommand>) -> String {
    let row = |option: String, field: Option<String>, arg: &Arg| match route {
        Some(_) => format!(
            "| {option} | {} | {} |\n",
            field.unwrap_or_default(),
            meaning(arg)
        ),
        None => format!("| {option} | {} |\n", meaning(arg)),
    };
    let shown = args.filter(|it| !it.is_hide_set() && !matches!(it.get_action(), ArgAction::Help));
    let of_api = route
        .iter()
        .flat_map(|it| &it.fields)
        .filter(|it| !it.is_on_command_line());
    let rows = shown.map(|it| row(spelling(it), field(it, route), it));
    let rows = String::from_iter(
        rows.chain(of_api.map(|it| row(String::new(), field(&it.arg, route), &it.arg))),
    );
    match route {
        _ if rows.is_empty() => rows,
        Some(_) => format!("\n| Option | Field | Meaning |\n|---|---|---|\n{rows}"),
        None => format!("\n| Option | Meaning |\n|---|---|\n{rows}"),
    }
}

fn section(command: &mut Command, name: &str, route: Option<&AnyCommand>) -> String {
    let usage = command.render_usage().to_string();
    let usage =
        Vec::from_iter(usage.trim_start_matches("Usage:").lines().map(str::trim)).join("\n");
    let about = command.get_about().map(in_cell).unwrap_or_default();
    let mut text = format!("\n## {name}\n\n{about}.\n\n```text\n{usage}\n```\n");
    text += &table(command.get_arguments().filter(|it| !is_shared(it)), route);
    if let Some(route) = route {
        let links = route
            .formats
            .iter()
            .map(|it| it.link)
            .chain(route.makes.map(|it| it.link()));
        text += &format!(
            "\n`POST /{name}` gives `{}`.\n",
            Vec::from_iter(links).join("`, `")
        );
    }
    for below in command
        .get_subcommands_mut()
        .filter(|it| it.get_name() != "help")
    {
        text += &section(below, &format!("{name} {}", below.get_name()), None);
    }
    text
}

#[test]
fn the_reference_lists_every_command() {
    let routes = xldiff_ops::sign_off::with_sign_off(xldiff_ops::commands::all());
    let mut all = crate::definition(&routes);
    all.build();
    let shared = all
        .find_subcommand("compare")
        .unwrap()
        .get_arguments()
        .filter(|it| is_shared(it));
    let mut page = format!(
        "{HEAD}\nMost commands also take these:\n{}",
        table(shared, None)
    );
    let mut shown = Vec::from_iter(
        all.get_subcommands_mut()
            .filter(|it| !it.is_hide_set() && it.get_name() != "help"),
    );
    shown.sort_by(|a, b| a.get_name().cmp(b.get_name()));
    for command in shown {
        let name = command.get_name().to_owned();
        page += &section(command, &name, routes.iter().find(|it| it.name == name));
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference/commands.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap().replace("\r\n", "\n") == page,
        "run with UPDATE_DOCS=1"
    );
}
