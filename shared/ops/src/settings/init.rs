//! `init`

use std::path::PathBuf;

use xldiff_settings::Proposal;

use super::found::{FILE_NAMES, name_in};
use crate::app::App;
use crate::error::{Error, ErrorKind, Result};
use crate::files::{in_folder, write_file};
use crate::reader::Source;

const START: &str = "\
# The outputs and checks below are xldiff's guesses. Keep those that you sign for.
# To fail a review when an output moves too far, add a line under it such as `tolerance: 2%`.
workbooks:
  - path: '*'
    fail_on: [new_error, check_failed, formula_overwritten, broken_reference]
";

/// Propose a settings file, .xldiff.yaml, from the workbooks in a folder
#[derive(clap::Args)]
pub struct Init {
    #[arg(default_value = ".")]
    pub folder: PathBuf,
}

pub struct Proposed {
    pub file: PathBuf,
    /// There is one for each workbook that cannot be read.
    pub warnings: Vec<String>,
}

impl App {
    pub fn init(&self, Init { folder }: &Init) -> Result<Proposed> {
        if let Some(name) = name_in(folder, |name| folder.join(name).exists())? {
            return Err(Error::refused(format!(
                "{} exists, so nothing was written",
                folder.join(name).display()
            )));
        }
        let workbooks = in_folder(folder);
        ErrorKind::Options.unless(
            !workbooks.is_empty(),
            format_args!("{} holds no workbook", folder.display()),
        )?;
        let entries = self.each(&workbooks, |workbook| {
            let snapshot = self.reader.open(&Source::at(&workbook.path))?;
            Ok(xldiff_settings::propose(&workbook.relative, &snapshot))
        });
        let (mut proposals, mut warnings) = (Vec::new(), Vec::new());
        for entry in entries {
            match entry {
                Ok(entry) => proposals.push(entry),
                Err(why) => warnings.push(why.to_string()),
            }
        }
        let file = folder.join(FILE_NAMES[0]);
        write_file(&file, START.to_owned() + &Proposal::entries(&proposals))?;
        Ok(Proposed { file, warnings })
    }
}
