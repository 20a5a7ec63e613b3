//! Notes, and the threaded comments that newer versions of Excel keep beside them.

use std::collections::BTreeMap;

use xldiff_formula::Range;
use xldiff_package::Relationships;
use xldiff_package::xml::{Element, decode_escapes};
use xldiff_snapshot::{Kind, Object};

use super::Reader;
use super::describe::{self, add_text};
use super::rules::ranges;

impl Reader<'_> {
    pub fn comments(&mut self, links: &Relationships) {
        let mut threads: BTreeMap<Vec<Range>, Object> = BTreeMap::new();
        for list in self.trees(links, "threadedComment") {
            for comment in list.children("threadedComment") {
                let place = ranges(comment);
                let thread = threads
                    .entry(place.clone())
                    .or_insert(Object::at(Kind::Comment, place));
                let author = comment
                    .attr("personId")
                    .and_then(|id| self.book.people.get(id));
                let author = author.map_or("", String::as_str);
                let text = decode_escapes(comment.child("text").map_or("", |text| &text.text));
                if thread.fields.is_empty() {
                    add_text(thread.fields.text("text", text), "author", author);
                } else {
                    thread.fields.text("reply", format!("{author}: {text}"));
                }
                if comment.flag("done") == Some(true) {
                    thread.fields.text("resolved", "yes");
                }
            }
        }
        for list in self.trees(links, "comments") {
            let authors = list.list("authors");
            for note in list.list("commentList") {
                let mut object = Object::at(Kind::Comment, ranges(note));
                // Each thread has a note too, for versions that know no threads.
                if threads.contains_key(&object.ranges) || self.is_full() {
                    continue;
                }
                object.fields.text(
                    "text",
                    note.child("text").map(rich_text).unwrap_or_default(),
                );
                let author = note
                    .number("authorId")
                    .and_then(|id: usize| authors.get(id));
                add_text(
                    &mut object.fields,
                    "author",
                    decode_escapes(author.map_or("", |it| &it.text)),
                );
                self.add(object);
            }
        }
        threads.into_values().for_each(|thread| self.add(thread));
    }

    /// The display names of those who wrote threaded comments, by id.
    pub fn people(&mut self, links: &Relationships) -> BTreeMap<String, String> {
        let lists = self.trees(links, "person");
        let people = lists.iter().flat_map(|list| list.children("person"));
        let name = |person| {
            describe::text(person, "displayName")
                .chars()
                .take(255)
                .collect()
        };
        people
            .map(|person| (describe::text(person, "id"), name(person)))
            .collect()
    }
}

fn rich_text(text: &Element) -> String {
    let runs = std::iter::once(text).chain(text.children("r"));
    runs.flat_map(|run| run.children("t"))
        .map(|piece| decode_escapes(&piece.text))
        .collect()
}
