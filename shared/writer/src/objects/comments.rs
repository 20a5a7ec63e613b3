//! Notes and threaded comments. A thread also has a note, for versions that know no threads.

use std::collections::BTreeMap;

use xldiff_formula::CellRef;
use xldiff_package::xml::{Element, escaped_text};
use xldiff_snapshot::{Kind, Object};

use super::job::{SheetJob, Stored};
use super::vml::{legacy_part, note_box, noted_cell};
use crate::error::Result;
use crate::import;
use crate::plan::{NewPart, Output};

const THREADS: &str = "http://schemas.microsoft.com/office/spreadsheetml/2018/threadedcomments";

/// All that one cell's comment is made of.
#[derive(Default)]
struct Comment {
    note: Option<Element>,
    author: String,
    shape: Option<Element>,
    thread: Vec<Element>,
}

impl Comment {
    fn made(object: &Object) -> Self {
        let field = |key| escaped_text(object.fields.get(key).unwrap_or_default());
        let text = Element::new("t")
            .with_attr("xml:space", "preserve")
            .with_text(field("text"));
        Self {
            note: Some(Element::new("comment").with_child(Element::new("text").with_child(text))),
            author: field("author"),
            ..Self::default()
        }
    }
}

fn read<'a>(stored: &Stored<'a>) -> Result<Vec<(&'a Object, Comment)>> {
    let parts = &stored.side.parts;
    let mut by_cell: BTreeMap<CellRef, Comment> = BTreeMap::new();
    let cell = |node: &Element| node.ranges().first().map(|it| it.first).unwrap_or_default();
    for link in parts.links_of(&stored.part, "comments")? {
        let root = parts.xml(&link.target)?;
        for note in root.list("commentList") {
            let comment = by_cell.entry(cell(note)).or_default();
            let author = note
                .number("authorId")
                .and_then(|id: usize| root.list("authors").get(id));
            comment.author = author.map(|it| it.text.clone()).unwrap_or_default();
            comment.note = Some(note.clone());
        }
    }
    for link in parts.links_of(&stored.part, "threadedComment")? {
        for remark in parts.xml(&link.target)?.take("threadedComment") {
            by_cell
                .entry(cell(&remark))
                .or_default()
                .thread
                .push(remark);
        }
    }
    if let Some(part) = legacy_part(parts, &stored.part, &stored.root)? {
        for shape in parts.xml(&part)?.children {
            if let Some(comment) = noted_cell(&shape).and_then(|at| by_cell.get_mut(&at)) {
                comment.shape = Some(shape);
            }
        }
    }
    let with_comment = |it: &'a Object| Some((it, by_cell.remove(&it.ranges[0].first)?));
    Ok(stored
        .objects(Kind::Comment)
        .filter_map(with_comment)
        .collect())
}

impl SheetJob<'_> {
    pub fn comments(&mut self, output: &mut Output) -> Result<()> {
        if self.spares(Kind::Comment, output) {
            return Ok(());
        }
        let (mut notes, mut boxes, mut remarks) = (Vec::new(), Vec::new(), Vec::new());
        let mut authors: Vec<String> = Vec::new();
        for (placed, comment) in self.gather(self.placed(Kind::Comment), read)? {
            let mut comment = comment.unwrap_or_else(|| Comment::made(placed.object));
            let ranges = &placed.object.ranges;
            for mut remark in comment.thread {
                if placed.is_copied() || self.tab.old.is_none() {
                    let mentioned = remark.all("mention").map(|it| it.attr("mentionpersonId"));
                    for id in mentioned.chain([remark.attr("personId")]) {
                        import::person(self.plan, id, output)?;
                    }
                }
                remark.set_ranges(ranges);
                remarks.push(remark);
            }
            let Some(mut note) = comment.note else {
                continue;
            };
            if placed.is_copied() || (self.tab.old.is_none() && self.tab.copied_from.is_some()) {
                import::adopt_ids(self.plan, &mut note, output)?;
            }
            if let Some(shape) = comment.shape.as_mut().filter(|_| placed.is_copied()) {
                shape
                    .attributes
                    .retain(|(key, _)| key != "id" && key != "o:spid");
                // A picture behind the text is a part of the source's VML, and stays there.
                shape.walk(&mut |node| node.unset("o:relid"));
            }
            let author = authors.iter().position(|it| *it == comment.author);
            note.set_ranges(ranges);
            note.set("authorId", author.unwrap_or(authors.len()));
            authors.extend(author.is_none().then_some(comment.author));
            notes.push(note);
            boxes.push(note_box(comment.shape, ranges[0].first)?);
        }
        self.set_notes(notes, &authors, output)?;
        self.set_threads(remarks, output)?;
        self.set_note_boxes(boxes, output)
    }

    fn set_notes(
        &self,
        notes: Vec<Element>,
        authors: &[String],
        output: &mut Output,
    ) -> Result<()> {
        if notes.is_empty() {
            return Ok(output
                .parts
                .remove_links(&self.part, |it| it.kind() == "comments")?);
        }
        let new = NewPart {
            name: "xl/comments1.xml",
            content_type: "application/vnd.openxmlformats-officedocument.spreadsheetml.comments+xml",
            link_type: self.plan.target.link_type("comments"),
            root: self.plan.target.new_root("comments"),
        };
        let part = output.ensure_part(&self.part, &new)?;
        let mut root = output.parts.xml(&part)?;
        let authors = authors
            .iter()
            .map(|name| Element::new("author").with_text(name));
        root.set_list("authors", authors.collect());
        root.set_list("commentList", notes);
        Ok(output.parts.update_xml(&part, &root)?)
    }

    fn set_threads(&self, remarks: Vec<Element>, output: &mut Output) -> Result<()> {
        if remarks.is_empty() {
            return Ok(output
                .parts
                .remove_links(&self.part, |it| it.kind() == "threadedComment")?);
        }
        let new = NewPart {
            name: "xl/threadedComments/threadedComment1.xml",
            content_type: "application/vnd.ms-excel.threadedcomments+xml",
            link_type: "http://schemas.microsoft.com/office/2017/10/relationships/threadedComment"
                .into(),
            root: Element::new("ThreadedComments").with_attr("xmlns", THREADS),
        };
        let part = output.ensure_part(&self.part, &new)?;
        let mut root = output.parts.xml(&part)?;
        root.take("threadedComment");
        root.children.splice(0..0, remarks);
        Ok(output.parts.update_xml(&part, &root)?)
    }
}
