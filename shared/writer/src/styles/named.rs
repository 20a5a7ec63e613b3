//! Named cell styles and table styles.

use xldiff_package::xml::{Element, escaped_text};
use xldiff_snapshot::{Format, Kind, Object};

use super::StyleSheet;

const TABLE_STYLE: &str = " (table style)";

impl StyleSheet {
    /// Our number for the named style on which the source bases a look.
    pub(super) fn same_named_style(&self, look: &Format, source: &StyleSheet) -> Option<u32> {
        let index = *source.first_with_look.get(look)?;
        let id = source
            .root
            .list("cellXfs")
            .get(index as usize)?
            .attr("xfId");
        let mut theirs = source.root.list("cellStyles").iter();
        let name = theirs.find(|style| style.attr("xfId") == id)?.attr("name");
        let mut ours = self.root.list("cellStyles").iter();
        ours.find(|style| style.attr("name") == name)?
            .number("xfId")
    }

    /// Adds, removes or replaces a style. Cells keep their looks.
    pub fn replace_style(
        &mut self,
        old: Option<&Object>,
        new: Option<&Object>,
        source: Option<&StyleSheet>,
    ) {
        let is_table_style = old.or(new).is_some_and(|it| it.name.ends_with(TABLE_STYLE));
        let list = if is_table_style {
            "tableStyles"
        } else {
            "cellStyles"
        };
        let is_it = |node: &Element, object: &Object| {
            node.label("name") == object.name.trim_end_matches(TABLE_STYLE)
        };
        let styles = self.root.ensure(list);
        let index = old.and_then(|old| styles.children.iter().position(|it| is_it(it, old)));
        let before = index.map(|index| styles.children.remove(index));
        styles.recount();
        let id = before.as_ref().and_then(|it| it.number::<usize>("xfId"));
        let Some(new) = new else {
            return self.unlink_style(id);
        };
        let theirs = source.and_then(|it| it.root.list(list).iter().find(|it| is_it(it, new)));
        let mut style = theirs
            .cloned()
            .or(before)
            .unwrap_or(Element::new("cellStyle"));
        style.forget_identity();
        match source {
            Some(source) if is_table_style => self.adopt(&mut style, source),
            _ => {
                style.set("name", escaped_text(&new.name));
                // Normal, in whatever language, is the first.
                let id = id.or((style.attr("builtinId") == Some("0")).then_some(0));
                style.set("xfId", self.put_style_format(new, id, source));
            }
        }
        let styles = self.root.ensure(list);
        styles
            .children
            .insert(index.unwrap_or(styles.children.len()), style);
        styles.recount();
    }

    /// A new theme or default font also changes the styles that were not meant to follow it.
    pub fn restore_styles(&mut self, intended: &[Object], source: Option<&StyleSheet>) {
        self.read_again();
        let present = std::collections::BTreeSet::from_iter(self.reader.objects.clone());
        let styles = intended.iter().filter(|it| it.kind == Kind::CellStyle);
        for style in styles.filter(|it| !present.contains(it)) {
            self.replace_style(Some(style), Some(style), source);
        }
    }

    fn put_style_format(
        &mut self,
        style: &Object,
        id: Option<usize>,
        source: Option<&StyleSheet>,
    ) -> usize {
        let look = Format::of_style(&style.fields).unwrap_or_default();
        let format = self.make_format(&look, source);
        let formats = &mut self.root.ensure("cellStyleXfs").children;
        match id.filter(|&id| id < formats.len()) {
            Some(id) => {
                formats[id] = format;
                id
            }
            None => self.root.append_to("cellStyleXfs", format),
        }
    }

    /// Bases on Normal the cell formats that were based on a style that is gone.
    fn unlink_style(&mut self, id: Option<usize>) {
        for format in &mut self.root.ensure("cellXfs").children {
            if id.is_some() && format.number("xfId") == id {
                format.set("xfId", 0);
            }
        }
    }
}
