//! A rate is typed into a formula.
//!
//! `=C20*0.21` will not follow when the tax rate among the inputs changes. It is a warning if just one
//! input has that value and its label shares a word with the formula's, or nothing reads that input.
//! Any other typed rate is a note.
//!
//! Refer to the input, or add one.

use xldiff_formula::{Area, Expr, Formula, Shape, TokenKind, Unary, tokenize};
use xldiff_graph::Run;
use xldiff_layout::Spot;
use xldiff_snapshot::folded;

use crate::assumptions::Assumption;
use crate::audit::Audit;
use crate::terms::for_each_operand;
use crate::{Fault, Rule};

/// These halve, quarter or convert.
const PLAIN_FRACTIONS: [f64; 5] = [0.5, 0.25, 0.1, 0.01, 0.001];

pub(crate) fn find(audit: &Audit<'_>, all: &[Assumption], faults: &mut Vec<Fault>) {
    let rates = Vec::from_iter(all.iter().filter(|it| audit.is_percent(it.place)));
    for (run, tree) in audit
        .trees()
        .filter(|(run, _)| audit.formula(*run).references().len() > 0)
    {
        let mut typed = Vec::new();
        for_each_operand(tree, |expr, _| match expr {
            Expr::Number(number) if (0.0..2.0).contains(number) && number.fract() > 0.0 => {
                typed.push(*number)
            }
            Expr::Unary(Unary::Percent, inner) => {
                typed.extend(if let Expr::Number(number) = **inner {
                    Some(number / 100.0)
                } else {
                    None
                })
            }
            _ => {}
        });
        typed.retain(|it| it.fract() > 0.0);
        let inputs = |rate: f64| {
            rates
                .iter()
                .copied()
                .filter(move |it| (it.value - rate.fract()).abs() < 1e-9)
        };
        let sole = typed.iter().find_map(|&rate| {
            Some((
                rate,
                inputs(rate).next().filter(|_| inputs(rate).count() == 1)?,
            ))
        });
        if let Some((rate, input)) =
            sole.filter(|(_, input)| !input.is_read || shares_word(audit, run, input))
        {
            let name = audit.name(run.sheet, (input.place.0, input.place.1.into()));
            let fault = Fault::on(
                Rule::TypedRate,
                run,
                format!("a rate is typed into the formula, and {name} has that value"),
            );
            faults.push(fault.expecting(with_input(audit, run, rate, input)));
        } else if typed.iter().any(|it| !PLAIN_FRACTIONS.contains(it)) {
            faults
                .push(Fault::on(Rule::TypedRate, run, "a rate is typed into the formula").minor());
        }
    }
}

fn shares_word(audit: &Audit<'_>, run: Run, input: &Assumption) -> bool {
    let own = folded(
        &audit
            .row_label((run.sheet, run.range.first))
            .unwrap_or_default(),
    );
    folded(&input.label)
        .split(|c: char| !c.is_alphabetic())
        .any(|word| word.len() > 2 && own.contains(word))
}

fn with_input(audit: &Audit<'_>, run: Run, rate: f64, input: &Assumption) -> Formula {
    let (sheet, at) = input.place;
    let spot = Spot::new(audit.graph.snapshot, sheet, at).to_string();
    let mut address = if sheet == run.sheet {
        String::new()
    } else {
        spot[..=spot.rfind('!').unwrap_or(0)].to_owned()
    };
    Area {
        shape: Shape::Cell,
        ..Area::fixed(at.into())
    }
    .write(&mut address);
    let address = if rate > 1.0 {
        format!("(1+{address})")
    } else {
        address
    };
    let text = audit.formula(run).text(run.range.first);
    let (mut tokens, mut written) = (tokenize(&text[1..]).peekable(), String::new());
    while let Some(token) = tokens.next() {
        let scale = if tokens.peek().is_some_and(|it| it.text == "%") {
            100.0
        } else {
            1.0
        };
        if token.kind == TokenKind::Number
            && token.text.parse().is_ok_and(|it: f64| it / scale == rate)
        {
            tokens.next_if(|it| it.text == "%");
            written += &address;
        } else {
            written += token.text;
        }
    }
    Formula::parse(&written, run.range.first)
}
