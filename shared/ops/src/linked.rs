//! `--follow-links`: a workbook together with those beside it that it reads.

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;

use xldiff_links::{Target, Targets};
use xldiff_snapshot::{Kind, Snapshot};

use crate::command::SettingsUse;
use crate::error::{Error, ErrorKind, Result};
use crate::given::Given;
use crate::input::Input;
use crate::reader::{Reader, Source};
use crate::settings::Finder;
use crate::{files, settings};

/// Why a command cannot follow links where some cells are sensitive.
pub(crate) const HAS_SECRETS: &str = "--follow-links could show sensitive cells through another workbook; give --no-settings to follow them all the same";

/// The file name and the target of each link to a workbook.
fn links(snapshot: &Snapshot) -> Vec<(String, String)> {
    let links = snapshot
        .objects_of(Kind::ExternalLink)
        .map(|(_, it)| (&it.name, it.as_link()));
    let links = links.filter(|(_, link)| link.is_workbook);
    links
        .filter_map(|(name, link)| Some((name.clone(), link.target?.to_owned())))
        .collect()
}

/// Joins to `whole` each workbook that it reads, directly or not, and that lies in its folder or below.
pub(crate) fn follow(
    reader: &Reader,
    finders: &[Finder],
    source: &Source,
    mut whole: Snapshot,
) -> Result<Snapshot> {
    let home = source.home.as_deref().ok_or_else(|| {
        Error::options("--follow-links needs the workbook's folder, which an upload does not have")
    })?;
    let home = std::path::absolute(home)?;
    let folder = home.parent().unwrap_or(Path::new("."));
    let others = files::in_folder(folder)
        .into_iter()
        .map(|it| it.path)
        .filter(|it| *it != home);
    let paths = Vec::from_iter([home.clone()].into_iter().chain(others));
    let targets = Targets::new(&paths);
    let mut pending = VecDeque::from([(0, links(&whole))]);
    let mut joined = vec![(whole.provenance.workbook_filename.to_lowercase(), 0)];
    let mut warnings = BTreeSet::new();
    while let Some((from, own_links)) = pending.pop_front() {
        for (book, target) in own_links {
            let mut keeps = |why: &str| {
                warnings.insert(format!(
                    "the link to {book} is not followed, so its kept values are used: {why}"
                ))
            };
            let (Target::Found(index) | Target::Namesake(index)) = targets.find(from, &target)
            else {
                keeps("no single workbook in this folder or below is the one that it names");
                continue;
            };
            match joined.iter().find(|it| it.0 == book.to_lowercase()) {
                Some(&(_, known)) if known == index => continue,
                Some(_) => {
                    return Err(Error::refused(format!(
                        "links lead to two workbooks called {book}, which formulas do not tell apart"
                    )));
                }
                None => joined.push((book.to_lowercase(), index)),
            }
            let source = Source::at(&paths[index]);
            let given = Given::from([(Input::FILE, source.clone())]);
            let found = settings::find(
                finders,
                &given,
                Input::FILE,
                SettingsUse::SecretsAndKeys,
                reader,
            )?;
            ErrorKind::Sensitive.unless(
                found.is_none_or(|it| !it.settings.has_secrets()),
                HAS_SECRETS,
            )?;
            let other = reader.open(&source)?;
            let its_links = links(&other);
            match xldiff_links::join(&mut whole, &book, other) {
                Ok(()) => pending.push_back((index, its_links)),
                Err(why) => drop(keeps(why)),
            }
        }
    }
    whole.warnings.extend(warnings);
    Ok(whole)
}
