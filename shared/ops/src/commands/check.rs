//! `check`

use serde::{Deserialize, Serialize};
use serde_json::Value;
use xldiff_annotate::Withheld;
use xldiff_check::Rule;
use xldiff_contract::Contract;
use xldiff_report::Worklist;

use super::compare::{annotated, parse_settings};
use crate::{API_ONLY, Answer, Context, Error, Format, Input, Inputs, Operation, TextFile};

pub const BASELINE: Input = Input::new(
    "baseline",
    "_baseline",
    "An earlier version: report only the findings that it does not have",
)
.optional();

/// Find errors and slips in a workbook, and test it against a contract
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Check {
    /// A YAML file that says what the workbook's tables must be like
    #[arg(long, value_name = "FILE")]
    contract: Option<TextFile>,
    /// Show each finding's place and rule, but no values or labels
    #[arg(long)]
    #[serde(default)]
    redact: bool,
    /// What one entry of .xldiff.yaml says, as YAML or JSON. Addresses are those of the workbook
    #[arg(long, help_heading = API_ONLY)]
    #[serde(default)]
    settings: Option<TextFile>,
    /// The workbook's path in its repo, which SARIF gives as the place of the findings [default: its file name]
    #[arg(long, help_heading = API_ONLY)]
    #[serde(default)]
    workbook_path: Option<String>,
    /// Also write the report as a workbook, at xlsx_url
    #[arg(long, help_heading = API_ONLY)]
    #[serde(default)]
    xlsx: bool,
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct Checked {
    check: xldiff_check::Check,
    /// Where SARIF says that the findings are.
    #[serde(skip)]
    path: String,
    /// Empty unless it was asked for.
    #[serde(skip)]
    xlsx: Vec<u8>,
}

impl Operation for Check {
    const NAME: &str = "check";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::FILE, BASELINE]);

    type Report = Checked;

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
            Format::xlsx(|it: &Checked, _, out| out.write_all(&it.xlsx)),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Checked>, Error> {
        let contract = self.contract.as_ref().map(parse_contract).transpose()?;
        let snapshot = context.snapshot(Input::FILE)?;
        let baseline = context.optional_snapshot(BASELINE)?;
        let mut check = xldiff_check::check(
            &snapshot,
            contract.as_ref().map(|it| it as _),
            baseline.as_ref(),
        );
        if let Some(settings) = parse_settings(self.settings.as_ref())? {
            settings
                .apply_to_check(&snapshot, &mut check)
                .map_err(Error::invalid)?;
        }
        let failed = check
            .findings
            .iter()
            .filter(|it| it.rule == Rule::FailedCheck)
            .count();
        let check = if self.redact { check.redacted() } else { check };
        let path = self.workbook_path.as_deref().or(context.path(Input::FILE));
        let path = path
            .unwrap_or(&snapshot.provenance.workbook_filename)
            .into();
        let (mut warnings, passed) = (check.warnings.clone(), check.passed);
        let mut xlsx = Vec::new();
        if self.xlsx {
            let withheld = Withheld::new(self.redact, check.sensitive.clone());
            let list = Worklist::of_check(&check, &snapshot);
            xlsx = annotated(&snapshot, &list, withheld, &mut warnings)?;
        }
        let mut answer =
            Answer::new(warnings, Checked { check, path, xlsx }).with_headline("passed", passed);
        answer
            .headline
            .extend(self.redact.then(|| ("redacted".to_owned(), true.into())));
        answer.headline.extend(
            self.settings
                .is_some()
                .then(|| ("breaches".to_owned(), failed.into())),
        );
        Ok(answer)
    }

    fn exit_status(headline: &Value) -> u8 {
        u8::from(headline["passed"] != true)
    }
}

fn parse_contract(TextFile(yaml): &TextFile) -> Result<Contract, Error> {
    Contract::parse(yaml.as_bytes()).map_err(|why| Error::InvalidFile {
        field: "contract",
        why: why.to_string(),
    })
}
