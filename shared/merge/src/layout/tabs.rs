//! Which sheets the result has, under what names, and in what order.

use std::collections::BTreeSet;

use xldiff_diff::{Category, Operation, SheetProperties};
use xldiff_snapshot::{Cells, Sheet};

use super::removals::contests;
use super::tab::{Kinship, Tab};
use super::tab_steps::removed_handle;
use crate::ledger::{Clash, Ledger, Spot};
use crate::side::{EditedCopy, MergeInputs};

fn same_cells(a: &Cells, b: &Cells) -> bool {
    let [mut ours, mut theirs] = [a, b].map(|cells| cells.iter().filter(|cell| !cell.is_filled));
    let is_same = ours.all(|x| {
        theirs.next().is_some_and(|y| match (x.formula, y.formula) {
            _ if x.at != y.at => false,
            (Some(f), Some(g)) => {
                a.formula(f) == b.formula(g)
                    && a.fill_from(x.at).map(|it| it.kind) == b.fill_from(y.at).map(|it| it.kind)
            }
            (None, None) => x.value.plain() == y.value.plain(),
            _ => false,
        })
    });
    is_same && theirs.next().is_none()
}

pub(super) fn settle(
    sides: &MergeInputs<'_>,
    frozen: &BTreeSet<usize>,
    ledger: &mut Ledger<'_>,
) -> Vec<Tab> {
    let MergeInputs { ours, theirs, .. } = sides;
    let mut kept = BTreeSet::new();
    for contest in contests(sides.base, ours, theirs) {
        if !ledger.takes_theirs(contest.as_ours()) {
            kept.insert(contest.base);
            kept.extend(contest.sources);
        }
    }
    let mut tabs = Vec::new();
    for (index, sheet) in ours.snapshot.sheets.iter().enumerate() {
        let base = ours.diff.alignment.of_new(index).map(|pair| pair.old);
        let partner = base.and_then(|base| Some(theirs.pair(base)?.new));
        if partner.is_none() && base.is_some_and(|base| !kept.contains(&base)) {
            let sheet = removed_handle(sheet, index);
            ledger.push(Operation::RemoveSheet { sheet }, None);
            continue;
        }
        let kinship = match partner {
            _ if frozen.contains(&index) => Kinship::KeepOurs,
            Some(partner)
                if !ours.on_sheet(index).is_empty()
                    && same_cells(&sheet.cells, &theirs.snapshot.sheets[partner].cells) =>
            {
                Kinship::SameCells
            }
            Some(_) => Kinship::Edited,
            None => Kinship::KeepOurs,
        };
        tabs.push(Tab::new(&sheet.name, base, Some(index), partner, kinship));
    }
    rename(sides, &mut tabs, ledger);
    let restored = restored(sides, &tabs, ledger);
    for index in 0..theirs.snapshot.sheets.len() {
        place_theirs(sides, index, &restored, &mut tabs, ledger);
    }
    tabs.iter_mut()
        .for_each(|tab| tab.properties = properties(sides, tab, ledger));
    tabs
}

fn is_named(tab: &Tab, name: &str) -> bool {
    tab.name.to_lowercase() == name.to_lowercase()
}

fn rename(sides: &MergeInputs<'_>, tabs: &mut [Tab], ledger: &mut Ledger<'_>) {
    let mut renamed = Vec::new();
    for (index, tab) in tabs.iter().enumerate() {
        let (Some(base), Some(ours), Some(theirs)) = (tab.base, tab.ours, tab.theirs) else {
            continue;
        };
        let (before, wanted) = (
            &sides.base.sheets[base].name,
            &sides.theirs.snapshot.sheets[theirs].name,
        );
        let clash = |reason| {
            let clash = Clash::new(
                Category::Sheet,
                format!("name of sheet {before}"),
                Spot::Ours(ours, None),
                reason,
            );
            clash.between(
                Some(before.clone()),
                Some(tab.name.clone()),
                Some(wanted.clone()),
            )
        };
        if wanted != before
            && *wanted != tab.name
            && (tab.name == *before || ledger.takes_theirs(clash("both renamed it")))
        {
            renamed.push((
                index,
                wanted.clone(),
                clash("another sheet of ours has that name").only_ours(),
            ));
        }
    }
    // Two sheets may swap their names, so a name is free if its holder is renamed too.
    let is_renamed =
        Vec::from_iter((0..tabs.len()).map(|index| renamed.iter().any(|it| it.0 == index)));
    for (index, name, clash) in renamed {
        if tabs
            .iter()
            .zip(&is_renamed)
            .any(|(tab, &is_renamed)| !is_renamed && is_named(tab, &name))
        {
            ledger.decide(clash);
        } else {
            tabs[index].name = name;
        }
    }
}

/// The base sheets that we removed, and that a choice brings back as they have them.
fn restored(sides: &MergeInputs<'_>, tabs: &[Tab], ledger: &mut Ledger<'_>) -> BTreeSet<usize> {
    let MergeInputs { ours, theirs, .. } = sides;
    let has_free_name = |&base: &usize| {
        let sheet = theirs
            .pair(base)
            .map(|pair| &theirs.snapshot.sheets[pair.new]);
        sheet.is_some_and(|sheet| !tabs.iter().any(|tab| is_named(tab, &sheet.name)))
    };
    let mut restored = BTreeSet::new();
    for contest in contests(sides.base, theirs, ours) {
        let mut clash = contest.as_theirs();
        clash.can_take_theirs = has_free_name(&contest.base);
        if ledger.takes_theirs(clash) {
            restored.insert(contest.base);
            restored.extend(contest.sources.into_iter().filter(has_free_name));
        }
    }
    restored
}

/// Adds, restores or moves one of their sheets. Those before it are in their places already.
fn place_theirs(
    sides: &MergeInputs<'_>,
    index: usize,
    restored: &BTreeSet<usize>,
    tabs: &mut Vec<Tab>,
    ledger: &mut Ledger<'_>,
) {
    let MergeInputs { ours, theirs, .. } = sides;
    let sheet = &theirs.snapshot.sheets[index];
    let base = theirs.diff.alignment.of_new(index).map(|pair| pair.old);
    let is_moved = |side: &EditedCopy<'_>, own: usize| {
        side.on_sheet(own)
            .iter()
            .any(|it| matches!(it.operation, Operation::MoveSheet { .. }))
    };
    let tab = match (tabs.iter().position(|tab| tab.theirs == Some(index)), base) {
        (Some(place), _)
            if is_moved(theirs, index)
                && !tabs[place].ours.is_some_and(|own| is_moved(ours, own)) =>
        {
            Tab {
                is_moved: true,
                ..tabs.remove(place)
            }
        }
        (Some(_), _) => return,
        (None, Some(base)) if !restored.contains(&base) => return,
        (None, Some(_)) => Tab::new(&sheet.name, None, None, Some(index), Kinship::TakeTheirs),
        (None, None) => match tabs.iter_mut().find(|tab| is_named(tab, &sheet.name)) {
            Some(twin) => return join_namesakes(sides, twin, index, ledger),
            None => Tab::new(&sheet.name, None, None, Some(index), Kinship::TakeTheirs),
        },
    };
    let before = (0..index)
        .rev()
        .find_map(|earlier| tabs.iter().position(|tab| tab.theirs == Some(earlier)));
    let mut place = before.map_or(0, |before| before + 1);
    // Of sheets that both added in one place, ours come first.
    place += tabs[place..]
        .iter()
        .take_while(|tab| tab.base.is_none() && tab.theirs.is_none())
        .count();
    tabs.insert(place, tab);
}

/// They added a sheet whose name one of ours has.
fn join_namesakes(sides: &MergeInputs<'_>, twin: &mut Tab, index: usize, ledger: &mut Ledger<'_>) {
    let Some(own) = twin.ours else { return };
    let [ours, theirs] = [
        &sides.ours.snapshot.sheets[own],
        &sides.theirs.snapshot.sheets[index],
    ];
    let size = |sheet: &Sheet| Some(format!("a sheet of {} cells", sheet.cells.len()));
    let clash = Clash::new(
        Category::Sheet,
        format!("added sheet {}", theirs.name),
        Spot::Ours(own, None),
        "both have a new sheet of this name, with different content",
    );
    let clash = clash
        .named(&theirs.name)
        .between(None, size(ours), size(theirs));
    if twin.base.is_some() {
        ledger.decide(clash.only_ours());
        return;
    }
    twin.theirs = Some(index);
    twin.kinship = if same_cells(&ours.cells, &theirs.cells) {
        Kinship::SameCells
    } else if ledger.takes_theirs(clash) {
        Kinship::TakeTheirs
    } else {
        Kinship::KeepOurs
    };
}

/// Each property as the side has it that changed it. `None` if they are all ours.
fn properties(
    sides: &MergeInputs<'_>,
    tab: &Tab,
    ledger: &mut Ledger<'_>,
) -> Option<SheetProperties> {
    let ours = SheetProperties::of(&sides.ours.snapshot.sheets[tab.ours?]);
    let theirs = SheetProperties::of(
        &sides.theirs.snapshot.sheets[tab.theirs.filter(|_| tab.kinship != Kinship::KeepOurs)?],
    );
    let base = SheetProperties::of(
        tab.base
            .map_or(&Sheet::default(), |base| &sides.base.sheets[base]),
    );
    let mut takes_theirs = |what: &str, [base, ours, theirs]: [Option<String>; 3]| {
        let clash = || {
            Clash::new(
                Category::Sheet,
                format!("{what} of sheet {:?}", tab.theirs),
                Spot::Ours(tab.ours.unwrap_or(0), None),
                format!("both changed its {what}"),
            )
        };
        theirs != base
            && theirs != ours
            && (ours == base || ledger.takes_theirs(clash().between(base, ours, theirs)))
    };
    let (all, mut merged) = ([&base, &ours, &theirs], ours.clone());
    if takes_theirs(
        "visibility",
        all.map(|it| Some(it.visibility.name().to_owned())),
    ) {
        merged.visibility = theirs.visibility;
    }
    if takes_theirs("protection", all.map(|it| it.protection.clone())) {
        merged.protection.clone_from(&theirs.protection);
    }
    if takes_theirs("tab color", all.map(|it| it.tab_color.clone())) {
        merged.tab_color.clone_from(&theirs.tab_color);
    }
    (merged != ours).then_some(merged)
}
