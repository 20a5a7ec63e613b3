//! `check`

use serde::{Deserialize, Serialize};
use xldiff_annotate::Withheld;
use xldiff_check::{Rule, TeamRules};
use xldiff_contract::Contract;
use xldiff_diff::outline;
use xldiff_report::Worklist;
use xldiff_settings::Secrets;
use xldiff_snapshot::Snapshot;

use super::compare::annotated;
use crate::{
    API_ONLY, Answer, Command, Context, ErrorKind, Format, Given, Input, Inputs, Result,
    SettingsUse, TextFile, hiding,
};

pub const BASELINE: Input = Input::new(
    "baseline",
    "_baseline",
    "An earlier version: report only the findings that it does not have",
)
.optional();

/// Find errors and slips in a workbook, and test it against a contract
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Check {
    /// A YAML file that says what the workbook's tables must be like
    #[arg(long, value_name = "FILE")]
    pub contract: Option<TextFile>,
    /// Show each finding's place and rule, but no values or labels
    #[arg(long)]
    #[serde(default)]
    pub redact: bool,
    /// The workbook's path in its repo, which SARIF gives as the place of the findings [default: its file name]
    #[arg(long, help_heading = API_ONLY)]
    #[serde(default)]
    pub workbook_path: Option<String>,
    /// Also write the report as a workbook, at xlsx_url
    #[arg(long, help_heading = API_ONLY)]
    #[serde(default)]
    pub xlsx: bool,
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct Checked {
    pub check: xldiff_check::Check,
    /// SARIF gives this as the place of the findings.
    #[serde(skip)]
    path: String,
    /// This is empty unless it was asked for.
    #[serde(skip)]
    xlsx: Vec<u8>,
    /// The map draws this.
    #[serde(skip)]
    shown: Snapshot,
}

#[derive(Serialize, Deserialize)]
pub struct Headline {
    pub passed: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub redacted: bool,
    /// So many of the settings' check cells do not pass. It is there only if there are settings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub breaches: Option<usize>,
}

impl Command for Check {
    const NAME: &str = "check";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::FILE, BASELINE]);
    const SETTINGS: SettingsUse = SettingsUse::All;

    type Report = Checked;
    type Headline = Headline;

    fn formats() -> Vec<Format<Checked>> {
        vec![
            Format::text("check.txt", |it: &Checked, style, out| {
                xldiff_report::write_check(&it.check, style.color, out)
            }),
            Format::json("check.json"),
            Format::new(
                "sarif",
                "sarif_url",
                "check.sarif",
                |it: &Checked, _, out| xldiff_report::write_sarif(&it.check, &it.path, out),
            ),
            Format::html(|it: &Checked, _, out| {
                xldiff_report::write_map(&it.check, &it.shown, out)
            }),
            Format::xlsx(|it: &Checked, _, out| out.write_all(&it.xlsx)),
        ]
    }

    fn prepare(&mut self, given: &Given<'_>, contract: Option<String>) {
        let on_disk = given.source(Input::FILE).filter(|it| it.home.is_some());
        self.workbook_path = self
            .workbook_path
            .take()
            .or(on_disk.map(|it| it.name.clone()));
        self.contract = self.contract.take().or(contract.map(TextFile));
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let contract = self.parsed_contract()?;
        let snapshot = context.whole_snapshot(Input::FILE)?;
        let baseline = context.whole_snapshot_if_any(BASELINE)?;
        let mut options = xldiff_check::Options {
            contract: contract.as_ref().map(|it| it as &dyn TeamRules),
            baseline: baseline.as_ref(),
            ..Default::default()
        };
        if let Some(settings) = context.settings() {
            options.choices = settings.findings.clone();
            options.outputs = settings.output_cells(&snapshot);
        }
        let mut check = xldiff_check::check(&snapshot, &options);
        if let Some(settings) = context.settings() {
            settings.add_failed_checks(&snapshot, &mut check)?;
        }
        let secrets = context.secrets(&snapshot)?;
        secrets
            .iter()
            .for_each(|secrets| hiding::in_check(&mut check, secrets));
        let has_secrets = secrets.is_some() || !check.sensitive.is_empty();
        let path = self
            .workbook_path
            .unwrap_or_else(|| snapshot.provenance.workbook_filename.clone());
        let mut shown = secrets.map_or(snapshot, |it| it.shown);
        if !check.sensitive.is_empty() {
            let of_contract = Secrets::of_ranges(&shown, check.sensitive.clone());
            hiding::beside_contract(&mut check, &of_contract);
            shown = of_contract.shown;
        }
        let check = if self.redact { check.redacted() } else { check };
        let failed = check
            .findings
            .iter()
            .filter(|it| it.rule == Rule::FailedCheck);
        let headline = Headline {
            passed: check.passed,
            redacted: self.redact,
            breaches: context.settings().map(|_| failed.count()),
        };
        let (mut warnings, mut xlsx) = (check.warnings.clone(), Vec::new());
        if self.xlsx {
            let withheld = Withheld::new(self.redact, has_secrets);
            xlsx = annotated(
                &shown,
                &Worklist::of_check(&check, &shown),
                withheld,
                &mut warnings,
            )?;
        }
        Ok(Answer::new(
            warnings,
            headline,
            Checked {
                check,
                path,
                xlsx,
                shown: if self.redact { outline(&shown) } else { shown },
            },
        ))
    }

    fn exit_status(headline: &Headline) -> u8 {
        u8::from(!headline.passed)
    }
}

impl Check {
    pub(crate) fn parsed_contract(&self) -> Result<Option<Contract>> {
        let parsed = self
            .contract
            .as_ref()
            .map(|TextFile(yaml)| Contract::parse(yaml.as_bytes()));
        parsed
            .transpose()
            .map_err(|why| ErrorKind::OptionFile("contract").because(why))
    }
}
