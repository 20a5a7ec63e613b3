//! One rule of the registry, and its file. People write its first keys, and the commands the others.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use xldiff_contract::{Contract, read_yaml};

use crate::error::{Refusal, Result};
use crate::records::{Publication, Review, Verification};

/// In hexadecimal digits.
const VERSION_LENGTH: usize = 16;
/// In characters, so that any file system takes the name.
const LONGEST_ID: usize = 60;

#[derive(Clone, Debug)]
pub struct Rule {
    /// Its file's name, without `.yaml`.
    pub id: String,
    pub(crate) written: Written,
    contract: Contract,
    /// The file's, with its comments.
    text: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Written {
    pub title: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meaning: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<String>,
    pub contract: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verification: Option<Verification>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reviews: Vec<Review>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub publication: Option<Publication>,
}

pub(crate) fn to_yaml(value: &impl Serialize) -> String {
    serde_norway::to_string(value).expect("text, numbers, lists and maps are all YAML")
}

/// `Orders Unit price` is `orders-unit-price`.
pub(crate) fn slug(name: &str) -> String {
    let name = name.to_lowercase();
    let words = name
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    // A number may have to follow, to tell it from another.
    let slug = String::from_iter(Vec::from_iter(words).join("-").chars().take(LONGEST_ID - 5));
    match slug.trim_end_matches('-') {
        "" => "rule".to_owned(),
        slug => slug.to_owned(),
    }
}

/// Comments, quotes and the order of keys play no part in it.
fn version(mut value: Value) -> String {
    value.sort_all_objects();
    xldiff_snapshot::sha256(value.to_string().as_bytes())[..VERSION_LENGTH].to_owned()
}

impl Rule {
    pub fn parse(id: &str, text: &str) -> Result<Self> {
        if text.contains('\u{fffd}') {
            return Err(Refusal::of("it is not UTF-8; save it as that"));
        }
        let written: Written = read_yaml(text).map_err(Refusal)?;
        let contract =
            Contract::parse(to_yaml(&written.contract).as_bytes()).map_err(Refusal::of)?;
        if !contract.asks_anything() {
            return Err(Refusal::of(
                "its contract names no column, so it would test nothing",
            ));
        }
        Ok(Self {
            id: id.to_owned(),
            written,
            contract,
            text: text.to_owned(),
        })
    }

    pub(crate) fn new(id: &str, written: &Written) -> Result<Self> {
        let is_allowed = |c: char| c.is_alphanumeric() || "-_".contains(c);
        if !id.starts_with(char::is_alphanumeric)
            || !id.chars().all(is_allowed)
            || id.chars().count() > LONGEST_ID
        {
            return Err(Refusal(format!(
                "an id is up to {LONGEST_ID} letters, digits and hyphens"
            )));
        }
        Self::parse(id, &to_yaml(written))
    }

    /// One contract with all of these rules.
    pub fn joined(rules: &[&Self]) -> String {
        let mut all = serde_json::Map::new();
        for key in ["tables", "balances", "roll_forwards"] {
            let lists = rules
                .iter()
                .filter_map(|rule| rule.written.contract[key].as_array());
            let items = Vec::from_iter(lists.flatten().cloned());
            all.extend((!items.is_empty()).then(|| (key.to_owned(), items.into())));
        }
        let line = |rule: &&Self| {
            format!(
                "#   {}, version {}\n",
                rule.id.escape_debug(),
                rule.version()
            )
        };
        format!(
            "# Made of these published rules:\n{}{}",
            String::from_iter(rules.iter().map(line)),
            to_yaml(&all)
        )
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn title(&self) -> &str {
        &self.written.title
    }

    pub fn owner(&self) -> Option<&str> {
        self.written
            .owner
            .as_deref()
            .map(str::trim)
            .filter(|it| !it.is_empty())
    }

    pub fn contract(&self) -> &Contract {
        &self.contract
    }

    /// Of all that a reviewer agrees to.
    pub fn version(&self) -> String {
        version(json!([
            self.written.title,
            self.written.meaning,
            self.written.contract
        ]))
    }

    /// Of all that the machine tests.
    pub(crate) fn contract_version(&self) -> String {
        version(self.written.contract.clone())
    }

    /// Takes another's words and contract. Its own records stay, as those of an earlier version.
    pub fn redefine(&mut self, other: Self) -> Result<()> {
        let written = Written {
            owner: other.written.owner.clone().or(self.written.owner.clone()),
            verification: self.written.verification.clone(),
            reviews: self.written.reviews.clone(),
            publication: self.written.publication.clone(),
            ..other.written
        };
        *self = Self::parse(&self.id, &to_yaml(&written))?;
        Ok(())
    }

    /// Rewrites one key of the file, and leaves the other lines as they are.
    pub(crate) fn set(&mut self, key: &str, value: impl Serialize) -> Result<()> {
        let mut wanted = json!(self.written);
        wanted[key] = json!(value);
        let section = to_yaml(&json!({key: value}));
        let spliced = Self::parse(&self.id, &with_section(&self.text, key, &section)).ok();
        // A file in YAML's style with braces has no lines of a key's own.
        *self = match spliced.filter(|rule| json!(rule.written) == wanted) {
            Some(rule) => rule,
            None => Self::parse(&self.id, &to_yaml(&wanted))?,
        };
        Ok(())
    }
}

fn with_section(text: &str, key: &str, section: &str) -> String {
    let lines = Vec::from_iter(text.lines());
    let is_key = |line: &&str| {
        line.strip_prefix(key)
            .is_some_and(|rest| rest.trim_start().starts_with(':'))
    };
    let start = lines.iter().position(is_key).unwrap_or(lines.len());
    let own = lines
        .iter()
        .skip(start + 1)
        .take_while(|line| line.starts_with([' ', '-']));
    let end = lines.len().min(start + 1 + own.count());
    let all = [
        &lines[..start],
        &Vec::from_iter(section.lines()),
        &lines[end..],
    ]
    .concat();
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    all.join(line_end) + line_end
}
