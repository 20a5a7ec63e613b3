//! What a workbook needs of the registry: the published rules that fit it, drafts for the rest, and
//! the questions that only people can answer.

use std::collections::HashMap;

use serde_json::{Value, json};
use xldiff_contract::{Draft, Trial, draft_rules};
use xldiff_graph::Graph;

use crate::leaks;
use crate::rule::{Rule, Written, slug};

#[derive(Default)]
pub struct Scaffold<'a> {
    pub reused: Vec<&'a Rule>,
    /// Rules for this workbook that were published and cannot be used, each with the reason.
    pub blocked: Vec<(&'a Rule, String)>,
    /// Those that the registry does not have yet.
    pub drafted: Vec<Rule>,
    pub questions: Vec<String>,
    /// The ids of the drafts that may hold data.
    withheld: Vec<String>,
}

pub fn scaffold<'a>(graph: &Graph<'_>, registry: &'a [Rule]) -> Scaffold<'a> {
    let mut scaffold = Scaffold::default();
    for rule in registry {
        match (rule.contract().trial(graph), rule.obstacle()) {
            (Trial::Elsewhere, _) => continue,
            (Trial::Misfit(why), _) if rule.was_published() => scaffold.blocked.push((rule, why)),
            (_, Some(why)) if rule.was_published() => scaffold.blocked.push((rule, why.to_owned())),
            (_, None) => scaffold.reused.push(rule),
            _ => {}
        }
        scaffold.ask(rule);
    }
    let drafts = draft_rules(graph);
    let mut uses = HashMap::new();
    for draft in drafts.rules {
        let count = uses
            .entry(slug(&draft.name))
            .and_modify(|count| *count += 1)
            .or_insert(1);
        let id = match *count {
            1 => slug(&draft.name),
            count => format!("{}-{count}", slug(&draft.name)),
        };
        scaffold.add(&id, draft, registry);
    }
    scaffold.questions.extend(drafts.questions);
    if !scaffold.withheld.is_empty() {
        scaffold.questions.push(format!(
            "Can the amounts or identifiers in these formulas and headers go into cells of their own? \
             Until then there is no draft of {}.",
            scaffold.withheld.join(", ")
        ));
    }
    scaffold
}

impl Scaffold<'_> {
    fn ask(&mut self, rule: &Rule) {
        self.questions.extend(
            rule.open_questions()
                .iter()
                .map(|it| format!("{}: {it}", rule.id)),
        );
    }

    fn add(&mut self, id: &str, draft: Draft, registry: &[Rule]) {
        let covers = |rule: &Rule| {
            rule.written.contract == draft.contract
                || draft.formula.as_deref().is_some_and(|formula| {
                    has_formula(&rule.written.contract, &draft.contract, formula)
                })
        };
        if registry.iter().any(covers) {
            return;
        }
        if !leaks::in_value(&json!([draft.title, draft.contract]), "").is_empty() {
            let name = leaks::in_text(id).map_or(id, |_| "a name with a number");
            return self.withheld.push(name.to_owned());
        }
        if registry.iter().any(|rule| rule.id.to_lowercase() == id) {
            let question = |formula| {
                format!(
                    "{id}: The workbook now calculates {formula}. Is the rule or the workbook right?"
                )
            };
            return self.questions.extend(draft.formula.map(question));
        }
        let written = Written {
            title: draft.title,
            questions: draft.questions,
            contract: draft.contract,
            ..Written::default()
        };
        match Rule::new(id, &written) {
            Ok(rule) => {
                self.ask(&rule);
                self.drafted.push(rule);
            }
            Err(why) => self.questions.push(format!("{id} was not written: {why}")),
        }
    }
}

/// Whether a contract has this row rule for the draft's table, with whatever name or tolerance.
fn has_formula(contract: &Value, draft: &Value, formula: &str) -> bool {
    let plain = |text: &str| xldiff_snapshot::folded(text).replace(' ', "");
    let is_it = |rule: &Value| {
        rule.as_str()
            .or(rule["rule"].as_str())
            .is_some_and(|it| plain(it) == plain(formula))
    };
    let mut tables = contract["tables"].as_array().into_iter().flatten();
    tables.any(|table| {
        ["sheet", "table"]
            .iter()
            .all(|key| table[key] == draft["tables"][0][key])
            && table["row_rules"]
                .as_array()
                .is_some_and(|rules| rules.iter().any(is_it))
    })
}
