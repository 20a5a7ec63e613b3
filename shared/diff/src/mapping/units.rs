//! The thorough comparison of two formulas, token by token: renames, and references that broke.

use xldiff_formula::{Range, Token, TokenKind, tokenize};

use super::following::Host;
use super::google::google_formula;
use super::mapper::{Mapper, Verdict};
use super::vocabulary::Target;

/// A token with the prefix that qualifies it.
#[derive(Clone, Copy)]
struct Unit<'a> {
    prefix: &'a str,
    token: Token<'a>,
}

impl Unit<'_> {
    fn is_broken(&self) -> bool {
        self.prefix.contains("#REF!")
            || self.token.text.contains("#REF!") && self.token.kind != TokenKind::Text
    }
}

fn units(formula: &str) -> Vec<Unit<'_>> {
    let (mut units, mut prefix): (Vec<Unit<'_>>, _) = (Vec::new(), "");
    for token in tokenize(formula) {
        if token.kind == TokenKind::Prefix && prefix.is_empty() {
            prefix = token.text;
            continue;
        }
        units.push(Unit {
            prefix: std::mem::take(&mut prefix),
            token,
        });
        // LibreOffice breaks both ends of a range: `#REF!:#REF!`.
        if let [.., first, colon, last] = units[..]
            && colon.token.text == ":"
            && first.is_broken()
            && last.is_broken()
        {
            units.truncate(units.len() - 2);
        }
    }
    if !prefix.is_empty() {
        units.push(Unit {
            prefix: "",
            token: Token {
                kind: TokenKind::Operator,
                text: prefix,
            },
        });
    }
    units
}

/// How often a formula has `#REF!`, not counting any in its strings.
pub fn broken_references(formula: &str) -> usize {
    let is_broken =
        |token: &Token<'_>| token.kind != TokenKind::Text && token.text.contains("#REF!");
    tokenize(formula).filter(is_broken).count()
}

impl Mapper<'_> {
    /// For two formulas without their `=`.
    pub fn judge_text(&self, old: &str, new: &str, host: Host) -> Verdict {
        if !self.options.align {
            return if old == new {
                Verdict::Same
            } else {
                Verdict::Edited
            };
        }
        if let (Some(old), Some(new)) = (google_formula(old), google_formula(new)) {
            return self.judge_text(&old, &new, host);
        }
        let (old_units, new_units) = (units(old), units(new));
        let (mut a, mut b) = (&old_units[..], &new_units[..]);
        let mut verdict = if old == new {
            Verdict::Same
        } else {
            Verdict::Shifted
        };
        let mut table = None;
        while let ([x, rest_a @ ..], [y, rest_b @ ..]) = (a, b) {
            (a, b) = (rest_a, rest_b);
            verdict = verdict.max(match (x.token.kind, y.token.kind) {
                _ if x.is_broken() && y.is_broken() => Verdict::Same,
                (TokenKind::Area(area), _) if y.is_broken() => {
                    self.lost(x.prefix, area.range(), host)
                }
                (TokenKind::Area(old), TokenKind::Area(new)) => {
                    match self.follows((x.prefix, old), (y.prefix, new), host) {
                        true => Verdict::Same,
                        false => Verdict::Repointed,
                    }
                }
                // A column of a table that was deleted takes the table's name with it, or not.
                (TokenKind::Name, _) if y.is_broken() => match a.split_first() {
                    Some((columns, rest)) if columns.token.kind == TokenKind::Specifier => {
                        a = rest;
                        self.lost_columns(Some(x.token.text), columns.token.text)
                    }
                    _ => self.lost(x.prefix, Range::SHEET, host),
                },
                (TokenKind::Specifier, _) if y.is_broken() => {
                    self.lost_columns(table, x.token.text)
                }
                _ if self.same_unit(x, y, table, host) => Verdict::Same,
                _ => return Verdict::Edited,
            });
            table = (x.token.kind == TokenKind::Name).then_some(x.token.text);
        }
        if a.is_empty() && b.is_empty() {
            verdict
        } else {
            Verdict::Edited
        }
    }

    fn lost(&self, prefix: &str, range: Range, host: Host) -> Verdict {
        match *self.vocabulary.old_target(prefix, host.old_sheet) {
            Target::Sheet(sheet) if self.alignment.range(sheet, range).is_none() => {
                Verdict::Broken(sheet, range)
            }
            _ => Verdict::Repointed,
        }
    }

    fn lost_columns(&self, table: Option<&str>, specifier: &str) -> Verdict {
        let mut used = self.vocabulary.table_cells(table, specifier);
        let lost = used.find(|&(sheet, range)| self.alignment.range(sheet, range).is_none());
        lost.map_or(Verdict::Edited, |(sheet, range)| {
            Verdict::Broken(sheet, range)
        })
    }

    fn same_unit(&self, old: &Unit<'_>, new: &Unit<'_>, table: Option<&str>, host: Host) -> bool {
        let same_prefix = (old.prefix.is_empty() && new.prefix.is_empty())
            || self.same_target(
                &self.vocabulary.old_target(old.prefix, host.old_sheet),
                &self.vocabulary.new_target(new.prefix, host.new_sheet),
            );
        let (old, new) = (old.token, new.token);
        same_prefix
            && old.kind == new.kind
            && match old.kind {
                TokenKind::Name | TokenKind::Function => {
                    self.vocabulary.renames.same_name(old.text, new.text)
                }
                TokenKind::Specifier => self
                    .vocabulary
                    .renames
                    .same_columns(table, old.text, new.text),
                _ => old.text == new.text,
            }
    }
}
