//! A macro knows a sheet by its code name, such as `Sheet2`, and a sheet's events are in the module of that name.

use xldiff_diff::Operation;
use xldiff_package::editing::RowReader;
use xldiff_snapshot::{Script, ScriptKind, Snapshot};

use crate::WriteStep;
use crate::error::{Result, WriteError};
use crate::input::InputPackage;

/// For each sheet of the output, the code name that it takes from the source. The others keep ours.
#[derive(Default)]
pub(crate) struct CodeNames(Vec<Option<String>>);

/// The code name of each sheet of a package, by its place in the output.
fn by_output_sheet(input: &InputPackage, count: usize) -> Result<Vec<Option<String>>> {
    let mut names = vec![None; count];
    for pair in input
        .to_output
        .alignment()
        .pairs()
        .iter()
        .filter(|it| it.new < count)
    {
        if let Some(link) = input.sheet_link(pair.old)? {
            let head = RowReader::new(&input.parts.package, &link.target)?.into_frame()?;
            names[pair.new] = head
                .child("sheetPr")
                .and_then(|it| it.attr("codeName"))
                .map(str::to_owned);
        }
    }
    Ok(names)
}

/// Whether a module is a sheet's own, or names the sheet in its code.
fn needs(script: &Script, code_name: &str) -> bool {
    let is_it = |word: &str| word.eq_ignore_ascii_case(code_name);
    // A sheet's name in quotes is that of its tab.
    let code = script.body().flat_map(|line| line.split('"').step_by(2));
    let mut words = code.flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'));
    script.kind != ScriptKind::Query
        && ((is_it(&script.name) && script.has_code()) || words.any(is_it))
}

impl CodeNames {
    /// Settles the code names, and gives `intended` an empty module for each that has none with code.
    pub fn settle(
        target: &InputPackage,
        source: Option<&InputPackage>,
        steps: &[WriteStep],
        intended: &mut Snapshot,
    ) -> Result<Self> {
        let brought =
            Vec::from_iter(steps.iter().enumerate().filter_map(
                |(index, step)| match &step.operation {
                    Operation::ReplaceScript(edit) if edit.script().kind != ScriptKind::Query => {
                        Some((index, edit.new.as_ref()))
                    }
                    _ => None,
                },
            ));
        let Some(source) =
            source.filter(|it| !brought.is_empty() && it.snapshot.vba_project.is_some())
        else {
            return Ok(Self::default());
        };
        let count = intended.sheets.len();
        let (ours, theirs) = (
            by_output_sheet(target, count)?,
            by_output_sheet(source, count)?,
        );
        let is_brought = |script: &Script| brought.iter().any(|it| it.1 == Some(script));
        let we_need = |name: &str| {
            intended.scripts.iter().any(|it| {
                !is_brought(it) && !source.snapshot.scripts.contains(it) && needs(it, name)
            })
        };
        let is_needed = |name: &str| intended.scripts.iter().any(|it| needs(it, name));
        let has_module = |name: &str| target.snapshot.scripts.iter().any(|it| it.name == name);
        let taken = ours.iter().zip(&theirs).map(|(ours, theirs)| {
            let gives_way = |name: &String| {
                ours.as_ref().is_none_or(|own| {
                    own != name && !we_need(own) && (is_needed(name) || !has_module(own))
                })
            };
            theirs.clone().filter(gives_way)
        });
        let mut taken = Vec::from_iter(taken);
        for index in 0..count {
            let is_kept_by = |other: usize| {
                taken[other].is_none()
                    && ours[other]
                        .as_ref()
                        .zip(taken[index].as_ref())
                        .is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
            };
            if (0..count).any(is_kept_by) {
                taken[index] = None;
            }
        }
        let names = Vec::from_iter(
            taken
                .iter()
                .zip(&ours)
                .map(|(taken, ours)| taken.as_ref().or(ours.as_ref())),
        );
        for (index, name) in theirs
            .iter()
            .enumerate()
            .filter(|&(index, name)| names[index] != name.as_ref())
        {
            let users = brought.iter().filter(|it| {
                it.1.zip(name.as_ref())
                    .is_some_and(|(script, name)| needs(script, name))
            });
            let steps = Vec::from_iter(users.map(|it| it.0));
            if let Some(name) = name.as_ref().filter(|_| !steps.is_empty()) {
                let sheet = &intended.sheets[index].name;
                let reason = format!(
                    "their code knows the sheet {sheet} as {name}, and in ours that is another sheet or none"
                );
                return Err(WriteError::Refused { steps, reason });
            }
        }
        for (index, name) in taken
            .iter()
            .enumerate()
            .filter_map(|(index, name)| Some((index, name.as_ref()?)))
        {
            let is_left = |it: &Script| {
                Some(&it.name) == ours[index].as_ref()
                    && !it.has_code()
                    && !names.contains(&Some(&it.name))
            };
            intended.scripts.retain(|it| !is_left(it));
            if !intended.scripts.iter().any(|it| it.name == *name)
                && intended
                    .scripts
                    .iter()
                    .any(|it| it.kind != ScriptKind::Query)
            {
                intended.scripts.extend(
                    source
                        .snapshot
                        .scripts
                        .iter()
                        .find(|it| it.name == *name && !it.has_code())
                        .cloned(),
                );
            }
        }
        intended.put_in_order();
        Ok(Self(taken))
    }

    pub fn of(&self, sheet: usize) -> Option<&str> {
        self.0.get(sheet)?.as_deref()
    }
}
