//! Turns faults into findings, without those that are known, accepted or turned off.

use crate::audit::Audit;
use crate::context::Contexts;
use crate::groups::grouped;
use crate::{Choices, Fault, Finding};

#[derive(Default)]
pub(crate) struct Listed {
    pub findings: Vec<(Finding, Fault)>,
    pub known: usize,
    pub accepted: usize,
}

impl Listed {
    pub fn new(
        audit: &Audit<'_>,
        faults: Vec<Fault>,
        is_new: impl Fn(&Fault) -> bool,
        choices: &Choices,
    ) -> Self {
        let (mut listed, mut contexts) = (Self::default(), Contexts::new(audit));
        for group in grouped(faults, is_new) {
            let fault = group.fault;
            let Some(severity) = choices.severity(fault.rule, fault.is_minor) else {
                continue;
            };
            let finding = Finding {
                rule: fault.rule,
                severity,
                sheet: fault.cells.map(|it| audit.sheet(it.0).name.clone()),
                range: fault.cells.map(|it| it.1),
                message: fault.message.clone(),
                context: contexts.of(&fault),
            };
            match (group.is_new, choices.accepts(&finding)) {
                (false, _) => listed.known += 1,
                (true, true) => listed.accepted += 1,
                (true, false) => listed.findings.push((finding, fault)),
            }
        }
        listed
    }
}
