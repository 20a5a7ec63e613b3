//! An HTML page as Excel lays it out: the tables one below the other, and each paragraph between
//! them in a row of its own. Nothing that the page links to is fetched.

use std::borrow::Cow;
use std::collections::BTreeSet;

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use xldiff_formula::{CellRef, Range};
use xldiff_package::ReadError;
use xldiff_snapshot::{Kind, Number, Object, sha256};

use super::grid::{Grid, cell};
use crate::limits::SPANNED_CELLS;
use crate::parts::secrets;

/// Outside a table each of these ends a row, and in a cell a line.
const BLOCKS: [&str; 12] = [
    "br", "p", "div", "li", "caption", "center", "h1", "h2", "h3", "h4", "h5", "h6",
];
/// The content of these is not shown.
const UNSEEN: [&str; 4] = ["style", "script", "title", "xml"];
/// The attributes that are read as content.
const READ: [&str; 6] = ["colspan", "rowspan", "href", "x:num", "x:str", "x:fmla"];

/// A cell, or a paragraph outside the tables, whose end has not come yet.
#[derive(Default)]
struct Open {
    text: String,
    /// `None` for a paragraph.
    range: Option<Range>,
    link: Option<String>,
    is_text: bool,
    number: Option<Number>,
    formula: Option<String>,
}

#[derive(Default)]
struct Page {
    grid: Grid,
    row: usize,
    col: usize,
    open: Open,
    /// For each column, the first row that no cell from above reaches.
    free_from: Vec<usize>,
    spanned: u64,
    has_cells: bool,
    /// The tag whose content is being passed over.
    unseen: Option<String>,
    /// The styles, pictures and scripts that the page has. They are compared only as a whole.
    looks: BTreeSet<String>,
}

fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

fn attribute<'a>(tag: &'a StartTag<()>, name: &str) -> Option<Cow<'a, str>> {
    tag.attributes
        .get(name.as_bytes())
        .map(|it| text_of(&it.value))
}

pub fn read(html: &str) -> Result<Grid, ReadError> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut page = Page::default();
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::StartTag(tag) => page.start(&tag)?,
            Token::EndTag(tag) => page.end(&text_of(&tag.name))?,
            Token::String(text) if page.unseen.is_some() => {
                page.looks.insert(text_of(&text.value).trim().to_owned());
            }
            Token::String(text) => {
                page.open.text += &text_of(&text.value).replace(['\n', '\t'], " ")
            }
            _ => {}
        }
    }
    page.close()?;
    if !page.has_cells {
        return Err(ReadError::NotAWorkbook(
            "it is an HTML page with no table in it".into(),
        ));
    }
    if !page.looks.is_empty() {
        let mut looks = Object::named(Kind::Other, "styles of the page");
        looks.fields.text(
            "sha256",
            sha256(Vec::from_iter(page.looks).join("\n").as_bytes()),
        );
        page.grid.workbook_objects.push(looks);
    }
    Ok(page.grid)
}

impl Page {
    fn start(&mut self, tag: &StartTag<()>) -> Result<(), ReadError> {
        let name = text_of(&tag.name);
        for (key, value) in &tag.attributes {
            let key = text_of(key);
            if !READ.contains(&&*key) && key != "id" && name != "meta" {
                self.looks
                    .insert(format!("{name} {key}={}", text_of(&value.value)));
            }
        }
        let refuse = |what: &str| Err(ReadError::NotAWorkbook(what.to_owned()));
        match &*name {
            "frameset" => {
                refuse("it is a web page whose sheets are in other files; save it as .xlsx")
            }
            "input"
                if attribute(tag, "type").is_some_and(|it| it.eq_ignore_ascii_case("password")) =>
            {
                refuse("it is an HTML page that asks for a password, and not the export itself")
            }
            "td" | "th" => self.start_cell(tag),
            "a" => {
                self.open.link = attribute(tag, "href").map(|it| secrets::in_address(&it));
                Ok(())
            }
            name if UNSEEN.contains(&name) && !tag.self_closing => {
                self.unseen.get_or_insert(name.to_owned());
                Ok(())
            }
            name => self.boundary(name),
        }
    }

    fn end(&mut self, name: &str) -> Result<(), ReadError> {
        self.unseen.take_if(|it| it == name);
        match name {
            "td" | "th" => self.close(),
            name => self.boundary(name),
        }
    }

    /// End tags may be left out, so a start and an end do the same.
    fn boundary(&mut self, name: &str) -> Result<(), ReadError> {
        match name {
            "tr" | "table" => {
                self.close()?;
                self.end_row();
                if name == "table" {
                    self.free_from.clear();
                }
            }
            _ if !BLOCKS.contains(&name) => {}
            _ if self.open.range.is_some() => self.open.text.push('\n'),
            _ => self.close()?,
        }
        Ok(())
    }

    fn end_row(&mut self) {
        if std::mem::take(&mut self.col) > 0 {
            self.row += 1;
        }
    }

    fn start_cell(&mut self, tag: &StartTag<()>) -> Result<(), ReadError> {
        self.close()?;
        while self
            .free_from
            .get(self.col)
            .is_some_and(|&free| free > self.row)
        {
            self.col += 1;
        }
        let span = |name| {
            let count = attribute(tag, name).and_then(|it| it.trim().parse::<u16>().ok());
            usize::from(count.unwrap_or(1).max(1))
        };
        let (end_row, end_col) = (self.row + span("rowspan"), self.col + span("colspan"));
        let range = Range::new(cell(self.row, self.col)?, cell(end_row - 1, end_col - 1)?);
        if range.cell_count() > 1 {
            self.spanned += range.cell_count();
            SPANNED_CELLS.check(self.spanned)?;
            self.free_from.resize(self.free_from.len().max(end_col), 0);
            self.free_from[self.col..end_col].fill(end_row);
            self.grid
                .sheet_objects
                .push(Object::at(Kind::MergedRange, vec![range]));
        }
        // Excel's own attributes and style for a cell's exact value, formula and type.
        let style = attribute(tag, "style").unwrap_or_default();
        let format = style
            .split_once("mso-number-format")
            .and_then(|it| it.1.split(';').next());
        self.open = Open {
            range: Some(range),
            is_text: attribute(tag, "x:str").is_some() || format.is_some_and(|it| it.contains('@')),
            number: attribute(tag, "x:num").and_then(|it| Number::parse(it.as_bytes())),
            formula: attribute(tag, "x:fmla").map(Cow::into_owned),
            ..Open::default()
        };
        (self.col, self.has_cells) = (end_col, true);
        Ok(())
    }

    /// Hands what is open to the grid.
    fn close(&mut self) -> Result<(), ReadError> {
        let open = std::mem::take(&mut self.open);
        let tidy = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
        let lines = open.text.lines().map(tidy).filter(|it| !it.is_empty());
        let text = Vec::from_iter(lines).join("\n");
        let at: CellRef = match open.range {
            Some(range) => range.first,
            None if text.is_empty() => return Ok(()),
            None => {
                self.end_row();
                self.row += 1;
                cell(self.row - 1, 0)?
            }
        };
        match (open.formula, open.number) {
            (Some(formula), result) => {
                self.grid
                    .add_formula(at, formula.trim_start_matches('='), result)
            }
            (_, Some(number)) => self.grid.add_number(at, number, &text),
            _ if open.is_text => self.grid.add_text(at, &text),
            _ => self.grid.add(at, &text),
        }
        if let Some(target) = open.link {
            let mut link = Object::at(Kind::Hyperlink, vec![at.into()]);
            link.fields.text("target", target);
            self.grid.sheet_objects.push(link);
        }
        Ok(())
    }
}
