//! One sheet that is being written, and where each of its objects comes from.

use std::collections::{BTreeMap, VecDeque};

use xldiff_diff::Operation;
use xldiff_formula::{Formula, Range};
use xldiff_package::editing::RowReader;
use xldiff_package::xml::{Element, decode_escapes, escaped_text};
use xldiff_snapshot::{Anchor, FieldValue, Kind, Object};

use super::repointing::Repointing;
use crate::error::{Result, WriteError};
use crate::import;
use crate::input::InputPackage;
use crate::plan::{Output, Plan, Tab};

/// A sheet of the target or of the source, as it is stored.
pub(super) struct Stored<'a> {
    pub side: &'a InputPackage<'a>,
    pub sheet: usize,
    pub part: String,
    pub root: Element,
}

impl<'a> Stored<'a> {
    fn read(side: &'a InputPackage<'a>, sheet: usize) -> Result<Self> {
        let part = side.sheet_part(sheet)?;
        let root = RowReader::new(&side.parts.package, &part)?.into_frame()?;
        Ok(Self {
            side,
            sheet,
            part,
            root,
        })
    }

    pub fn objects(&self, kind: Kind) -> impl Iterator<Item = &'a Object> + use<'a> {
        self.side.snapshot.sheets[self.sheet].objects_of(kind)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    /// As it was on the sheet's own part.
    Kept(&'a Object),
    /// As the source has it.
    Copied(&'a Object),
    /// There is only the operation to make it from.
    Made,
}

/// An object of the intended sheet.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub object: &'a Object,
    pub origin: Origin<'a>,
}

impl<'a> Placed<'a> {
    pub fn before(&self) -> &'a Object {
        match self.origin {
            Origin::Kept(object) | Origin::Copied(object) => object,
            Origin::Made => self.object,
        }
    }

    pub fn is_copied(&self) -> bool {
        matches!(self.origin, Origin::Copied(_))
    }

    pub fn missing(&self) -> WriteError {
        let Object { kind, name, .. } = self.object;
        let (category, place) = (kind.info().category.name(), self.object.place());
        WriteError::Unsound(format!(
            "the {category} {name}{place} is in neither package"
        ))
    }
}

pub(super) struct SheetJob<'a> {
    pub plan: &'a Plan<'a>,
    pub tab: &'a Tab<'a>,
    /// The name of the output's part, and all of it but its rows.
    pub part: String,
    pub root: Element,
    /// What the part starts from: the target's sheet or, if it is added, a copy of the source's.
    pub home: Option<Stored<'a>>,
    /// The sheet from which steps bring objects.
    pub theirs: Option<Stored<'a>>,
    pub placed: Vec<Placed<'a>>,
}

impl<'a> SheetJob<'a> {
    pub fn new(plan: &'a Plan<'a>, tab: &'a Tab<'a>, part: &str) -> Result<Self> {
        let home = match (tab.old, tab.copied_from) {
            (Some(old), _) => Some(Stored::read(&plan.target, old)?),
            (None, Some(sheet)) => Some(Stored::read(plan.source()?, sheet)?),
            (None, None) => None,
        };
        let bringing = tab.steps.iter().filter(|step| {
            use Operation::*;
            matches!(
                step.operation,
                ReplaceObject(_) | ReorderRules(_) | Refresh(_) | SetSheetProperties { .. }
            )
        });
        let theirs = bringing.filter_map(|step| step.source_sheet()).next();
        let theirs = theirs
            .filter(|_| tab.copied_from.is_none())
            .zip(plan.source.as_ref());
        let blank = || {
            plan.target
                .new_root("worksheet")
                .with_child(Element::new("sheetData"))
        };
        Ok(Self {
            plan,
            tab,
            part: part.to_owned(),
            root: home.as_ref().map_or_else(blank, |home| home.root.clone()),
            theirs: theirs
                .map(|(sheet, source)| Stored::read(source, sheet))
                .transpose()?,
            placed: trace(plan, tab),
            home,
        })
    }

    /// Fits the XML of a sheet that is copied whole for its new workbook.
    pub fn adopt_copy(&mut self, output: &mut Output) -> Result<()> {
        if let Some(home) = self.home.as_mut().filter(|_| self.tab.old.is_none()) {
            import::adopt_ids(self.plan, &mut home.root, output)?;
            // Custom views belong to the source's workbook.
            home.root.take("customSheetViews");
            // Another sheet may have its code name. If its macros come too, it is given one.
            home.root.walk(&mut |node| node.unset("codeName"));
            self.root = home.root.clone();
        }
        Ok(())
    }

    /// The error for one step that cannot be written.
    pub fn refusal(&self, step: &crate::WriteStep, reason: String) -> WriteError {
        let index = self.plan.steps.iter().position(|it| std::ptr::eq(it, step));
        WriteError::Refused {
            steps: Vec::from_iter(index),
            reason,
        }
    }

    pub fn placed(&self, kind: Kind) -> Vec<Placed<'a>> {
        self.placed
            .iter()
            .copied()
            .filter(|it| it.object.kind == kind)
            .collect()
    }

    /// Whether the XML of this kind of object can stay as it is.
    pub fn spares(&self, kind: Kind, output: &Output) -> bool {
        let intended = self.plan.intended.sheets[self.tab.index].objects_of(kind);
        let home = self.home.as_ref().filter(|_| self.tab.old.is_some());
        !output.renumbers_links && home.is_some_and(|home| home.objects(kind).eq(intended))
    }

    pub fn stored(&self, placed: &Placed) -> Result<&Stored<'a>> {
        let stored = if placed.is_copied() {
            &self.theirs
        } else {
            &self.home
        };
        stored.as_ref().ok_or_else(|| placed.missing())
    }

    /// Pairs objects with what holds them. `read` finds that, with the object that it holds.
    pub fn gather<T>(
        &self,
        placed: Vec<Placed<'a>>,
        read: impl Fn(&Stored<'a>) -> Result<Vec<(&'a Object, T)>>,
    ) -> Result<Vec<(Placed<'a>, Option<T>)>> {
        let index = |stored: Option<&Stored<'a>>| -> Result<_> {
            let mut by_object: BTreeMap<&Object, VecDeque<T>> = BTreeMap::new();
            for (object, holder) in stored.map(&read).transpose()?.unwrap_or_default() {
                by_object.entry(object).or_default().push_back(holder);
            }
            Ok(by_object)
        };
        let copies = placed.iter().any(Placed::is_copied);
        let mut ours = index(self.home.as_ref())?;
        let mut theirs = index(self.theirs.as_ref().filter(|_| copies))?;
        let with_holder = |placed: Placed<'a>| {
            let holders = match placed.origin {
                Origin::Kept(object) => ours.get_mut(object),
                Origin::Copied(object) => theirs.get_mut(object),
                Origin::Made => None,
            };
            (placed, holders.and_then(VecDeque::pop_front))
        };
        Ok(placed.into_iter().map(with_holder).collect())
    }

    /// Gives an element, and those below it, the formulas of its object.
    pub fn imprint(&self, node: &mut Element, placed: &Placed, output: &mut Output) -> Result<()> {
        let stored = self.stored(placed)?;
        if placed.is_copied() {
            import::adopt(self.plan, node, &stored.part, &self.part, output)?;
        }
        self.set_formulas(node, placed, output)
    }

    pub fn set_formulas(
        &self,
        node: &mut Element,
        placed: &Placed,
        output: &mut Output,
    ) -> Result<()> {
        let (stored, before, after) = (self.stored(placed)?, placed.before(), placed.object);
        let rewrite = |text: &mut String| {
            let shown = stored.side.spelling.show(&decode_escapes(text));
            let shown = restated(&shown, before, Direction::FromStored);
            let known = before
                .fields
                .iter()
                .find(|it| it.value == FieldValue::Formula(shown.clone()));
            match known.and_then(|field| after.fields.get(&field.key)) {
                Some(now) => {
                    let now = restated(now, after, Direction::ToStored);
                    let guess = decode_escapes(text).into_owned();
                    *text = escaped_text(&output.speller.store_like(&now, &guess)?);
                    Ok(())
                }
                None => stored
                    .side
                    .carry_formula(text, Some(stored.sheet), &mut output.speller),
            }
        };
        for_each_formula(node, rewrite)
    }
}

pub(super) fn for_each_formula(
    node: &mut Element,
    mut visit: impl FnMut(&mut String) -> Result<()>,
) -> Result<()> {
    const ELEMENTS: &str = "f formula formula1 formula2 calculatedColumnFormula totalsRowFormula \
        FmlaLink FmlaRange FmlaTxbx FmlaPict FmlaGroup";
    const ATTRIBUTES: &str =
        "textlink cellRange linkedCell listFillRange fmlaLink fmlaRange fmlaTxbx fmlaGroup";
    node.try_walk(&mut |node| {
        if !node.text.trim().is_empty() && ELEMENTS.split_whitespace().any(|it| it == node.name) {
            visit(&mut node.text)?;
        }
        for (key, value) in node.attributes.iter_mut().filter(|it| !it.1.is_empty()) {
            if (node.name == "cfvo" && key == "val") || ATTRIBUTES.split(' ').any(|it| it == key) {
                visit(value)?;
            }
        }
        Ok(())
    })
}

enum Direction {
    FromStored,
    ToStored,
}

/// A file writes a rule's formulas for the corner of all its ranges, and a snapshot for the first cell.
fn restated(formula: &str, rule: &Object, direction: Direction) -> String {
    let bounds = rule.ranges.iter().copied().reduce(Range::union);
    let Some(bounds) = bounds.filter(|_| rule.kind.info().anchor == Anchor::Rule) else {
        return formula.to_owned();
    };
    let (from, to) = match direction {
        Direction::FromStored => (bounds.first, rule.ranges[0].first),
        Direction::ToStored => (rule.ranges[0].first, bounds.first),
    };
    Formula::parse(formula, from).text(to)[1..].to_owned()
}

/// Whether two objects differ at most in their ranges and formulas.
pub(crate) fn is_repointed(old: &Object, new: &Object) -> bool {
    let same = |(a, b): (&xldiff_snapshot::Field, &xldiff_snapshot::Field)| {
        let are_formulas = [a, b]
            .iter()
            .all(|it| matches!(it.value, FieldValue::Formula(_)));
        a == b
            || (a.key == b.key && are_formulas && !old.kind.is_drawing() && old.kind != Kind::Pivot)
    };
    old.name == new.name
        && old.fields.0.len() == new.fields.0.len()
        && old.fields.iter().zip(new.fields.iter()).all(same)
}

/// The part of such a table is kept, and its list of columns is written anew.
pub(crate) fn has_other_columns(old: &Object, new: &Object) -> bool {
    old.kind == Kind::Table
        && !old
            .as_table()
            .column_names()
            .eq(new.as_table().column_names())
}

fn trace<'a>(plan: &'a Plan<'a>, tab: &'a Tab<'a>) -> Vec<Placed<'a>> {
    let mut origins: BTreeMap<Object, Origin<'a>> = BTreeMap::new();
    let mut note = |mut object: Object, origin| {
        object.ranges.sort_unstable();
        origins.insert(object, origin);
    };
    let theirs = |object| match tab.copied_from {
        Some(_) => Origin::Kept(object),
        None => Origin::Copied(object),
    };
    for step in &tab.steps {
        if let (Operation::ReorderRules(order), Some(Operation::ReorderRules(original))) =
            (&step.operation, &step.original)
        {
            let pairs = order.rules.iter().zip(&original.rules);
            pairs.for_each(|(rule, original)| note(rule.clone(), theirs(original)));
        }
    }
    let olds = tab
        .old
        .iter()
        .flat_map(|&old| &plan.target.snapshot.sheets[old].objects);
    for old in olds {
        let carried = plan.target.to_output.carried(old, tab.old);
        carried
            .into_iter()
            .for_each(|it| note(it, Origin::Kept(old)));
    }
    for step in &tab.steps {
        let Some((edit, new)) = step
            .operation
            .object_edit()
            .and_then(|it| Some((it, it.new.as_ref()?)))
        else {
            continue;
        };
        let origin = match (&edit.old, step.source_object()) {
            (Some(old), _) if is_repointed(old, new) && new.kind != Kind::Pivot => {
                Origin::Kept(old)
            }
            (Some(old), _) if Repointing::of(step).is_some() => Origin::Kept(old),
            (_, Some(original)) => theirs(original),
            (Some(old), None) if has_other_columns(old, new) => Origin::Kept(old),
            _ => Origin::Made,
        };
        note(new.clone(), origin);
    }
    let place = |object: &'a Object| Placed {
        object,
        origin: origins.get(object).copied().unwrap_or(Origin::Made),
    };
    plan.intended.sheets[tab.index]
        .objects
        .iter()
        .map(place)
        .collect()
}
