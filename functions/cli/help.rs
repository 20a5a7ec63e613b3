//! Lists the subcommands in `xldiff --help` by the job that they do. clap has one heading for them all.

use std::fmt::Write;

use clap::Command;
use clap::builder::StyledStr;

/// A subcommand that is in no group comes last, under the last heading.
const GROUPS: [(&str, &[&str]); 7] = [
    ("See what changed", &["compare", "reconcile", "review"]),
    (
        "Understand and check a workbook",
        &[
            "check",
            "describe",
            "read",
            "trace",
            "calc",
            "sensitivity",
            "audit",
        ],
    ),
    (
        "Write a changed copy",
        &["edit", "merge", "compact", "mask"],
    ),
    (
        "Keep history, and sign off",
        &[
            "track",
            "log",
            "blame",
            "approve",
            "status",
            "evidence",
            "configure",
            "flatten",
            "extract",
            "repo",
        ],
    ),
    ("Set up a team", &["init", "git", "rules"]),
    ("Serve", &["serve", "token", "mcp"]),
    ("Other", &[]),
];

pub fn grouped(command: Command) -> Command {
    let place = |name: &str| {
        let mut groups = GROUPS.iter().enumerate();
        let found =
            groups.find_map(|(group, it)| Some((group, it.1.iter().position(|it| *it == name)?)));
        found.unwrap_or((GROUPS.len() - 1, 0))
    };
    let mut shown = Vec::from_iter(command.get_subcommands().filter(|it| !it.is_hide_set()));
    shown.sort_by_key(|it| place(it.get_name()));
    let width = shown
        .iter()
        .map(|it| it.get_name().len())
        .max()
        .unwrap_or(0);

    let (header, literal) = (
        command.get_styles().get_header(),
        command.get_styles().get_literal(),
    );
    let mut template = StyledStr::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for group in shown.chunk_by(|a, b| place(a.get_name()).0 == place(b.get_name()).0) {
        let heading = GROUPS[place(group[0].get_name()).0].0;
        // Writing to a string cannot fail.
        let _ = writeln!(template, "\n{header}{heading}:{header:#}");
        for subcommand in group {
            let (name, about) = (
                subcommand.get_name(),
                subcommand.get_about().cloned().unwrap_or_default(),
            );
            let _ = writeln!(template, "  {literal}{name:width$}{literal:#}  {about}");
        }
    }
    let _ = write!(
        template,
        "\n{header}Options:{header:#}\n{{options}}{{after-help}}"
    );
    command.help_template(template)
}

#[test]
fn each_subcommand_of_the_product_is_in_a_group() {
    let help = crate::definition(&xldiff_ops::sign_off::with_sign_off(
        xldiff_ops::commands::all(),
    ))
    .render_help()
    .to_string();
    let others = help.split("Other:\n").nth(1).unwrap().lines();
    let names = others.map_while(|line| line.split_whitespace().next());
    assert_eq!(Vec::from_iter(names), ["completions", "man"]);
    assert!(help.contains("See what changed:\n  compare ") && !help.contains("  grid "));
}
