//! Where each workbook stands: what waits for whom, and how much could be wrong with it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::approval::{Actor, Verdict};
use crate::list::Assessment;
use crate::record::{RecordedVersion, State, WorkbookRecord, ancestors};

const MEDIUM_POINTS: u32 = 4;
const HIGH_POINTS: u32 = 8;
const LONG_WAIT_DAYS: i64 = 14;

#[derive(Debug, Serialize, Deserialize)]
pub struct Status {
    pub schema_version: u32,
    pub commit: Option<String>,
    pub may_configure: bool,
    /// The riskiest is first.
    pub workbooks: Vec<WorkbookStatus>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct WorkbookStatus {
    pub workbook: String,
    pub owner: Option<String>,
    pub state: State,
    pub approvals_missing: usize,
    /// If it is empty, anyone may approve.
    pub waits_for: Vec<String>,
    pub waits_for_me: bool,
    pub risk: Risk,
    /// These two are of the newest version, against its `compare_with`.
    pub edits: Option<usize>,
    pub flags: BTreeMap<String, usize>,
    /// These are the stored settings, as JSON.
    pub settings: Option<String>,
    pub newest: RecordedVersion,
    pub approved: Option<RecordedVersion>,
    /// The newest is first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub versions: Vec<RecordedVersion>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Risk {
    pub level: RiskLevel,
    pub points: u32,
    /// Each ends with its points.
    pub reasons: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RiskLevel {
    High,
    /// The newest version has not been assessed.
    Unknown,
    Medium,
    Low,
}

impl WorkbookStatus {
    /// `versions` are those of the record, and not empty.
    pub fn new(
        record: &WorkbookRecord,
        versions: Vec<RecordedVersion>,
        actor: &Actor,
    ) -> Result<Self, String> {
        let (rule, risk) = (record.rule()?, risk(&versions));
        let newest = versions[versions.len() - 1].clone();
        let waits = newest.state == State::Waiting;
        let approvers = newest.people_who(Verdict::Approved);
        let is_out = |actor: &Actor| {
            record
                .objection(&versions, &newest, actor, Verdict::Approved)
                .is_some()
                || approvers.iter().any(|it| actor.is(it))
        };
        let can_still_approve = |name: &String| {
            waits
                && !is_out(&Actor {
                    name: Some(name.clone()),
                    may_approve: true,
                    ..Actor::default()
                })
        };
        let assessment = newest.assessment.as_ref();
        Ok(Self {
            workbook: record.folder.clone(),
            owner: record.owner().map(String::from),
            state: newest.state,
            approvals_missing: if waits {
                rule.needed().saturating_sub(approvers.len()).max(1)
            } else {
                0
            },
            waits_for: rule
                .from
                .iter()
                .filter(|it| can_still_approve(it))
                .cloned()
                .collect(),
            waits_for_me: waits && !is_out(actor),
            risk,
            edits: assessment
                .filter(|it| it.compared_with.is_some())
                .map(|it| it.edits),
            flags: assessment.map(|it| it.flags.clone()).unwrap_or_default(),
            settings: record.settings.as_ref().map(|it| it.settings.to_string()),
            approved: versions
                .iter()
                .rfind(|it| it.state == State::Approved)
                .cloned(),
            newest,
            versions: versions.into_iter().rev().collect(),
        })
    }
}

fn risk(versions: &[RecordedVersion]) -> Risk {
    let newest = &versions[versions.len() - 1];
    let mut reasons = of_history(versions, newest);
    if let Some(assessment) = &newest.assessment {
        reasons.extend(of_content(assessment));
        if !newest.state.is_cleared() {
            reasons.extend(of_edits(assessment));
        }
    }
    reasons.retain(|reason| reason.0 > 0);
    reasons.sort_by_key(|reason| std::cmp::Reverse(reason.0));
    let points = reasons.iter().map(|it| it.0).sum();
    let mut reasons = Vec::from_iter(
        reasons
            .into_iter()
            .map(|(points, why)| format!("{why} (+{points})")),
    );
    if newest.assessment.is_none() {
        reasons.push("its newest version has not been assessed".to_owned());
    }
    let level = match points {
        HIGH_POINTS.. => RiskLevel::High,
        _ if newest.assessment.is_none() => RiskLevel::Unknown,
        MEDIUM_POINTS.. => RiskLevel::Medium,
        _ => RiskLevel::Low,
    };
    Risk {
        level,
        points,
        reasons,
    }
}

/// Gives a reason that counts only if `count` is not zero.
fn counted(points: u32, count: usize, what: &str) -> (u32, String) {
    (
        if count == 0 { 0 } else { points },
        format!("{what}: {count}"),
    )
}

fn of_history(versions: &[RecordedVersion], newest: &RecordedVersion) -> Vec<(u32, String)> {
    let days = Timestamp::now()
        .duration_since(newest.recorded_at)
        .as_hours()
        / 24;
    let own = ancestors(versions, versions.len() - 1);
    let since_approval = versions
        .iter()
        .rposition(|it| it.state == State::Approved)
        .unwrap_or(0);
    let approved = &versions[since_approval];
    let approvals = approved
        .approvals
        .iter()
        .filter(|it| it.verdict == Verdict::Approved);
    let approved_at = approvals
        .map(|it| it.at)
        .fold(approved.recorded_at, Ord::max);
    // A copy may come to light after a later one was approved.
    let is_left_out = |index: &usize| {
        let version = &versions[*index];
        !own.contains(index)
            && version.state != State::Rejected
            && (*index >= since_approval || version.recorded_at > approved_at)
    };
    let is_rejected =
        |index: &&usize| **index >= since_approval && versions[**index].state == State::Rejected;
    let when =
        |holds: bool, points: u32, why: &str| (if holds { points } else { 0 }, why.to_owned());
    vec![
        when(
            newest.state == State::Rejected,
            5,
            "its newest version was rejected",
        ),
        when(
            newest.state == State::Waiting && own.iter().any(|it| is_rejected(&it)),
            3,
            "it was made from a rejected version",
        ),
        when(
            versions.iter().all(|it| it.state != State::Approved),
            2,
            "no version has been approved",
        ),
        when(
            newest.state == State::Waiting && days >= LONG_WAIT_DAYS,
            2,
            &format!("it has waited for {days} days"),
        ),
        counted(
            3,
            (0..versions.len()).filter(is_left_out).count(),
            "copies that the newest was not made from",
        ),
    ]
}

fn of_content(assessment: &Assessment) -> Vec<(u32, String)> {
    vec![
        counted(4, assessment.errors, "errors that check finds"),
        counted(1, assessment.warnings, "warnings that check gives"),
        (u32::from(assessment.has_macros), "it has macros".to_owned()),
    ]
}

fn of_edits(assessment: &Assessment) -> Vec<(u32, String)> {
    let flags = assessment
        .flags
        .iter()
        .map(|(flag, &count)| counted(3, count, &format!("unapproved edits flagged {flag}")));
    let others = [
        counted(
            5,
            assessment.breaches,
            "results outside the settings' limits",
        ),
        counted(2, assessment.formula_edits, "unapproved edits to formulas"),
    ];
    flags.chain(others).collect()
}
