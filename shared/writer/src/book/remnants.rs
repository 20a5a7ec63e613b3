//! What an edit removed must not stay in the file: neither in the shared strings, nor in a chart's cache.

use foldhash::HashSet;
use xldiff_diff::Operation;
use xldiff_formula::{Expr, Prefix, Range};
use xldiff_package::xml::scan::{Raw, elements};
use xldiff_package::xml::{Element, decode_escapes, escaped_text, to_text};
use xldiff_snapshot::{Kind, Snapshot, Value};

use crate::error::Result;
use crate::plan::{Output, Plan};

/// The texts that the target's cells have, and the output's do not.
fn removed_texts<'a>(plan: &Plan<'a>) -> HashSet<&'a str> {
    use Operation::*;
    let texts = |snapshot: &'a Snapshot| {
        let cells = snapshot.sheets.iter().flat_map(|sheet| sheet.cells.iter());
        cells.filter_map(|cell| cell.value.text())
    };
    let operations = plan.steps.iter().map(|step| &step.operation);
    let mut removed = match operations.clone().any(|it| {
        matches!(
            it,
            DeleteLines { .. } | RemoveSheet { .. } | MoveBlock { .. }
        )
    }) {
        true => HashSet::from_iter(texts(plan.target.snapshot)),
        false => HashSet::from_iter(
            operations.filter_map(|it| it.cell_edit()?.old.as_ref()?.value().text()),
        ),
    };
    if !removed.is_empty() {
        texts(plan.intended).for_each(|text| _ = removed.remove(text));
    }
    removed
}

/// The text of an `<si>` as a snapshot has it.
fn text_of(item: Raw<'_>) -> String {
    let pieces = elements(item.inner).filter_map(|it| match it.name {
        "t" => Some(it),
        "r" => it.child("t"),
        _ => None,
    });
    let text = String::from_iter(pieces.map(|it| decode_escapes(&it.text()).into_owned()));
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// A string is emptied in its place, so that the others keep their numbers and no sheet is written again.
pub(super) fn clear_strings(plan: &Plan, output: &mut Output) -> Result<()> {
    let removed = removed_texts(plan);
    let part = plan
        .target
        .parts
        .related(&plan.target.main, "sharedStrings")?;
    let Some(part) = part.filter(|_| !removed.is_empty()) else {
        return Ok(());
    };
    let bytes = output.parts.read(&part)?;
    let xml = to_text(&bytes);
    let (mut cleared, mut done) = (String::new(), 0);
    let items = elements(&xml).flat_map(|root| elements(root.inner));
    for item in items.filter(|&it| {
        it.name == "si" && !it.inner.is_empty() && removed.contains(text_of(it).as_str())
    }) {
        let start = item.inner.as_ptr().addr() - xml.as_ptr().addr();
        let prefix = &item.whole[1..item.whole.find("si").unwrap_or(1)];
        cleared.extend([&xml[done..start], "<", prefix, "t/>"]);
        done = start + item.inner.len();
    }
    if done > 0 {
        // The text is UTF-8 now, whatever it was.
        let cleared =
            (cleared + &xml[done..]).replacen("encoding=\"UTF-16\"", "encoding=\"UTF-8\"", 1);
        output.parts.put(&part, cleared.into_bytes());
    }
    Ok(())
}

fn cells_read(formula: &str, snapshot: &Snapshot) -> Option<(usize, Range)> {
    let Expr::Area { prefix, area } = Expr::parse(formula).ok()? else {
        return None;
    };
    let prefix = Some(Prefix::parse(prefix)).filter(|it| it.book.is_none())?;
    Some((snapshot.sheet_index(&prefix.sheet)?, area.range()))
}

/// Whether a range of the output holds other values than the same cells of the target did.
fn has_changed(plan: &Plan, (sheet, range): (usize, Range)) -> bool {
    let (alignment, target) = (plan.target.to_output.alignment(), plan.target.snapshot);
    let Some(pair) = alignment.of_new(sheet).filter(|it| it.is_identity()) else {
        return true;
    };
    let [before, now] = [&target.sheets[pair.old], &plan.intended.sheets[sheet]]
        .map(|it| it.cells.within(range).map(|it| (it.at, it.value)));
    !before.eq(now)
}

/// Fills the cache of a `<numRef>`, a `<strRef>` or a `<multiLvlStrRef>` from the cells that it reads.
fn refill(reference: &mut Element, plan: &Plan, (sheet, range): (usize, Range)) {
    let is_numeric = reference.name == "numRef";
    // Excel makes the cache of several levels anew when it is missing.
    reference.take("multiLvlStrCache");
    let Some(cache) = reference.child_mut(if is_numeric { "numCache" } else { "strCache" }) else {
        return;
    };
    let cells = plan.intended.sheets[sheet].cells.within(range);
    let points = cells.filter_map(|cell| {
        let text = match cell.value {
            Value::Empty => return None,
            value if is_numeric => value.number()?.to_string(),
            value => escaped_text(&value.content(plan.intended.calendar)),
        };
        let width = range.last.col - range.first.col + 1;
        let index = u64::from(cell.at.row - range.first.row) * u64::from(width)
            + u64::from(cell.at.col - range.first.col);
        Some(
            Element::new("pt")
                .with_attr("idx", index)
                .with_child(Element::new("v").with_text(text)),
        )
    });
    cache.children.retain(|it| it.name == "formatCode");
    cache
        .children
        .push(Element::new("ptCount").with_attr("val", range.cell_count()));
    cache.children.extend(points);
}

pub(super) fn refresh_charts(
    plan: &Plan,
    sheet_parts: &[Option<String>],
    output: &mut Output,
) -> Result<()> {
    for (sheet, part) in plan.intended.sheets.iter().zip(sheet_parts) {
        let Some(part) = part
            .as_ref()
            .filter(|_| sheet.objects_of(Kind::Chart).next().is_some())
        else {
            continue;
        };
        let Some(drawing) = output.parts.related(part, "drawing")? else {
            continue;
        };
        for link in output.parts.links_of(&drawing, "chart")? {
            // A chart that cannot be read is kept as it is.
            let Ok(mut chart) = output.parts.xml(&link.target) else {
                continue;
            };
            if chart.child("pivotSource").is_some() {
                continue;
            }
            let is_copy = !plan.target.parts.has(&link.target);
            chart.walk(&mut |node| {
                let formula = node.child("f").filter(|_| {
                    matches!(node.name.as_str(), "numRef" | "strRef" | "multiLvlStrRef")
                });
                let cells = formula.and_then(|it| cells_read(&it.text, plan.intended));
                if let Some(cells) = cells.filter(|&it| is_copy || has_changed(plan, it)) {
                    refill(node, plan, cells);
                }
            });
            output.parts.update_xml(&link.target, &chart)?;
        }
    }
    Ok(())
}
