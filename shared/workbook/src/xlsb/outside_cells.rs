//! The formulas of names, rules, tables and pivots.

use xldiff_formula::Range;

use super::formula::Site;
use super::formula::scope::Scope;
use super::record::Tokens;
use crate::origin::origin;

/// Decodes the formulas outside cells, and counts those that it cannot.
pub struct Formulas<'a> {
    scope: &'a Scope,
    site: Site<'a>,
    undecoded: usize,
}

impl<'a> Formulas<'a> {
    pub fn new(scope: &'a Scope, sheet: Option<usize>) -> Self {
        Self {
            scope,
            site: Site {
                sheet,
                ..Site::default()
            },
            undecoded: 0,
        }
    }

    /// Says which ranges the next formulas apply to.
    pub fn stand_at(&mut self, ranges: &[Range]) {
        self.site.origin = origin(ranges);
    }

    pub fn text(&mut self, tokens: Tokens) -> String {
        self.pivot_text(tokens, &[])
    }

    pub fn pivot_text(&mut self, tokens: Tokens, pivot_fields: &[String]) -> String {
        let site = Site {
            pivot_fields,
            ..self.site
        };
        tokens.decode(self.scope, site).unwrap_or_else(|| {
            self.undecoded += 1;
            tokens.placeholder()
        })
    }

    pub fn problem(&self) -> Option<String> {
        let count = Some(self.undecoded).filter(|&count| count > 0)?;
        Some(format!(
            "{count} formulas could not be decoded, and stand as UNDECODED with a fingerprint"
        ))
    }
}
