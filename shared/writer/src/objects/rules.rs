//! What applies to ranges: merges, hyperlinks, validations, conditional formats and sparklines.

use xldiff_package::editing::Link;
use xldiff_package::xml::{Element, escaped_text};
use xldiff_snapshot::{Kind, Object};

use super::job::{Origin, Placed, SheetJob, Stored};
use crate::error::Result;
use crate::plan::Output;

/// The element of an object.
#[derive(Clone)]
struct Entry {
    node: Element,
    /// The element around it that has the ranges of a conditional format or the look of a
    /// sparkline, without its rules or sparklines.
    holder: Element,
    /// It is among the extensions of Excel 2010 and later.
    is_extension: bool,
    /// The second, fuller definition of a data bar, in its own holder.
    fuller: Option<Box<Entry>>,
}

impl Entry {
    fn new(node: &Element, holder: &Element, is_extension: bool) -> Self {
        Self {
            node: node.clone(),
            holder: holder.clone(),
            is_extension,
            fuller: None,
        }
    }

    fn ranges(&self) -> Vec<xldiff_formula::Range> {
        [self.node.ranges(), self.holder.ranges()].concat()
    }
}

/// Pairs objects and entries that are each in the order of their ranges.
fn by_place<'a>(
    objects: impl Iterator<Item = &'a Object>,
    mut entries: Vec<Entry>,
) -> Vec<(&'a Object, Entry)> {
    let mut objects: Vec<&Object> = objects.filter(|it| !it.ranges.is_empty()).collect();
    objects.sort_by_key(|object| &object.ranges);
    entries.retain(|entry| !entry.ranges().is_empty());
    entries.sort_by_cached_key(Entry::ranges);
    objects.into_iter().zip(entries).collect()
}

fn listed(root: &Element, list: &str) -> Vec<Entry> {
    let usual = root.list(list).iter().map(|it| (it, false));
    let all = usual.chain(root.extension_list(list).iter().map(|it| (it, true)));
    // Only the first branch of an `mc:AlternateContent` counts.
    let all = all.map(|(node, is_extension)| match node.name.as_str() {
        "AlternateContent" => (node.descendants().nth(2).unwrap_or(node), is_extension),
        _ => (node, is_extension),
    });
    all.map(|(node, is_extension)| Entry::new(node, &Element::default(), is_extension))
        .collect()
}

/// In the order of their priority, as the snapshot has them.
fn conditional_formats(root: &Element) -> Vec<Entry> {
    let usual = root
        .children
        .iter()
        .filter(|it| it.name == "conditionalFormatting");
    let extensions = root.extension_list("conditionalFormattings").iter();
    let mut entries = Vec::new();
    for (block, is_extension) in usual
        .map(|it| (it, false))
        .chain(extensions.map(|it| (it, true)))
    {
        let mut holder = block.clone();
        let rules = holder.take("cfRule");
        entries.extend(
            rules
                .iter()
                .map(|rule| Entry::new(rule, &holder, is_extension)),
        );
    }
    let link = |entry: &Entry| Some(entry.node.find("id")?.text.to_uppercase());
    let links: std::collections::BTreeSet<String> = entries.iter().filter_map(link).collect();
    let id = |entry: &Entry| entry.node.label("id").to_uppercase();
    let fuller = entries.extract_if(.., |entry| links.contains(&id(entry)));
    let mut fuller: std::collections::BTreeMap<_, _> =
        fuller.map(|it| (id(&it), Box::new(it))).collect();
    entries.retain(|entry| !entry.ranges().is_empty());
    entries.sort_by_key(|entry| entry.node.number::<i64>("priority"));
    for entry in &mut entries {
        entry.fuller = link(entry).and_then(|id| fuller.remove(&id));
    }
    entries
}

fn sparklines(root: &Element) -> Vec<Entry> {
    let mut entries = Vec::new();
    for group in root.extension_list("sparklineGroups") {
        let mut holder = group.clone();
        let lines = std::mem::take(&mut holder.ensure("sparklines").children);
        entries.extend(lines.iter().map(|line| Entry::new(line, &holder, true)));
    }
    entries
}

/// Puts each entry into its holder. Neighbours with the same one share it.
fn grouped(
    entries: &[Entry],
    is_extension: bool,
    put: fn(&mut Element, Vec<Element>),
) -> Vec<Element> {
    let entries = Vec::from_iter(entries.iter().filter(|it| it.is_extension == is_extension));
    let holder = |alike: &[&Entry]| {
        let mut holder = alike[0].holder.clone();
        holder.forget_identity();
        put(
            &mut holder,
            alike.iter().map(|it| it.node.clone()).collect(),
        );
        holder
    };
    entries
        .chunk_by(|a, b| a.holder == b.holder)
        .map(holder)
        .collect()
}

impl<'a> SheetJob<'a> {
    pub fn rules(&mut self, output: &mut Output) -> Result<()> {
        if !self.spares(Kind::MergedRange, output) {
            // What has shrunk to one cell is no longer merged.
            let placed = self.placed(Kind::MergedRange);
            let ranges = placed.iter().flat_map(|it| &it.object.ranges);
            let ranges = ranges.filter(|range| range.cell_count() > 1);
            let nodes = ranges.map(|&it| {
                Element::new("mergeCell").with_attr("ref", xldiff_package::xml::corners(it))
            });
            self.root.set_list("mergeCells", nodes.collect());
        }
        if !self.spares(Kind::Hyperlink, output) {
            self.rewrite_list(
                "hyperlinks",
                self.placed(Kind::Hyperlink),
                |it| it.kind == Kind::Hyperlink,
                output,
            )?;
            self.drop_unused_links("hyperlink", output)?;
        }
        if !self.spares(Kind::Validation, output) {
            self.rewrite_list(
                "dataValidations",
                self.placed(Kind::Validation),
                |it| it.kind == Kind::Validation,
                output,
            )?;
        }
        if !self.spares(Kind::Setting, output) {
            for (list, start) in [
                ("protectedRanges", "editable range "),
                ("ignoredErrors", "ignored errors"),
            ] {
                let is_one = |it: &Object| it.kind == Kind::Setting && it.name.starts_with(start);
                let placed = self.placed.iter().copied().filter(|it| is_one(it.object));
                self.rewrite_list(list, placed.collect(), is_one, output)?;
            }
        }
        if !self.spares(Kind::ConditionalFormat, output) {
            self.rewrite_conditional_formats(output)?;
        }
        if !self.spares(Kind::Sparkline, output) {
            let read =
                |it: &Stored<'a>| Ok(by_place(it.objects(Kind::Sparkline), sparklines(&it.root)));
            let entries = self.entries(self.placed(Kind::Sparkline), read, output)?;
            let groups = grouped(&entries, true, |group, lines| {
                group.ensure("sparklines").children = lines
            });
            self.root.set_extension_list("sparklineGroups", groups);
        }
        Ok(())
    }

    fn drop_unused_links(&self, kind: &str, output: &mut Output) -> Result<()> {
        let ids = self.root.all(kind).filter_map(|it| it.attr("r:id"));
        let used: std::collections::BTreeSet<&str> = ids.collect();
        Ok(output.parts.remove_links(&self.part, |it| {
            it.kind() == kind && !used.contains(it.id.as_str())
        })?)
    }

    /// The entries of some objects, each with its new ranges and formulas.
    fn entries(
        &self,
        placed: Vec<Placed<'a>>,
        read: impl Fn(&Stored<'a>) -> Result<Vec<(&'a Object, Entry)>>,
        output: &mut Output,
    ) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for (placed, entry) in self.gather(placed, read)? {
            let mut entry = match (entry, placed.origin) {
                (Some(entry), _) => entry,
                (None, Origin::Made) if placed.object.kind == Kind::Hyperlink => {
                    entries.push(Entry::new(
                        &self.hyperlink(placed.object, output)?,
                        &Element::default(),
                        false,
                    ));
                    continue;
                }
                (None, _) => return Err(placed.missing()),
            };
            let mut fuller = entry.fuller.take();
            for entry in std::iter::once(&mut entry).chain(fuller.as_deref_mut()) {
                self.imprint(&mut entry.node, &placed, output)?;
                self.imprint(&mut entry.holder, &placed, output)?;
                match entry.node.name.as_str() {
                    "cfRule" => entry.holder.set_ranges(&placed.object.ranges),
                    _ => entry.node.set_ranges(&placed.object.ranges),
                }
            }
            entries.push(Entry { fuller, ..entry });
        }
        Ok(entries)
    }

    fn hyperlink(&self, object: &Object, output: &mut Output) -> Result<Element> {
        let mut node = Element::new("hyperlink");
        node.set_ranges(&object.ranges);
        if let Some(address) = object.fields.get("target") {
            let link = Link::to_address(&self.plan.target.link_type("hyperlink"), address);
            node.set("r:id", output.parts.add_link(&self.part, link)?);
        }
        for key in ["location", "tooltip"] {
            node.set_or_unset(key, object.fields.get(key).map(escaped_text));
        }
        Ok(node)
    }

    fn rewrite_list(
        &mut self,
        list: &str,
        placed: Vec<Placed<'a>>,
        is_one: impl Fn(&Object) -> bool,
        output: &mut Output,
    ) -> Result<()> {
        let read = |stored: &Stored<'a>| {
            let objects = stored.side.snapshot.sheets[stored.sheet].objects.iter();
            Ok(by_place(
                objects.filter(|it| is_one(it)),
                listed(&stored.root, list),
            ))
        };
        let entries = self.entries(placed, read, output)?;
        let nodes = |is_extension| {
            let entries = entries.iter().filter(|it| it.is_extension == is_extension);
            Vec::from_iter(entries.map(|it| it.node.clone()))
        };
        self.root.set_list(list, nodes(false));
        self.root.set_extension_list(list, nodes(true));
        Ok(())
    }

    fn rewrite_conditional_formats(&mut self, output: &mut Output) -> Result<()> {
        const KIND: Kind = Kind::ConditionalFormat;
        let read = |it: &Stored<'a>| {
            Ok(it
                .objects(KIND)
                .zip(conditional_formats(&it.root))
                .collect())
        };
        let mut entries = self.entries(self.placed(KIND), read, output)?;
        // A pivot finds its rules by their priorities, so those change only where they must.
        let mut priority = 0;
        for entry in &mut entries {
            priority = entry
                .node
                .number("priority")
                .unwrap_or(0u32)
                .max(priority + 1);
            entry.node.set("priority", priority);
        }
        let fuller = Vec::from_iter(entries.iter_mut().filter_map(|it| it.fuller.take()));
        entries.extend(fuller.into_iter().map(|it| *it));
        let put = |block: &mut Element, rules| drop(block.children.splice(0..0, rules));
        self.root.take("conditionalFormatting");
        for block in grouped(&entries, false, put) {
            self.root.insert(block);
        }
        self.root
            .set_extension_list("conditionalFormattings", grouped(&entries, true, put));
        Ok(())
    }
}
