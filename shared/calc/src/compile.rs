//! Turns a formula's syntax tree into a program.

use std::rc::Rc;

use xldiff_formula::{CellRef, Expr, Function, Prefix, Specifier, SyntaxError, Trim, is_same_name};
use xldiff_graph::{Definition, Definitions, Place, Sheets, table_area};
use xldiff_snapshot::{Kind, Object, ScriptKind, Snapshot};

use crate::Scalar;
use crate::array::Array;
use crate::program::{Argument, Call, Lambda, Node, Operation, Step};
use crate::scalar::{NAME, REF, VALUE};

/// The number by which a calculation knows a sheet of a linked workbook. These follow the workbook's own.
pub fn linked_sheet(snapshot: &Snapshot, book: usize, sheet: usize) -> usize {
    let earlier = snapshot.linked[..book].iter().map(|it| it.sheets.len());
    snapshot.sheets.len() + earlier.sum::<usize>() + sheet
}

/// `host` is a cell that has the formula.
pub(crate) fn compile(
    tree: Result<Expr<'_>, SyntaxError>,
    host: Place,
    definitions: &Definitions<'_>,
) -> Node {
    let (sheet, cell) = host;
    let mut compiler = Compiler {
        definitions,
        sheet,
        cell,
        locals: Vec::new(),
    };
    match tree {
        Ok(tree) => match compiler.node(&tree) {
            Node::Operation(operation) => Node::Operation(Operation {
                is_outermost: !matches!(tree, Expr::Parentheses(_)),
                ..operation
            }),
            other => other,
        },
        Err(error) => unknown(error.to_string()),
    }
}

struct Compiler<'c> {
    definitions: &'c Definitions<'c>,
    sheet: usize,
    cell: CellRef,
    locals: Vec<&'c str>,
}

fn unknown(reason: String) -> Node {
    Node::Unknown(reason.into())
}

fn not_kept(book: &str) -> Node {
    unknown(format!(
        "it reads another workbook, {book}, and the file keeps no value of that"
    ))
}

fn error(error: &'static str) -> Node {
    Node::Constant(Scalar::Error(error))
}

fn constant(expr: &Expr<'_>) -> Scalar {
    match expr {
        Expr::Number(number) => Scalar::from(*number),
        Expr::Text(text) => Scalar::from(&**text),
        Expr::Boolean(truth) => Scalar::Boolean(*truth),
        Expr::Error(error) => Scalar::Error(error),
        _ => Scalar::Error(VALUE),
    }
}

impl<'c> Compiler<'c> {
    fn node(&mut self, expr: &Expr<'c>) -> Node {
        match expr {
            Expr::Missing => Node::Missing,
            Expr::Number(_) | Expr::Text(_) | Expr::Boolean(_) | Expr::Error(_) => {
                Node::Constant(constant(expr))
            }
            Expr::Array(rows) => {
                let values = rows.iter().flatten().map(constant).collect();
                Node::Array(Rc::new(Array::new(rows.len(), rows[0].len(), values)))
            }
            Expr::Deleted { .. } => error(REF),
            &Expr::Area { prefix, area } => match self.sheets(prefix) {
                Ok(sheets) if sheets.len() > 1 => Node::AreaOnSheets { sheets, area },
                Ok(sheets) => Node::Area {
                    sheet: sheets.start,
                    area,
                },
                Err(node) => node,
            },
            Expr::Name { prefix, name } => self
                .word(prefix, name, "[]")
                .unwrap_or_else(|| Function::named(name).map_or(error(NAME), Node::FunctionName)),
            Expr::Table {
                table: "",
                specifier,
                ..
            } => {
                let table = self.definitions.table_at(self.sheet, self.cell);
                table.map_or(error(REF), |table| table_node(self.sheet, table, specifier))
            }
            Expr::Table {
                prefix,
                table,
                specifier,
            } => self.word(prefix, table, specifier).unwrap_or(error(REF)),
            Expr::Local(name) | Expr::OptionalLocal(name) => {
                let mut latest_first = self.locals.iter().rev();
                let place = latest_first.position(|local| is_same_name(local, name));
                place.map_or(error(NAME), Node::Local)
            }
            Expr::Call(call) => self.call(call),
            Expr::Apply { callee, arguments } => {
                let callee = match **callee {
                    Expr::Name { prefix, name } => {
                        let reason = format!("{name} is a macro's or an add-in's function");
                        match self.word(prefix, name, "[]") {
                            Some(callee) => callee,
                            None if self.may_have_more_functions() => unknown(reason),
                            None => return Node::MissingFunction(reason.into()),
                        }
                    }
                    ref other => self.node(other),
                };
                Node::Apply {
                    callee: Box::new(callee),
                    arguments: arguments.iter().map(|it| self.node(it)).collect(),
                }
            }
            Expr::Unary(operator, operand) => Node::Unary(*operator, Box::new(self.node(operand))),
            Expr::Operation { first, rest } => {
                let first = Box::new(self.node(first));
                let steps = rest.iter().map(|step| Step {
                    operator: step.operator,
                    operand: self.node(&step.operand),
                });
                Node::Operation(Operation {
                    first,
                    rest: steps.collect(),
                    is_outermost: false,
                })
            }
            Expr::Parentheses(inner) => self.node(inner),
        }
    }

    /// At least one sheet, or else what the reference comes to.
    fn sheets(&self, prefix: &str) -> Result<std::ops::Range<usize>, Node> {
        match self.definitions.sheets(prefix, self.sheet) {
            Sheets::Own(sheets) if sheets.is_empty() => Err(error(REF)),
            Sheets::Own(sheets) => Ok(sheets),
            Sheets::OtherWorkbook(book) => {
                let Prefix {
                    sheet, last_sheet, ..
                } = Prefix::parse(prefix);
                let ends = [&sheet, last_sheet.as_ref().unwrap_or(&sheet)];
                match ends.map(|sheet| self.kept_sheet(&book, sheet)) {
                    [Some(first), Some(last)] => Ok(first.min(last)..first.max(last) + 1),
                    _ => Err(not_kept(&book)),
                }
            }
        }
    }

    /// The sheet of another workbook, if one link and no other keeps values of it.
    fn kept_sheet(&self, book: &str, sheet: &str) -> Option<usize> {
        let snapshot = self.definitions.snapshot;
        let books = snapshot
            .linked
            .iter()
            .enumerate()
            .filter(|(_, it)| is_same_name(&it.name, book));
        let mut sheets = books.filter_map(|(index, book)| {
            let sheet = book
                .sheet_index(sheet)
                .filter(|&it| !book.sheets[it].cells.is_empty())?;
            Some(linked_sheet(snapshot, index, sheet))
        });
        sheets.next().filter(|_| sheets.next().is_none())
    }

    /// A defined name of another workbook.
    fn kept_name(&self, book: &str, prefix: &str, name: &str) -> Option<Node> {
        let mut books = self
            .definitions
            .snapshot
            .linked
            .iter()
            .filter(|it| is_same_name(&it.name, book));
        let refers_to = books
            .find_map(|it| it.refers_to(it.sheet_index(&Prefix::parse(prefix).sheet), name))?;
        match Expr::parse(refers_to).ok()? {
            Expr::Area { prefix, area } => {
                let sheet = self.kept_sheet(book, &Prefix::parse(prefix).sheet)?;
                Some(Node::Area { sheet, area })
            }
            Expr::Deleted { .. } => Some(error(REF)),
            _ => None,
        }
    }

    fn may_have_more_functions(&self) -> bool {
        let snapshot = self.definitions.snapshot;
        snapshot.vba_project.is_some()
            || snapshot
                .scripts
                .iter()
                .any(|it| it.kind != ScriptKind::Query)
            || snapshot
                .objects
                .iter()
                .any(|it| it.kind == Kind::Addin && it.fields.get("store").is_none())
    }

    /// A defined name or a table. `None` if the workbook has no such word.
    fn word(&self, prefix: &str, word: &str, specifier: &str) -> Option<Node> {
        if let Sheets::OtherWorkbook(book) = self.definitions.sheets(prefix, self.sheet) {
            return Some(
                self.kept_name(&book, prefix, word)
                    .unwrap_or_else(|| not_kept(&book)),
            );
        }
        let scope = match self.sheets(prefix) {
            Ok(sheets) => sheets.start,
            Err(node) => return Some(node),
        };
        Some(match self.definitions.lookup(scope, word)? {
            Definition::Table { sheet, table } => table_node(sheet, table, specifier),
            Definition::Name { formula: "", .. } => {
                unknown(format!("{word} is a macro's or an add-in's function"))
            }
            Definition::Name { formula, .. } => Node::Name(formula.into()),
        })
    }

    fn call(&mut self, call: &xldiff_formula::Call<'c>) -> Node {
        let outer_locals = self.locals.len();
        let node = match (call.function.name, &call.arguments[..]) {
            ("LET", [pairs @ .., body]) => self.let_call(pairs, body),
            ("LAMBDA", [parameters @ .., body]) => self.lambda(parameters, body),
            // Snapshots of the first reader spell `B:.B` as it is stored.
            (name, [Expr::Area { prefix, area }]) if Trim::of_function(name).is_some() => {
                let trim = Trim::of_function(name).unwrap_or_default();
                let area = xldiff_formula::Area { trim, ..*area };
                self.node(&Expr::Area { prefix, area })
            }
            _ => {
                let arguments = call.parameters().map(|(parameter, argument)| Argument {
                    parameter,
                    node: self.node(argument),
                });
                Node::Call(Call {
                    function: call.function,
                    arguments: arguments.collect(),
                })
            }
        };
        self.locals.truncate(outer_locals);
        node
    }

    fn let_call(&mut self, pairs: &[Expr<'c>], body: &Expr<'c>) -> Node {
        let mut values = Vec::new();
        for pair in pairs.chunks(2) {
            let [Expr::Local(name), value] = pair else {
                return unknown("its LET does not pair names with values".to_owned());
            };
            values.push(self.node(value));
            self.locals.push(name);
        }
        Node::Let {
            values: values.into(),
            body: Box::new(self.node(body)),
        }
    }

    fn lambda(&mut self, parameters: &[Expr<'c>], body: &Expr<'c>) -> Node {
        for parameter in parameters {
            let (Expr::Local(name) | Expr::OptionalLocal(name)) = parameter else {
                return unknown("a parameter of its LAMBDA is no name".to_owned());
            };
            self.locals.push(name);
        }
        Node::Lambda(Rc::new(Lambda {
            parameters: parameters.len(),
            required: parameters
                .iter()
                .filter(|it| matches!(it, Expr::Local(_)))
                .count(),
            body: self.node(body),
        }))
    }
}

fn table_node(sheet: usize, table: &Object, specifier: &str) -> Node {
    let area = table_area(table, &Specifier::parse(specifier));
    area.map_or(error(REF), |area| Node::Area { sheet, area })
}
