//! What `read` gives: one page of stretches of cells.

use std::collections::HashSet;
use std::io::{self, Write};

use serde::Serialize;
use xldiff_describe::Stretch;
use xldiff_formula::{Prefix, column_name};

use crate::{printable, tokens};

#[derive(Serialize)]
pub struct Excerpt {
    schema_version: u32,
    pub next_page: Option<usize>,
    cells: Vec<Stretch>,
    #[serde(skip)]
    text: String,
}

/// The text of one page. It repeats no header, label or filled formula that it has shown.
#[derive(Default)]
struct Page {
    text: String,
    tokens: usize,
    cells: Vec<Stretch>,
    headers: HashSet<(u32, String)>,
}

impl Page {
    fn spell(&self, stretch: &Stretch) -> String {
        let (before, row) = (
            self.cells.last().filter(|it| it.sheet == stretch.sheet),
            stretch.range.first.row,
        );
        let mut text = if before.is_some() {
            String::new()
        } else {
            format!("\n{}", Prefix::sheet(&stretch.sheet))
        };
        let is_known = |words: &String| {
            self.cells
                .iter()
                .rev()
                .take_while(|it| it.range.first.row == row)
                .chain([stretch])
                .any(|it| {
                    it.label.as_ref() == Some(words) && !std::ptr::eq(it, stretch)
                        || it
                            .values
                            .iter()
                            .any(|it| it.as_str().is_some_and(|it| it.contains(words.as_str())))
                })
        };
        text += if before.is_some_and(|it| it.range.first.row == row) {
            "  "
        } else {
            "\n"
        };
        text += &stretch.range.to_string();
        text.extend(
            stretch
                .label
                .iter()
                .filter(|it| !is_known(it))
                .map(|it| format!(" [{it}]")),
        );
        let mut above = self
            .cells
            .iter()
            .rev()
            .take_while(|it| it.sheet == stretch.sheet && it.range.first.row + 1 >= row);
        match &stretch.formula {
            Some(_)
                if stretch.is_filled_down
                    && above.any(|it| it.range.first.col == stretch.range.first.col) =>
            {
                text += " (as above) →"
            }
            Some(formula) => text += &format!(" {} →", printable(formula)),
            None if stretch.is_in_array => text += " (array) →",
            None => {}
        }
        let values = (stretch.range.first.col..)
            .zip(&stretch.shown)
            .enumerate()
            .map(|(index, (col, shown))| {
                let header = stretch
                    .headers
                    .get(index)
                    .and_then(Option::as_ref)
                    .filter(|it| !self.headers.contains(&(col, (*it).clone())));
                header.map_or(shown.clone(), |header| {
                    format!("{shown} [{}: {header}]", column_name(col))
                })
            });
        format!("{text} {}", printable(&Vec::from_iter(values).join(" | ")))
    }

    fn add(&mut self, stretch: Stretch, text: &str) {
        let shown = (stretch.range.first.col..)
            .zip(&stretch.shown)
            .map(|(col, it)| (col, it.trim_matches('"').trim().to_owned()));
        let headers = (stretch.range.first.col..)
            .zip(&stretch.headers)
            .filter_map(|(col, it)| Some((col, it.clone()?)));
        self.headers.extend(shown.chain(headers));
        self.text += text;
        self.tokens += tokens::estimate(text);
        self.cells.push(stretch);
    }
}

impl Excerpt {
    /// Pages count from 1. Each holds at least one stretch.
    pub fn new(
        stretches: impl Iterator<Item = Stretch>,
        most_tokens: usize,
        wanted: usize,
    ) -> Self {
        let (mut page, mut number, mut next_page) = (Page::default(), 1, None);
        for stretch in stretches {
            let mut text = page.spell(&stretch);
            if !page.cells.is_empty() && page.tokens + tokens::estimate(&text) > most_tokens {
                if number == wanted {
                    next_page = Some(number + 1);
                    break;
                }
                (page, number) = (Page::default(), number + 1);
                text = page.spell(&stretch);
            }
            page.add(stretch, &text);
        }
        let page = if number == wanted {
            page
        } else {
            Page::default()
        };
        Self {
            schema_version: xldiff_snapshot::SCHEMA_VERSION,
            next_page,
            cells: page.cells,
            text: page.text,
        }
    }

    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        match self.cells.is_empty() {
            true => writeln!(out, "No cells."),
            false => self
                .text
                .trim_start()
                .lines()
                .try_for_each(|line| writeln!(out, "{}", printable(line))),
        }?;
        self.next_page
            .iter()
            .try_for_each(|page| writeln!(out, "There is more on page {page}."))
    }
}
