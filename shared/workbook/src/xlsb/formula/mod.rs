//! Decodes a formula's tokens (MS-XLSB 2.2.2) to the text that an XML workbook would store.

mod functions;
mod key;
pub mod operand;
pub mod scope;
mod structured;

use std::mem::take;

use xldiff_formula::CellRef;
use xldiff_package::fingerprint;

use super::record::{Record, Tokens};
use crate::cells::FORMULA_LENGTH;
use functions::function;
use operand::class_free;
use scope::Scope;

const OPERATORS: [&str; 15] = [
    "+", "-", "*", "/", "^", "&", "<", "<=", "=", ">=", ">", "<>", " ", ",", ":",
];
/// The function whose first argument names the function really called.
const CALL_BY_NAME: u16 = 255;

/// Where a formula stands.
#[derive(Debug, Clone, Copy, Default)]
pub struct Site<'a> {
    pub sheet: Option<usize>,
    /// What references count from in a formula that many cells share. Elsewhere, A1.
    pub origin: CellRef,
    /// The fields that a pivot's calculated field refers to.
    pub pivot_fields: &'a [String],
}

impl Tokens<'_> {
    /// The formula without its `=`, or `None` if any token is unknown or refers to nothing.
    pub fn decode(self, scope: &Scope, site: Site) -> Option<String> {
        let mut decoder = Decoder {
            input: Record::new(0, self.code),
            extra: Record::new(0, self.extra),
            scope,
            site,
            stack: Vec::new(),
            spaces: Default::default(),
            length: 0,
        };
        while !decoder.input.is_empty() {
            decoder.token()?;
            FORMULA_LENGTH.check(decoder.length as u64).ok()?;
        }
        decoder.input.sound().and(decoder.extra.sound())?;
        let formula = decoder.stack.pop().unwrap_or_default();
        decoder.stack.is_empty().then_some(formula)
    }

    /// Stands in for a formula that could not be decoded, and changes when it does.
    pub fn placeholder(self) -> String {
        let hash = fingerprint(&[self.code, self.extra].concat());
        format!("UNDECODED(\"{hash}\")")
    }

    /// Whether the cell only points at a shared or an array formula. Gives the cell that this comes with.
    pub fn anchor(self) -> Option<CellRef> {
        let [1, row @ ..] = self.code else {
            return None;
        };
        let first = |bytes| Record::new(0, bytes).u32();
        Some(CellRef::new(first(row), first(self.extra)))
    }
}

/// White space that waits for the next token.
#[derive(Default)]
struct Spaces {
    before: String,
    before_open: String,
    before_close: String,
}

struct Decoder<'a> {
    input: Record<'a>,
    extra: Record<'a>,
    scope: &'a Scope,
    site: Site<'a>,
    stack: Vec<String>,
    spaces: Spaces,
    /// About the length of the text so far.
    length: usize,
}

impl Decoder<'_> {
    fn token(&mut self) -> Option<()> {
        let token = class_free(self.input.u8());
        self.length += 1;
        match token {
            0x03..=0x11 => {
                let (right, mut left) = (self.stack.pop()?, self.stack.pop()?);
                left.extend([&self.space(), OPERATORS[usize::from(token - 3)], &right]);
                self.stack.push(left);
            }
            0x12..=0x15 => {
                let (operand, spaces) = (self.stack.pop()?, take(&mut self.spaces));
                let Spaces {
                    before,
                    before_open,
                    before_close,
                } = spaces;
                self.stack.push(match token {
                    0x12 => format!("{before}+{operand}"),
                    0x13 => format!("{before}-{operand}"),
                    0x14 => format!("{operand}{before}%"),
                    _ => format!("{before}{before_open}({operand}{before_close})"),
                });
            }
            0x19 => self.attribute()?,
            0x21 => {
                let function = function(self.input.u16())?;
                self.call(Some(function.name), function.fixed_arguments?)?;
            }
            0x22 => {
                let count = self.input.u8().into();
                match self.input.u16() {
                    CALL_BY_NAME => self.call(None, count)?,
                    number => self.call(Some(function(number)?.name), count)?,
                }
            }
            // These announce a sub-expression that follows, and add nothing to its text.
            0x26 => {
                self.input.skip(6);
                self.extra.ranges();
            }
            0x27 | 0x28 => drop(self.input.skip(6)),
            0x29 | 0x2E | 0x2F => drop(self.input.skip(2)),
            _ => {
                let operand = self.operand(token)?;
                self.length += operand.len();
                let space = self.space();
                self.stack.push(space + &operand);
            }
        }
        Some(())
    }

    fn space(&mut self) -> String {
        take(&mut self.spaces.before)
    }

    fn operand(&mut self, token: u8) -> Option<String> {
        let (input, scope, origin) = (&mut self.input, self.scope, self.site.origin);
        let a1 = CellRef::default();
        Some(match token {
            0x16 => String::new(),
            0x17 => operand::string(input),
            0x18 => match input.u8() {
                0x19 => structured::reference(input, &mut self.extra, scope)?,
                0x1D => self.site.pivot_fields.get(input.u32() as usize)?.clone(),
                _ => return None,
            },
            0x1C => operand::error(input.u8())?.to_owned(),
            0x1D => operand::boolean(input.u8()),
            0x1E => input.u16().to_string(),
            0x1F => operand::number(input.f64())?,
            0x20 => {
                input.skip(14);
                operand::array(&mut self.extra)?
            }
            0x23 => scope.name(input.u32(), self.site.sheet)?,
            0x24 => operand::cell(input, a1),
            0x25 => operand::area(input, a1),
            0x2A | 0x2B => {
                input.skip(if token == 0x2A { 6 } else { 12 });
                "#REF!".to_owned()
            }
            0x2C => operand::cell(input, origin),
            0x2D => operand::area(input, origin),
            0x39 => scope.linked_name(input.u16(), input.u32())?,
            0x3A => scope.qualified(input.u16(), &operand::cell(input, origin))?,
            0x3B => scope.qualified(input.u16(), &operand::area(input, origin))?,
            0x3C | 0x3D => {
                let span = input.u16();
                input.skip(if token == 0x3C { 6 } else { 12 });
                scope.qualified(span, "#REF!")?
            }
            _ => return None,
        })
    }

    /// Most `PtgAttr` tokens are jumps and hints for the calculation.
    fn attribute(&mut self) -> Option<()> {
        let (kind, data) = (self.input.u8(), self.input.u16());
        match kind {
            0x00 | 0x01 | 0x02 | 0x08 | 0x20 | 0x21 | 0x80 => {}
            0x04 => drop(self.input.skip(2 * usize::from(data) + 2)),
            0x10 => self.call(Some("SUM"), 1)?,
            0x40 | 0x41 => {
                let [place, count] = data.to_le_bytes();
                let pending = match place {
                    0 | 1 | 6 => &mut self.spaces.before,
                    2 | 3 => &mut self.spaces.before_open,
                    4 | 5 => &mut self.spaces.before_close,
                    _ => return None,
                };
                let character = if place % 2 == 0 { ' ' } else { '\n' };
                pending.extend(std::iter::repeat_n(character, count.into()));
                self.length += usize::from(count);
            }
            _ => return None,
        }
        Some(())
    }

    fn call(&mut self, name: Option<&str>, count: usize) -> Option<()> {
        let arguments = self.stack.split_off(self.stack.len().checked_sub(count)?);
        let (name, arguments) = match name {
            Some(name) => (name, arguments.as_slice()),
            None => (arguments.first()?.as_str(), &arguments[1..]),
        };
        let Spaces {
            before,
            before_close,
            ..
        } = take(&mut self.spaces);
        self.length += name.len();
        let arguments = arguments.join(",");
        self.stack
            .push(format!("{before}{name}({arguments}{before_close})"));
        Some(())
    }
}
