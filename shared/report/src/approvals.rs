//! Where workbooks and their versions stand, in words.

use std::io::{self, Write};

use jiff::Timestamp;
use xldiff_history::approval::{Approval, Verdict};
use xldiff_history::record::{RecordedVersion, State};
use xldiff_history::status::{RiskLevel, Status, WorkbookStatus};

use crate::text::{FAINT, PLACE, RISK, paint};
use crate::{counted, printable};

/// So many digits of a hash name a version.
const HASH_DIGITS: usize = 10;

pub(crate) fn time(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

pub(crate) fn short(sha256: &str) -> &str {
    sha256.get(..HASH_DIGITS).unwrap_or(sha256)
}

pub(crate) fn state(state: State) -> &'static str {
    match state {
        State::Waiting => "waiting",
        State::Approved => "approved",
        State::Rejected => "rejected",
        State::Routine => "routine",
        State::Superseded => "superseded",
    }
}

pub(crate) fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Approved => "approved",
        Verdict::Rejected => "rejected",
        Verdict::Comment => "commented on",
    }
}

pub(crate) fn person(approval: &Approval) -> String {
    let doubt = if approval.name_checked {
        ""
    } else {
        " (nobody checked the name)"
    };
    format!("{}{doubt}", approval.by)
}

/// `3f9a1c07d2  Budget v3.xlsx, saved 2026-03-04 16:40 UTC by Sales (as claimed)`
fn version_line(version: &RecordedVersion) -> String {
    let saver = version
        .saved_by
        .iter()
        .map(|it| format!(" by {it} (as claimed)"));
    let sender = version
        .submitted_by
        .iter()
        .map(|it| format!(", submitted by {it}"));
    let people = String::from_iter(saver.chain(sender));
    format!(
        "{}  {}, saved {}{people}",
        short(&version.sha256),
        version.subject,
        time(version.saved_at)
    )
}

fn write_approvals(version: &RecordedVersion, out: &mut dyn Write) -> io::Result<()> {
    for approval in &version.approvals {
        let comment = String::from_iter(approval.comment.iter().map(|it| format!(": {it}")));
        let line = format!(
            "{} by {} at {}{comment}",
            verdict(approval.verdict),
            person(approval),
            time(approval.at)
        );
        writeln!(out, "    {}", printable(&line))?;
        for note in &approval.notes {
            writeln!(
                out,
                "      {}: {}",
                printable(&note.place),
                printable(&note.comment)
            )?;
        }
    }
    Ok(())
}

fn what_waits(status: &WorkbookStatus) -> String {
    let approvals = counted(status.approvals_missing, "approval");
    match (status.state, &status.waits_for[..]) {
        (State::Waiting, []) => format!("waits for {approvals}"),
        (State::Waiting, names) if names.len() < status.approvals_missing => {
            format!(
                "waits for {approvals}, but only {} may give one",
                names.join(" and ")
            )
        }
        (State::Waiting, names) if names.len() == status.approvals_missing => {
            format!("waits for {}", names.join(" and "))
        }
        (State::Waiting, names) => format!("waits for {approvals} from {}", names.join(" or ")),
        (State::Routine, _) => "routine, so it needs no approval".to_owned(),
        (other, _) => state(other).to_owned(),
    }
}

/// Says where one version of a workbook stands.
pub fn write_standing(
    status: &WorkbookStatus,
    version: &RecordedVersion,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(
        out,
        "{}  {}",
        printable(&status.workbook),
        printable(&version_line(version))
    )?;
    write_approvals(version, out)?;
    match version.snapshot_path == status.newest.snapshot_path {
        true => writeln!(out, "State: {}.", printable(&what_waits(status))),
        false => writeln!(
            out,
            "State: {}. It is not the newest version, which is {} ({}).",
            state(version.state),
            short(&status.newest.sha256),
            printable(&what_waits(status))
        ),
    }
}

pub fn write_status(status: &Status, color: bool, out: &mut dyn Write) -> io::Result<()> {
    for workbook in &status.workbooks {
        let level = match workbook.risk.level {
            RiskLevel::High => paint(color, RISK, "high risk").to_string(),
            RiskLevel::Unknown => "unknown risk".to_owned(),
            RiskLevel::Medium => "medium risk".to_owned(),
            RiskLevel::Low => "low risk".to_owned(),
        };
        let owner = String::from_iter(workbook.owner.iter().map(|it| format!("; owner {it}")));
        let name = paint(color, PLACE, &workbook.workbook);
        writeln!(
            out,
            "{name}  {}; {level}{}",
            printable(&what_waits(workbook)),
            printable(&owner)
        )?;
        writeln!(
            out,
            "  {}",
            paint(color, FAINT, &version_line(&workbook.newest))
        )?;
        write_approvals(&workbook.newest, out)?;
        if let Some(edits) = workbook.edits.filter(|_| workbook.state != State::Approved) {
            let since = workbook
                .approved
                .as_ref()
                .map_or("the first version".to_owned(), |it| {
                    format!("the approved {}", short(&it.sha256))
                });
            writeln!(out, "    {} since {since}", counted(edits, "edit"))?;
        }
        workbook
            .risk
            .reasons
            .iter()
            .try_for_each(|it| writeln!(out, "    ! {}", printable(it)))?;
        for version in workbook.versions.iter().skip(1) {
            writeln!(
                out,
                "  {}: {}",
                paint(color, FAINT, &version_line(version)),
                state(version.state)
            )?;
            write_approvals(version, out)?;
        }
        writeln!(out)?;
    }
    if status.workbooks.is_empty() {
        return writeln!(
            out,
            "The Snapshot Repo has no workbook yet. xldiff track adds those of a folder."
        );
    }
    let count = |wanted| {
        status
            .workbooks
            .iter()
            .filter(|it| it.state == wanted)
            .count()
    };
    let own = status.workbooks.iter().filter(|it| it.waits_for_me).count();
    writeln!(
        out,
        "{}: {} waiting ({own} for you), {} rejected.",
        counted(status.workbooks.len(), "workbook"),
        count(State::Waiting),
        count(State::Rejected)
    )
}
