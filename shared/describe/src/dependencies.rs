//! A workbook's links, connections and queries, each with what uses it.

use std::collections::BTreeMap;

use serde::Serialize;
use xldiff_formula::{Expr, Range};
use xldiff_graph::{Graph, Sheets};
use xldiff_snapshot::{FieldValue, Kind, Object, ScriptKind};

use xldiff_layout::Spot;

/// How many users of one dependency are named. All cells are counted.
const MOST_USERS: usize = 200;

#[derive(Debug, Serialize)]
pub struct Dependency {
    /// `external_link`, `connection` or `query`.
    pub kind: &'static str,
    pub name: String,
    /// Where it leads. Unless revealed, without folders, servers and commands.
    pub target: Option<String>,
    pub cell_count: u64,
    pub used_by: Vec<Spot>,
    /// The defined names, charts, pivots and queries that use it.
    pub used_by_objects: Vec<String>,
}

pub(crate) fn dependencies(graph: &Graph<'_>, reveal: bool) -> Vec<Dependency> {
    let snapshot = graph.snapshot;
    let objects = || {
        [
            Kind::Name,
            Kind::Chart,
            Kind::Pivot,
            Kind::Validation,
            Kind::ConditionalFormat,
        ]
        .into_iter()
        .flat_map(|kind| snapshot.objects_of(kind))
    };
    let title = |object: &Object| {
        format!(
            "{} {}",
            format!("{:?}", object.kind).to_lowercase(),
            if object.name.is_empty() {
                object.place()
            } else {
                object.name.clone()
            }
        )
    };
    let entry =
        |kind, name: &str, target, places: Vec<(usize, Range)>, used_by_objects| Dependency {
            kind,
            name: name.to_owned(),
            target,
            cell_count: places.iter().map(|(_, range)| range.cell_count()).sum(),
            used_by: places
                .into_iter()
                .take(MOST_USERS)
                .map(|(sheet, range)| Spot::new(snapshot, sheet, range))
                .collect(),
            used_by_objects,
        };
    let filled_by = |is_it: &dyn Fn(&str) -> bool| {
        let outputs = [Kind::Table, Kind::QueryRange, Kind::Pivot]
            .into_iter()
            .flat_map(|kind| snapshot.objects_of(kind));
        let outputs: Vec<_> = outputs
            .filter(|(_, object)| object.fields.get("connection").is_some_and(is_it))
            .collect();
        let places = outputs.iter().flat_map(|&(sheet, object)| {
            object
                .ranges
                .iter()
                .filter_map(move |&range| Some((sheet?, range)))
        });
        (
            places.collect::<Vec<_>>(),
            outputs
                .iter()
                .map(|(_, object)| title(object))
                .collect::<Vec<_>>(),
        )
    };

    let mut readers: BTreeMap<&str, Vec<(usize, Range)>> = BTreeMap::new();
    for run in graph.runs.iter() {
        graph.links(run).books.iter().for_each(|book| {
            readers
                .entry(book)
                .or_default()
                .push((run.sheet, run.range))
        });
    }
    let mut found = Vec::new();
    for (_, link) in snapshot.objects_of(Kind::ExternalLink) {
        let target = link.as_link().target.map(|path| {
            if reveal || path == link.name {
                path.to_owned()
            } else {
                format!("…/{}", link.name)
            }
        });
        let users = objects().filter(|(_, object)| reads_workbook(graph, object, &link.name));
        found.push(entry(
            "external_link",
            &link.name,
            target,
            readers.remove(&*link.name).unwrap_or_default(),
            users
                .map(|(_, object)| title(object))
                .take(MOST_USERS)
                .collect(),
        ));
    }
    for (_, connection) in snapshot.objects_of(Kind::Connection) {
        let shown = connection.fields.iter().filter(|field| {
            field.key == "type"
                || (reveal
                    && ["connection string", "command", "url", "file"]
                        .iter()
                        .any(|key| field.key.contains(key)))
        });
        let target = shown
            .map(|field| field.value.to_string())
            .reduce(|all, next| format!("{all}; {next}"));
        let (places, users) = filled_by(&|name| name == connection.name);
        found.push(entry("connection", &connection.name, target, places, users));
    }
    let queries = || {
        snapshot
            .scripts
            .iter()
            .filter(|script| script.kind == ScriptKind::Query)
    };
    for query in queries() {
        // A query's connection is named "Query - NAME" in the language of whoever made it.
        let (places, mut users) = filled_by(&|name| {
            name.strip_suffix(&query.name)
                .is_some_and(|start| start.is_empty() || start.ends_with(' '))
        });
        let mentions = |other: &&xldiff_snapshot::Script| {
            other.name != query.name
                && other
                    .code
                    .as_ref()
                    .is_some_and(|code| has_word(code, &query.name))
        };
        users.extend(
            queries()
                .filter(mentions)
                .map(|other| format!("query {}", other.name)),
        );
        let source = query
            .code
            .iter()
            .flat_map(|code| code.lines())
            .find_map(|line| {
                line.split_once('=')
                    .map(|(_, step)| step.trim())
                    .filter(|step| step.contains('('))
            });
        let target = source.map(|step| {
            if reveal {
                step.to_owned()
            } else {
                format!("{}(…)", step.split(['(', '"']).next().unwrap_or_default())
            }
        });
        found.push(entry("query", &query.name, target, places, users));
    }
    found
}

/// Whether a formula of the object refers to another workbook, or its text names it, as a pivot's source does.
fn reads_workbook(graph: &Graph<'_>, object: &Object, workbook: &str) -> bool {
    let is_in_workbook = |expr: &Expr<'_>| match *expr {
        Expr::Area { prefix, .. }
        | Expr::Name { prefix, .. }
        | Expr::Table { prefix, .. }
        | Expr::Deleted { prefix } => {
            matches!(graph.definitions.sheets(prefix, 0), Sheets::OtherWorkbook(book) if book == workbook)
        }
        _ => false,
    };
    object.fields.iter().any(|field| match &field.value {
        FieldValue::Formula(text) => Expr::parse(text).is_ok_and(|tree| tree.any(is_in_workbook)),
        FieldValue::Text(text) => has_word(text, workbook),
    })
}

/// Whether `word` stands in the text, and not only as a part of a longer word.
fn has_word(text: &str, word: &str) -> bool {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(is_in_word) && !text[at + word.len()..].starts_with(is_in_word)
    })
}
