//! The inputs that move an output, as a table for a terminal and as a tornado chart in HTML.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;
use xldiff_calc::Status;
use xldiff_impact::{InputEffect, NamedCell, OutputSensitivity, Sensitivity};
use xldiff_snapshot::Number;

use crate::calculation::status_name;
use crate::chart_page::{self, escaped};
use crate::digits::grouped;
use crate::printable;
use crate::text::{FAINT, STRONG, paint};
use crate::wording::{counted, shortened};

/// A longer ranking is only in the JSON.
const MOST_SHOWN: usize = 25;
/// In characters.
const LONGEST_LABEL: usize = 48;

fn title(output: &OutputSensitivity) -> String {
    let NamedCell {
        address,
        label,
        shown,
        ..
    } = &output.cell;
    let name = label
        .as_ref()
        .map_or(address.clone(), |label| format!("{label} ({address})"));
    format!("{name}: {shown}, {}", status_name(output.status))
}

/// With its sign, and four significant digits or all its whole ones.
fn amount(change: Option<f64>) -> String {
    let Some(change) = change else {
        return "no number".to_owned();
    };
    let (sign, size) = (if change < 0.0 { "−" } else { "+" }, change.abs());
    match size {
        0.0 => "0".to_owned(),
        1e3..1e15 => format!("{sign}{}", grouped(size.round() as usize)),
        1e-6..1e3 => format!("{sign}{size:.*}", (3.0 - size.log10().floor()) as usize),
        _ => format!("{sign}{size:.3e}"),
    }
}

fn share(input: &InputEffect) -> String {
    let elasticity = input.elasticity.filter(|_| !input.jumps);
    elasticity.map_or(String::new(), |it| format!("{it:+.2}%").replace('-', "−"))
}

fn note(input: &InputEffect) -> String {
    let jumps = input.jumps.then_some("jumps");
    let doubt = (input.status > Status::Calculated).then(|| status_name(input.status));
    Vec::from_iter(jumps.into_iter().chain(doubt)).join(", ")
}

/// `1%` or `2.5%`
fn percent(step: f64) -> String {
    format!("{}%", Number::from_f64(100.0 * step).unwrap_or_default())
}

fn footer(output: &OutputSensitivity, step: &str) -> String {
    let mut text = format!(
        "Each input was moved alone, by {step} of its value. Of {} tried, {} moved the output",
        counted(output.inputs_tried, "input"),
        grouped(output.inputs.len()),
    );
    text += if output.inputs.len() > MOST_SHOWN {
        "; the JSON has them all."
    } else {
        "."
    };
    if output
        .inputs
        .iter()
        .take(MOST_SHOWN)
        .any(|input| input.jumps)
    {
        text +=
            " One that jumps acts as a switch or a threshold, and is ranked by its smaller effect.";
    }
    text
}

pub fn write_sensitivity(
    sensitivity: &Sensitivity,
    color: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let step = percent(sensitivity.step);
    let header = [
        "Input",
        "",
        "Value",
        &format!("−{step}"),
        &format!("+{step}"),
        "Per 1%",
        "",
    ]
    .map(str::to_owned);
    const NUMBER_COLUMNS: std::ops::Range<usize> = 2..6;
    for (index, output) in sensitivity.outputs.iter().enumerate() {
        let gap = if index == 0 { "" } else { "\n" };
        writeln!(out, "{gap}{}\n", paint(color, STRONG, &title(output)))?;
        let mut rows = vec![header.clone()];
        rows.extend(output.inputs.iter().take(MOST_SHOWN).map(|input| {
            let NamedCell {
                address,
                label,
                shown,
                ..
            } = &input.cell;
            let label = shortened(label.as_deref().unwrap_or_default(), LONGEST_LABEL);
            let (down, up) = (amount(input.down), amount(input.up));
            [
                address,
                &label,
                shown,
                &down,
                &up,
                &share(input),
                &note(input),
            ]
            .map(|it| printable(it).to_string())
        }));
        let width = |column: usize| {
            rows.iter()
                .map(|row| row[column].width())
                .max()
                .unwrap_or(0)
        };
        for row in rows.iter().filter(|_| !output.inputs.is_empty()) {
            let cells = row.iter().enumerate().map(|(column, text)| {
                let padding = " ".repeat(width(column) - text.width());
                match NUMBER_COLUMNS.contains(&column) {
                    true => format!("  {padding}{text}"),
                    false => format!("  {text}{padding}"),
                }
            });
            writeln!(out, "{}", cells.collect::<String>().trim_end())?;
        }
        writeln!(out, "\n{}", paint(color, FAINT, &footer(output, &step)))?;
    }
    Ok(())
}

pub fn write_tornado(sensitivity: &Sensitivity, out: &mut dyn Write) -> io::Result<()> {
    let title = format!("Sensitivity of {}", sensitivity.workbook);
    chart_page::write(&title, &sensitivity.warnings, out, |out| {
        sensitivity
            .outputs
            .iter()
            .try_for_each(|output| write_chart(output, &percent(sensitivity.step), out))
    })
}

fn write_chart(output: &OutputSensitivity, step: &str, out: &mut dyn Write) -> io::Result<()> {
    let inputs = &output.inputs[..output.inputs.len().min(MOST_SHOWN)];
    // A jump would flatten all other bars, so it sets the scale only if there is nothing else.
    let has_smooth = inputs.iter().any(|input| !input.jumps);
    let scaling = inputs.iter().filter(|input| !(input.jumps && has_smooth));
    let widest = scaling
        .flat_map(|it| [it.down, it.up])
        .flatten()
        .map(f64::abs)
        .fold(f64::MIN_POSITIVE, f64::max);
    writeln!(
        out,
        "<h2>{}</h2>\n<table>\n<tr><th>Input</th><th class=\"number\">Value</th>\
         <th class=\"chart\">Change of the output</th>\
         <th class=\"number\"><span class=\"key down\"></span>Input −{step}</th>\
         <th class=\"number\"><span class=\"key up\"></span>Input +{step}</th></tr>",
        escaped(&title(output))
    )?;
    for input in inputs {
        let NamedCell {
            address,
            label,
            shown,
            ..
        } = &input.cell;
        // The longer bar is drawn first, in case both point the same way.
        let mut bars = [
            ("down", input.down.unwrap_or(0.0)),
            ("up", input.up.unwrap_or(0.0)),
        ];
        bars.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let bars = bars.map(|(class, change)| {
            let length = (50.0 * change / widest).clamp(-50.0, 50.0);
            let (start, width) = (50.0 + length.min(0.0), length.abs());
            format!("<rect class=\"{class}\" x=\"{start:.2}%\" y=\"15%\" width=\"{width:.2}%\" height=\"70%\"/>")
        });
        writeln!(
            out,
            "<tr><td>{} <small>{}</small> <em>{}</em></td><td class=\"number\">{}</td>\
             <td class=\"chart\"><svg aria-hidden=\"true\">{}<line x1=\"50%\" x2=\"50%\" y2=\"100%\"/></svg></td>\
             <td class=\"number\">{}</td><td class=\"number\">{}</td></tr>",
            escaped(label.as_deref().unwrap_or_default()),
            escaped(address),
            note(input),
            escaped(shown),
            bars.concat(),
            amount(input.down),
            amount(input.up),
        )?;
    }
    writeln!(out, "</table>\n<p>{}</p>", footer(output, step))
}
