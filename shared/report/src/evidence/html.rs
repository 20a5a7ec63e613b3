//! A pack as a page to print.

use std::io::{self, Write};

use super::pack::{Pack, Verification};
use super::tables::Table;
use crate::approvals::{short, time};
use crate::chart_page::{self, escaped};

pub fn write_pack(pack: &Pack, out: &mut dyn Write) -> io::Result<()> {
    chart_page::write("Evidence pack", &[], out, |out| {
        write_facts(&pack.cover(), out)?;
        let rows = pack.versions.iter().map(|it| {
            let version = &it.version;
            vec![
                it.workbook.clone(),
                short(&version.sha256).to_owned(),
                version.subject.clone(),
                time(version.saved_at),
                it.standing(),
            ]
        });
        let columns = Vec::from(
            ["Workbook", "Version", "File", "Saved (as claimed)", "State"].map(|it| (it, 0)),
        );
        write_table(
            &Table {
                name: "Versions, with the unapproved first",
                columns,
                rows: rows.collect(),
            },
            "h2",
            out,
        )?;
        for packed in &pack.versions {
            let title = format!(
                "{}, version {}",
                packed.workbook,
                short(&packed.version.sha256)
            );
            writeln!(out, "<h2>{}</h2>", escaped(&title))?;
            write_facts(&packed.facts(), out)?;
            packed
                .tables()
                .iter()
                .try_for_each(|table| write_table(table, "h3", out))?;
        }
        Ok(())
    })
}

pub fn write_verification(verification: &Verification, out: &mut dyn Write) -> io::Result<()> {
    let title = if verification.verified {
        "The pack is verified"
    } else {
        "The pack is not verified"
    };
    chart_page::write(title, &[], out, |out| {
        writeln!(out, "<p>{}</p>", escaped(&verification.message))
    })
}

fn lines(text: &str) -> String {
    Vec::from_iter(text.lines().map(escaped)).join("<br>")
}

fn write_facts(facts: &[(&str, String)], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "<table class=\"ruled facts\">")?;
    for (name, text) in facts.iter().filter(|it| !it.1.is_empty()) {
        let class = if *name == "Seal" {
            " class=\"seal\""
        } else {
            ""
        };
        writeln!(
            out,
            "<tr><th scope=\"row\">{name}</th><td{class}>{}</td></tr>",
            lines(text)
        )?;
    }
    writeln!(out, "</table>")
}

fn write_table(table: &Table, heading: &str, out: &mut dyn Write) -> io::Result<()> {
    if table.rows.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "<{heading}>{}</{heading}>\n<table class=\"ruled\">",
        table.name
    )?;
    if table.columns.len() > 1 {
        let headers =
            String::from_iter(table.columns.iter().map(|it| format!("<th>{}</th>", it.0)));
        writeln!(out, "<thead><tr>{headers}</tr></thead>")?;
    }
    for row in &table.rows {
        writeln!(
            out,
            "<tr>{}</tr>",
            String::from_iter(row.iter().map(|it| format!("<td>{}</td>", lines(it))))
        )?;
    }
    writeln!(out, "</table>")
}
