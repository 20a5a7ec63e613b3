//! Gathers the settings for one run of a command.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use super::addresses::Versions;
use super::finder::Finder;
use super::found::WorkbookSettings;
use crate::command::SettingsUse;
use crate::error::Result;
use crate::given::Given;
use crate::input::Input;
use crate::reader::{Reader, Source};

/// The first workbook that has settings gives them. What any other workbook's settings call sensitive
/// is sensitive too, and so is what any other finder's do.
pub(crate) fn find(
    finders: &[Finder],
    given: &Given<'_>,
    main: Input,
    wanted: SettingsUse,
    reader: &Reader,
) -> Result<Option<WorkbookSettings>> {
    let exists = |source: &&Source| !source.is_missing();
    let old = given.source(Input::OLD).filter(exists);
    let versions = Versions {
        reader,
        old,
        new: LazyCell::new(
            || match (&given.in_repo, given.source(main).filter(exists).or(old)) {
                (Some(workbook), _) => reader.open(&workbook.newest()?).map(Some),
                (None, source) => source.map(|it| reader.open(it)).transpose(),
            },
        ),
    };
    let is_deleted = given.source(main).is_some_and(Source::is_missing);
    let (mut all, mut seen): (Option<WorkbookSettings>, _) = (None, Vec::new());
    for (index, finder) in finders.iter().enumerate() {
        for home in homes(given, main, finder) {
            let Some((found, mut own)) = finder.for_workbook(&home)? else {
                continue;
            };
            if seen.contains(&(found.folder.clone(), own.settings.sensitive.clone())) {
                continue;
            }
            seen.push((found.folder.clone(), own.settings.sensitive.clone()));
            if index > 0 || all.is_some() {
                own.contract = None;
                own.settings = own.settings.only_sensitive();
            } else if wanted != SettingsUse::All {
                own.settings = own.settings.only_secrets_and_keys();
            }
            if !is_deleted {
                found.follow_addresses(&mut own, &versions)?;
            }
            match &mut all {
                Some(all) => all.settings.sensitive.extend(own.settings.sensitive),
                None => all = Some(own),
            }
        }
    }
    Ok(all)
}

/// The main workbook comes first, but a commit from before a rename knows only the old path.
fn homes(given: &Given<'_>, main: Input, finder: &Finder) -> Vec<PathBuf> {
    let first = if finder.is_in_commit {
        Input::OLD
    } else {
        main
    };
    let sources = given
        .source(first)
        .into_iter()
        .chain(given.sources.values());
    let in_repo = given.in_repo.iter().map(|it| it.path_in_work_tree());
    sources
        .filter_map(|it| it.home.clone())
        .chain(in_repo)
        .collect()
}

/// Settings that cannot be read may name any cell as sensitive.
pub(crate) fn may_have_secrets(finders: &[Finder], workbook: &Path) -> bool {
    finders
        .iter()
        .any(|finder| match finder.for_workbook(workbook) {
            Ok(found) => found.is_some_and(|(_, own)| own.settings.has_secrets()),
            Err(_) => true,
        })
}

pub(crate) fn warnings(finders: &[Finder], given: &Given<'_>, main: Input) -> Vec<String> {
    let home = given.source(main).and_then(|it| it.home.as_ref());
    finders
        .first()
        .zip(home)
        .map_or(Vec::new(), |(finder, home)| finder.warnings(home))
}
