//! `IFERROR` hides an error that is not a division by zero.
//!
//! `=IFERROR(B2*C2,0)` shows 0 because C2 holds the text "12 kg". A lookup that finds nothing is often
//! expected, and is a note.
//!
//! Correct what causes the error, and catch only the case that is meant, with `IF` or `IFNA`.

use xldiff_calc::{Change, Content, Model, Scalar, Status};
use xldiff_formula::{CellRef, Expr, Formula, MAX_COLUMNS, TokenKind, tokenize};
use xldiff_graph::Run;
use xldiff_snapshot::Value;

use crate::audit::Audit;
use crate::{Fault, Rule};

/// So many cells of each run are tried, and so many in all.
const MOST_OF_A_RUN: usize = 20;
const MOST_TRIED: usize = 2000;

pub(crate) fn find(audit: &Audit<'_>, model: &Model<'_>, faults: &mut Vec<Fault>) {
    let caught = audit.trees().flat_map(|(run, tree)| {
        let fallback = match tree.bare() {
            Expr::Call(call) if call.function.name == "IFERROR" && !tree.is_broken() => {
                call.arguments.get(1)
            }
            _ => None,
        };
        // A text such as "n/a" is there for all to see. A number or a blank passes for a result.
        let shows = move |value: Value<&str>| match fallback {
            Some(Expr::Number(number)) => value.number().is_some_and(|it| it.to_f64() == *number),
            Some(Expr::Text(text)) => text.is_empty() && value == Value::Text(""),
            _ => false,
        };
        let cells = fallback
            .into_iter()
            .flat_map(move |_| audit.within((run.sheet, run.range)));
        cells
            .filter(move |it| shows(it.value))
            .take(MOST_OF_A_RUN)
            .map(move |it| Run {
                range: it.at.into(),
                ..run
            })
    });
    let caught = Vec::from_iter(caught.take(MOST_TRIED));
    // Each is tried in the sheet's last column, where it feeds nothing.
    let trials = Vec::from_iter(caught.iter().zip(0..).map(|(run, row)| {
        let at = CellRef::new(row, MAX_COLUMNS - 1);
        let guarded = first_argument(&audit.formula(*run).text(run.range.first));
        Change {
            place: (run.sheet, at),
            content: Content::Formula(Formula::parse(&guarded, at)),
        }
    }));
    let scenario = model.trusting(&trials);
    for (run, trial) in caught.into_iter().zip(&trials) {
        let outcome = scenario.outcome(trial.place);
        let reads_blank = || {
            audit.reads(run).any(|it| {
                it.1.cell_count() == 1
                    && audit.within(it).all(|it| {
                        it.value
                            .text()
                            .is_some_and(|it| !it.contains(char::is_numeric))
                    })
            })
        };
        if let (
            Status::Calculated,
            Some(Scalar::Error(error @ ("#REF!" | "#NAME?" | "#VALUE!" | "#N/A"))),
        ) = (outcome.status, outcome.value)
            && !reads_blank()
        {
            let fault = Fault::on(Rule::HiddenError, run, format!("IFERROR hides {error}"));
            faults.push(if error == "#N/A" {
                fault.minor()
            } else {
                fault
            });
        }
    }
}

fn first_argument(call: &str) -> String {
    let mut depth = 0;
    let inside = tokenize(&call[1..])
        .skip_while(|it| it.kind != TokenKind::Function)
        .skip(2);
    let argument = inside.take_while(|token| {
        depth +=
            i32::from(token.kind == TokenKind::Open) - i32::from(token.kind == TokenKind::Close);
        depth > 0 || token.kind != TokenKind::Separator
    });
    argument.map(|it| it.text).collect()
}
