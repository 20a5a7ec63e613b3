//! Spells a formula again from its syntax tree, as a file stores it, with stand-ins for its names,
//! strings and numbers. Nothing of the original text is copied but addresses and function names.

use xldiff_formula::{
    Area, Call, CellRef, Expr, Function, Prefix, Range, Specifier, SyntaxError, Trim, Unary,
};
use xldiff_graph::{Definition, Sheets};
use xldiff_snapshot::Object;

use crate::formats::{BUILT_IN, nearest};
use crate::masker::{Criterion, Masker};
use crate::words::Role;

/// Factors that convert between units. In a formula they are part of its logic.
pub(crate) const UNITS: [f64; 11] = [
    24.0, 30.0, 52.0, 60.0, 100.0, 360.0, 365.0, 1e3, 3600.0, 1e6, 1e9,
];
/// The largest position that stays, such as a column of `VLOOKUP` or the 109 of `SUBTOTAL`.
pub(crate) const LARGEST_POSITION: f64 = 255.0;
/// The strings that `CELL`, `INFO` and `DATEDIF` take as switches.
const SWITCHES: [&str; 12] = [
    "address", "col", "contents", "filename", "row", "type", "d", "m", "y", "md", "ym", "yd",
];

/// Whether an argument says where or how, and is no amount.
fn is_position(function: &str, index: usize) -> bool {
    match function {
        "SUBTOTAL" | "AGGREGATE" => index == 0,
        "VLOOKUP" | "HLOOKUP" => index == 2,
        "INDEX" | "OFFSET" | "LEFT" | "MID" | "RIGHT" | "CHOOSECOLS" | "CHOOSEROWS" | "TAKE"
        | "DROP" => index > 0,
        _ => false,
    }
}

impl Masker<'_> {
    /// The formula of a cell or a name, without its `=`. One that cannot be parsed becomes `NA()`.
    pub fn formula(
        &mut self,
        tree: &Result<Expr<'_>, SyntaxError>,
        sheet: usize,
        host: CellRef,
    ) -> String {
        match tree {
            Ok(tree) => Speller {
                masker: self,
                sheet,
                host,
            }
            .spell(tree),
            Err(_) => "NA()".to_owned(),
        }
    }
}

struct Speller<'s, 'a> {
    masker: &'s mut Masker<'a>,
    sheet: usize,
    host: CellRef,
}

impl Speller<'_, '_> {
    fn spell(&mut self, expr: &Expr<'_>) -> String {
        match expr {
            Expr::Missing | Expr::Boolean(_) | Expr::Error(_) => expr.to_string(),
            Expr::Deleted { .. } => "#REF!".to_owned(),
            Expr::Number(number) if UNITS.contains(number) => expr.to_string(),
            Expr::Number(number) => self.masker.numbers.of(*number).to_string(),
            Expr::Text(text) => Expr::Text(self.string(text).into()).to_string(),
            Expr::Array(rows) => format!(
                "{{{}}}",
                Vec::from_iter(rows.iter().map(|row| self.list(row))).join(";")
            ),
            Expr::Area { prefix, area } => self.area(prefix, *area),
            Expr::Name { prefix, name } => self.name(prefix, name, Role::Name),
            Expr::Table {
                prefix,
                table,
                specifier,
            } => self.table(prefix, table, specifier),
            Expr::Local(name) => format!("_xlpm.{}", self.identifier(name, Role::Name)),
            Expr::OptionalLocal(name) => format!("_xlop.{}", self.identifier(name, Role::Name)),
            Expr::Call(call) => self.call(call),
            Expr::Apply { callee, arguments } => {
                let callee = match &**callee {
                    Expr::Name { prefix, name } => self.name(prefix, name, Role::Function),
                    other => self.spell(other),
                };
                format!("{callee}({})", self.list(arguments))
            }
            Expr::Unary(Unary::Plus, operand) => format!("+{}", self.spell(operand)),
            Expr::Unary(Unary::Minus, operand) => format!("-{}", self.spell(operand)),
            Expr::Unary(Unary::Percent, operand) => format!("{}%", self.spell(operand)),
            Expr::Unary(Unary::Single, operand) => format!("_xlfn.SINGLE({})", self.spell(operand)),
            Expr::Unary(Unary::Spill, operand) => {
                format!("_xlfn.ANCHORARRAY({})", self.spell(operand))
            }
            Expr::Operation { first, rest } => {
                let first = self.spell(first);
                rest.iter().fold(first, |text, step| {
                    text + step.operator.symbol() + &self.spell(&step.operand)
                })
            }
            Expr::Parentheses(inner) => format!("({})", self.spell(inner)),
        }
    }

    fn list(&mut self, items: &[Expr<'_>]) -> String {
        Vec::from_iter(items.iter().map(|item| self.spell(item))).join(",")
    }

    fn call(&mut self, call: &Call<'_>) -> String {
        let name = call.function.name;
        let arguments =
            call.arguments
                .iter()
                .enumerate()
                .map(|(index, argument)| match (name, argument) {
                    (_, Expr::Number(number))
                        if is_position(name, index)
                            && number.fract() == 0.0
                            && *number <= LARGEST_POSITION =>
                    {
                        argument.to_string()
                    }
                    ("TEXT", Expr::Text(code)) if index == 1 => {
                        format!("\"{}\"", BUILT_IN[nearest(code)])
                    }
                    ("CELL" | "INFO" | "DATEDIF", Expr::Text(text))
                        if SWITCHES.contains(&&*text.to_lowercase()) =>
                    {
                        argument.to_string()
                    }
                    _ => self.spell(argument),
                });
        format!(
            "{}({})",
            call.function.stored_name(),
            Vec::from_iter(arguments).join(",")
        )
    }

    fn string(&mut self, text: &str) -> String {
        // The end of an address that `INDIRECT` puts together.
        if let Some(address) = text.trim_start_matches('\'').strip_prefix('!')
            && address.parse::<Range>().is_ok()
        {
            return text.to_owned();
        }
        let criterion = Criterion::of(text);
        let operand = match criterion.number() {
            Some(number) => self.masker.numbers.of(number).to_string(),
            None => self.masker.words.text(criterion.operand),
        };
        criterion.operator.to_owned() + &operand
    }

    /// The prefix with its stand-ins. `Err` holds what stands for the whole reference: the masked
    /// workbook has no links, so one into another workbook becomes an undefined name.
    fn prefix(
        &mut self,
        prefix: &str,
        reference: &dyn std::fmt::Display,
    ) -> Result<String, String> {
        if prefix.is_empty() {
            return Ok(String::new());
        }
        let sheets = match self.masker.graph.definitions.sheets(prefix, self.sheet) {
            Sheets::Own(sheets) if sheets.is_empty() => return Err("#REF!".to_owned()),
            Sheets::Own(sheets) => sheets,
            Sheets::OtherWorkbook(_) => {
                return Err(self.identifier(&format!("{prefix}{reference}"), Role::Link));
            }
        };
        let snapshot = self.masker.snapshot;
        let mut name = |index: usize| {
            self.masker
                .words
                .stand_in(&snapshot.sheets[index].name, Role::Sheet)
                .to_owned()
        };
        let prefix = Prefix {
            book: None,
            sheet: name(sheets.start),
            last_sheet: (sheets.len() > 1).then(|| name(sheets.end - 1)),
        };
        Ok(prefix.to_string())
    }

    fn area(&mut self, prefix: &str, area: Area) -> String {
        let plain = Area {
            trim: Trim::default(),
            ..area.placed_at(self.host)
        };
        match (self.prefix(prefix, &plain), area.trim.function()) {
            (Err(whole), _) => whole,
            (Ok(prefix), None) => format!("{prefix}{plain}"),
            (Ok(prefix), Some(function)) => format!("_xlfn.{function}({prefix}{plain})"),
        }
    }

    fn name(&mut self, prefix: &str, name: &str, role: Role) -> String {
        let is_defined = self
            .masker
            .graph
            .definitions
            .lookup(self.sheet, name)
            .is_some();
        match (self.prefix(prefix, &name), Function::named(name)) {
            (Err(whole), _) => whole,
            (Ok(_), Some(function)) if prefix.is_empty() && !is_defined => {
                format!("_xleta.{}", function.name)
            }
            (Ok(prefix), _) => prefix + &self.identifier(name, role),
        }
    }

    fn identifier(&mut self, name: &str, role: Role) -> String {
        self.masker.words.stand_in(name, role).to_owned()
    }

    fn table(&mut self, prefix: &str, name: &str, specifier: &str) -> String {
        if let Err(whole) = self.prefix(prefix, &format_args!("{name}{specifier}")) {
            return whole;
        }
        let definitions = &self.masker.graph.definitions;
        let table = match definitions.lookup(self.sheet, name) {
            Some(Definition::Table { table, .. }) => Some(table),
            _ => definitions
                .table_at(self.sheet, self.host)
                .filter(|_| name.is_empty()),
        };
        let spelled =
            table.and_then(|table| self.part_of_table(table, &Specifier::parse(specifier)));
        spelled.unwrap_or_else(|| "#REF!".to_owned())
    }

    /// `None` if the table has no such part.
    fn part_of_table(&mut self, table: &Object, specifier: &Specifier) -> Option<String> {
        const ITEMS: [&str; 5] = ["#All", "#Data", "#Headers", "#Totals", "#This Row"];
        let item = |typed: &String| {
            ITEMS
                .iter()
                .find(|it| it.eq_ignore_ascii_case(typed))
                .map(|it| format!("[{it}]"))
        };
        let mut parts = specifier
            .items
            .iter()
            .map(item)
            .collect::<Option<Vec<_>>>()?;
        let columns = specifier.columns.iter().map(|typed| {
            let (_, name) = table
                .as_table()
                .columns()
                .find(|(_, name)| name.trim().to_lowercase() == *typed)?;
            Some(format!(
                "[{}]",
                escaped_column(&self.identifier(name, Role::Text))
            ))
        });
        let columns = columns.collect::<Option<Vec<_>>>()?;
        let is_one = parts.len() + columns.len() == 1;
        parts.extend((!columns.is_empty()).then(|| columns.join(":")));
        let name = self.identifier(&table.name, Role::Table);
        Some(match is_one {
            true => format!("{name}{}", parts.concat()),
            false => format!("{name}[{}]", parts.join(",")),
        })
    }
}

/// Only a header that is kept can have these characters.
fn escaped_column(name: &str) -> String {
    let escape = |c: char| "[]#'@".contains(c).then_some('\'').into_iter().chain([c]);
    name.chars().flat_map(escape).collect()
}
