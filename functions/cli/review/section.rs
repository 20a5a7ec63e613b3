//! The review of one workbook.

use crate::remote::Remote;
use crate::settings::{Finder, WorkbookSettings};
use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::Path;
use xldiff_contract::Contract;
use xldiff_diff::{Category, Flag, Options};
use xldiff_history::git::{Blob, ChangedFile, Repo};
use xldiff_ops::commands::compare::{Compare, NEW, OLD, compare_or_empty};
use xldiff_ops::{Command, Content, FieldValues, Reader, Source};
use xldiff_settings::Settings;

pub(super) fn trigger(text: &str) -> Result<String, String> {
    let names = Flag::ALL
        .iter()
        .map(|flag| flag.name())
        .chain(Category::ALL.iter().map(|category| category.name()));
    let (names, word): (Vec<&str>, _) =
        (names.chain(["any"]).collect(), text.trim().to_lowercase());
    if word.is_empty() || names.contains(&&*word) {
        Ok(word)
    } else {
        Err(format!("it is none of {}", names.join(", ")))
    }
}

pub(super) struct Reviewer {
    pub repo: Repo,
    pub reader: Reader,
    pub options: Options,
    pub redact: bool,
    pub remote: Remote,
    /// The same options, for a service.
    pub values: FieldValues,
    /// It looks in the commit whose settings count. `None` if none are to be read.
    pub base: Option<Finder>,
}

/// The Markdown, the summary, and how many results break the settings.
type Compared = (String, Value, usize);

/// The review of one workbook.
pub(super) struct Section {
    pub markdown: String,
    /// The diff's summary, as its JSON has it.
    pub summary: Value,
    /// What its settings fail a review on.
    pub fail_on: Vec<String>,
    pub breaks_settings: bool,
}

impl Section {
    pub fn matches(&self, trigger: &str) -> bool {
        let counts = |list: &str| self.summary[list].get(trigger).is_some();
        match trigger {
            "any" => self.summary["edits"] != 0,
            _ => counts("edits_by_flag") || counts("edits_by_category"),
        }
    }
}

impl Reviewer {
    pub fn section(&self, file: &ChangedFile, most_bytes: usize) -> Result<Section> {
        let (old, new) = (self.source(&file.old)?, self.source(&file.new)?);
        let (settings, contract) = match self.settings(old.as_ref(), new.as_ref())? {
            Some(own) => (Some(own.settings), own.contract),
            None => (None, None),
        };
        let fail_on = settings.iter().flat_map(|it| &it.fail_on).map(|word| {
            trigger(word).map_err(|why| anyhow!("the setting fail_on has {word:?}, but {why}"))
        });
        let fail_on = fail_on.collect::<Result<_>>()?;
        let new_faults = match contract.zip(new.as_ref()) {
            Some((contract, new)) => self.contract_faults(&contract, old.as_ref(), new)?,
            None => 0,
        };
        let note = match new_faults {
            0 => String::new(),
            count => format!(
                "**Findings against its contract that are new: {count}.** `xldiff check` lists them.\n\n"
            ),
        };
        let most_bytes = most_bytes.saturating_sub(note.len());
        let (markdown, summary, breaches) = match (old, new) {
            (Some(old), Some(new)) if self.remote.is_named() => {
                self.compared_by_service([old, new], settings, most_bytes)?
            }
            (old, new) => self.compared_here([old, new], settings, most_bytes)?,
        };
        Ok(Section {
            markdown: note + &markdown,
            summary,
            fail_on,
            breaks_settings: breaches + new_faults > 0,
        })
    }

    /// Those of the range's base commit, so that a change cannot approve itself. A renamed workbook
    /// keeps those of its old path.
    fn settings(
        &self,
        old: Option<&Source>,
        new: Option<&Source>,
    ) -> Result<Option<WorkbookSettings>> {
        let Some(base) = &self.base else {
            return Ok(None);
        };
        for source in old.into_iter().chain(new) {
            let Some((found, mut own)) = base.for_workbook(Path::new(&source.name))? else {
                continue;
            };
            if let Some(new) = new {
                found.follow_addresses(&mut own, old, new, &self.reader)?;
            }
            return Ok(Some(own));
        }
        Ok(None)
    }

    fn contract_faults(&self, contract: &str, old: Option<&Source>, new: &Source) -> Result<usize> {
        let (contract, old) = (
            Contract::parse(contract.as_bytes())?,
            old.map(|it| self.reader.open(it)).transpose()?,
        );
        let check = xldiff_check::check(&self.reader.open(new)?, Some(&contract), old.as_ref());
        Ok(check
            .findings
            .iter()
            .filter(|it| it.rule.is_of_contract())
            .count())
    }

    fn compared_here(
        &self,
        sides: [Option<Source>; 2],
        settings: Option<Settings>,
        most_bytes: usize,
    ) -> Result<Compared> {
        let [old, new] = sides.map(|side| side.map(|it| self.reader.open(&it)).transpose());
        let diff = compare_or_empty(old?, new?, &self.options, &settings.unwrap_or_default())?;
        let diff = if self.redact { diff.redacted() } else { diff };
        let mut markdown = Vec::new();
        xldiff_report::write_markdown(
            &diff,
            xldiff_report::Length::Summarised,
            most_bytes,
            &mut markdown,
        )?;
        Ok((
            String::from_utf8(markdown)?,
            json!(diff.summary),
            diff.results.breaches.count,
        ))
    }

    fn compared_by_service(
        &self,
        [old, new]: [Source; 2],
        settings: Option<Settings>,
        most_bytes: usize,
    ) -> Result<Compared> {
        let sources = BTreeMap::from([(OLD.name, old), (NEW.name, new)]);
        let mut values = self.values.clone();
        values.extend(settings.map(|it| ("settings".to_owned(), vec![json!(it).to_string()])));
        let reply = self
            .remote
            .run(&Command::of::<Compare>(), values, &sources, &self.reader)?;
        let markdown = String::from_utf8(reply.download("markdown_url")?)?;
        let breaches = reply.result["breaches"].as_u64().unwrap_or(0) as usize;
        Ok((
            cut(markdown, most_bytes),
            reply.result["summary"].clone(),
            breaches,
        ))
    }

    fn source(&self, side: &Option<Blob>) -> Result<Option<Source>> {
        let Some(blob) = side else {
            return Ok(None);
        };
        let content = Content::Bytes(self.repo.read(blob)?);
        Ok(Some(Source::new(&blob.path, content)))
    }
}

/// Ends a service's Markdown before the first edit that does not fit.
fn cut(text: String, most_bytes: usize) -> String {
    const NOTE: &str = "\n\nMore edits are not shown here; `xldiff compare` lists them all.\n";
    if text.len() <= most_bytes {
        return text;
    }
    let fitting = &text[..text.floor_char_boundary(most_bytes.saturating_sub(NOTE.len()))];
    format!(
        "{}{NOTE}",
        &fitting[..fitting.rfind("\n- ").or(fitting.find('\n')).unwrap_or(0)]
    )
}
