//! The values that a workbook keeps of another, held against those that the other has now.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use xldiff_formula::{CellRef, Expr, Prefix, Range};
use xldiff_graph::{Graph, Index, Sheets, swept};
use xldiff_snapshot::{Kind, LinkedBook, Snapshot, Value};

use xldiff_layout::Spot;
use xldiff_layout::locate;

/// So many stale values of one link are listed. All are counted.
const MOST_LISTED: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkStatus {
    /// Its file, or a sheet or name in it, is gone.
    Broken,
    /// A value that it keeps is not the one that its source has.
    Stale,
    /// It leads to none of the workbooks that were given.
    Outside,
    /// Its source is there, but the values cannot be compared.
    Unchecked,
    Current,
}

#[derive(Debug, Serialize)]
pub struct Verdict {
    pub status: LinkStatus,
    pub reason: Option<String>,
    pub values_compared: usize,
    pub values_stale: usize,
    pub stale: Vec<StaleValue>,
    /// Whether its file is among the workbooks.
    #[serde(skip)]
    pub has_source: bool,
}

#[derive(Debug, Serialize)]
pub struct StaleValue {
    /// In the source.
    pub address: String,
    /// `None` for an empty cell.
    pub cached: Option<String>,
    pub source: Option<String>,
}

impl Verdict {
    pub fn new(status: LinkStatus, reason: impl Into<String>, has_source: bool) -> Self {
        Self {
            status,
            reason: Some(reason.into()),
            values_compared: 0,
            values_stale: 0,
            stale: Vec::new(),
            has_source,
        }
    }
}

/// One link of a workbook to another.
#[derive(Default)]
pub struct LinkCache {
    pub file_name: String,
    /// As the workbook spells it, with its folders.
    pub target: String,
    /// What formulas and defined names read there: ranges by their sheet's name, and names.
    ranges: BTreeMap<String, BTreeSet<Range>>,
    names: BTreeSet<String>,
    kept: LinkedBook,
}

pub fn link_caches(snapshot: &Snapshot) -> Vec<LinkCache> {
    // Those with a type are DDE and OLE links, to other programs.
    let links = snapshot
        .objects_of(Kind::ExternalLink)
        .map(|(_, link)| link);
    let links = links.filter(|link| link.as_link().is_workbook);
    let mut caches = Vec::from_iter(links.map(|link| LinkCache {
        file_name: link.name.clone(),
        target: link.as_link().target.unwrap_or_default().to_owned(),
        ..LinkCache::default()
    }));
    add_reads(snapshot, &mut caches);
    for book in &snapshot.linked {
        let mut namesakes = caches.iter_mut().filter(|it| it.file_name == book.name);
        // A snapshot's formulas do not tell two files of one name apart.
        if let (Some(cache), None) = (namesakes.next(), namesakes.next()) {
            cache.kept = book.clone();
        }
    }
    caches
}

fn add_reads(snapshot: &Snapshot, caches: &mut [LinkCache]) {
    let graph = Graph::new(snapshot);
    let mut add = |tree: Expr<'_>, hosts: Range| {
        tree.walk(&mut |expr| {
            let (prefix, area, name) = match *expr {
                Expr::Area { prefix, area } => (prefix, Some(area), ""),
                Expr::Name { prefix, name } => (prefix, None, name),
                Expr::Table { prefix, table, .. } => (prefix, None, table),
                _ => return,
            };
            let Sheets::OtherWorkbook(book) = graph.definitions.sheets(prefix, 0) else {
                return;
            };
            for cache in caches.iter_mut().filter(|it| it.file_name == book) {
                let Prefix {
                    sheet, last_sheet, ..
                } = Prefix::parse(prefix);
                match area {
                    Some(area) => [sheet].into_iter().chain(last_sheet).for_each(|sheet| {
                        let ranges = cache.ranges.entry(sheet).or_default();
                        ranges.insert(swept(area, hosts));
                    }),
                    None => drop(cache.names.insert(name.to_owned())),
                }
            }
        });
    };
    let mut used_names = BTreeSet::new();
    for run in graph.runs.iter() {
        let links = graph.links(run);
        if !links.books.is_empty() {
            used_names.extend(&links.names);
            let formula = snapshot.sheets[run.sheet].cells.formula(run.formula);
            formula.tree().into_iter().for_each(|it| add(it, run.range));
        }
    }
    for (_, name) in snapshot.objects_of(Kind::Name) {
        let formula = Some(name.as_name().refers_to);
        let formula = formula.filter(|_| used_names.contains(&name.name));
        if let Some(Ok(tree)) = formula.map(Expr::parse) {
            add(tree, CellRef::default().into());
        }
    }
}

impl LinkCache {
    /// Only the cells that are read count: a link also keeps values that nothing uses any longer.
    pub fn against(&self, source: &Snapshot) -> Verdict {
        let mut reads: BTreeMap<usize, Vec<(Range, ())>> = BTreeMap::new();
        let mut doubt = None;
        let gone = |what, name: &str| {
            Verdict::new(
                LinkStatus::Broken,
                format!("it has no {what} {name:?}"),
                true,
            )
        };
        for (name, ranges) in &self.ranges {
            let Some(sheet) = source.sheet_index(name) else {
                return gone("sheet", name);
            };
            let ranges = ranges.iter().map(|&range| (range, ()));
            reads.entry(sheet).or_default().extend(ranges);
        }
        for name in &self.names {
            let mut defined = source
                .objects_of(Kind::Name)
                .chain(source.objects_of(Kind::Table));
            if !defined.any(|(_, it)| it.name.to_lowercase() == name.to_lowercase()) {
                return gone("name", name);
            }
            let then = self.kept.refers_to(None, name);
            match (then.map(|it| locate(source, it)), locate(source, name)) {
                (Some(Ok(then)), Ok(now)) if then == now => {
                    reads.entry(now.0).or_default().push((now.1, ()));
                }
                _ => doubt = Some(format!("{name:?} may no longer stand for the same cells")),
            }
        }
        let mut verdict = Verdict::new(LinkStatus::Unchecked, "no formula reads it", true);
        for (sheet, ranges) in reads {
            doubt = self
                .compare(source, sheet, &Index::new(ranges), &mut verdict)
                .or(doubt);
        }
        if verdict.values_stale > 0 {
            (verdict.status, verdict.reason) = (LinkStatus::Stale, None);
        } else if doubt.is_some() {
            verdict.reason = doubt;
        } else if !self.ranges.is_empty() || !self.names.is_empty() {
            (verdict.status, verdict.reason) = (LinkStatus::Current, None);
        }
        verdict
    }

    /// Adds one sheet's values to the verdict. Gives the reason if some cannot be compared.
    fn compare(
        &self,
        source: &Snapshot,
        sheet: usize,
        read: &Index<()>,
        verdict: &mut Verdict,
    ) -> Option<String> {
        let (name, cells) = (&source.sheets[sheet].name, &source.sheets[sheet].cells);
        let cached = self
            .kept
            .sheet_index(name)
            .map(|it| &self.kept.sheets[it].cells);
        let Some(cached) = cached.filter(|it| !it.is_empty()) else {
            return Some(format!("xldiff finds no cached values of {name:?}"));
        };
        let mut doubt = None;
        let filled = cells
            .iter()
            .map(|cell| cell.at)
            .chain(cached.iter().map(|cell| cell.at));
        let is_read = |at: &CellRef| read.crossing((*at).into()).next().is_some();
        for at in BTreeSet::from_iter(filled.filter(is_read)) {
            let value = cells.get(at).map(|cell| cell.value.plain());
            if value == Some(Value::Empty) {
                doubt = Some("its formulas have no stored results".to_owned());
                continue;
            }
            let spelled = |value: Option<Value<&str>>| {
                value
                    .map(|it| it.content(source.calendar))
                    .filter(|it| !it.is_empty())
            };
            let (now, kept) = (
                spelled(value),
                spelled(cached.get(at).map(|cell| cell.value)),
            );
            verdict.values_compared += 1;
            if now != kept {
                verdict.values_stale += 1;
                if verdict.stale.len() < MOST_LISTED {
                    verdict.stale.push(StaleValue {
                        address: Spot::new(source, sheet, at).to_string(),
                        cached: kept,
                        source: now,
                    });
                }
            }
        }
        doubt
    }
}
