//! Placeholders for names and texts, such as `SheetX1` and `TextX12`, and the map back.

use std::collections::BTreeMap;

use foldhash::HashMap;

/// The starts of placeholders. None can be read as a cell's address, and none needs quotes or escapes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Sheet,
    Table,
    Name,
    Function,
    Link,
    Text,
}

impl Role {
    const ALL: [Role; 6] = [
        Role::Sheet,
        Role::Table,
        Role::Name,
        Role::Function,
        Role::Link,
        Role::Text,
    ];

    pub fn prefix(self) -> &'static str {
        match self {
            Role::Sheet => "SheetX",
            Role::Table => "TableX",
            Role::Name => "NameX",
            Role::Function => "FunctionX",
            Role::Link => "LinkX",
            Role::Text => "TextX",
        }
    }
}

/// Whether a word has the shape of a placeholder, in any letter case.
pub(crate) fn is_placeholder(word: &str) -> bool {
    let start = word.trim_end_matches(|c: char| c.is_ascii_digit());
    start.len() < word.len()
        && Role::ALL
            .iter()
            .any(|role| role.prefix().eq_ignore_ascii_case(start))
}

/// Texts that Excel takes for equal get one stand-in, so that lookups find what they found, and
/// `INDIRECT(A1&"!B2")` still finds its sheet.
#[derive(Default)]
pub(crate) struct Words {
    /// By the original in lower case.
    stand_ins: HashMap<String, String>,
    counts: HashMap<Role, usize>,
    /// From each placeholder to its original, as that was first spelled.
    pub originals: BTreeMap<String, String>,
    /// The labels and names that stand for themselves.
    pub kept: Vec<String>,
}

impl Words {
    pub fn keep(&mut self, text: &str) {
        if !is_placeholder(text)
            && self
                .stand_ins
                .insert(text.to_lowercase(), text.to_owned())
                .is_none()
        {
            self.kept.push(text.to_owned());
        }
    }

    /// A text that is new gets a placeholder of this role.
    pub fn stand_in(&mut self, text: &str, role: Role) -> &str {
        self.stand_ins
            .entry(text.to_lowercase())
            .or_insert_with(|| {
                let count = self.counts.entry(role).or_default();
                *count += 1;
                let placeholder = format!("{}{count}", role.prefix());
                self.originals.insert(placeholder.clone(), text.to_owned());
                placeholder
            })
    }

    /// For a cell or a string in a formula. A few spaces or signs say nothing, and formulas test for them.
    pub fn text(&mut self, text: &str) -> String {
        const LONGEST_KEPT: usize = 3;
        let is_sign = |byte: u8| byte == b' ' || byte.is_ascii_punctuation();
        match text.len() <= LONGEST_KEPT && text.bytes().all(is_sign) {
            true => text.to_owned(),
            false => self.stand_in(text, Role::Text).to_owned(),
        }
    }
}
