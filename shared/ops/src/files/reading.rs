//! Finds what a user names, on disk or in git.

use std::path::Path;

use xldiff_history::git::Repo;

use crate::error::{Error, ErrorKind, Result};
use crate::reader::{Content, Source};

/// These tell workbooks from other files in a repo. A file's format is told from its content.
pub const EXTENSIONS: [&str; 8] = ["xlsx", "xlsm", "xlsb", "xltx", "xltm", "xlam", "xls", "ods"];

pub fn has_workbook_name(path: &str) -> bool {
    let extension = Path::new(path).extension().unwrap_or_default();
    EXTENSIONS
        .iter()
        .any(|it| extension.eq_ignore_ascii_case(it))
}

/// Excel keeps a lock file, whose name starts with `~$`, beside each open workbook.
pub fn is_workbook_path(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    has_workbook_name(name) && !name.starts_with("~$")
}

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    Source::at(path).bytes()
}

pub fn read_text(path: &Path) -> Result<String> {
    Ok(xldiff_workbook::xml::to_text(&read_file(path)?).into_owned())
}

/// Takes a path or, if there is no such file, what git means by `HEAD~1:model.xlsx`.
pub fn find(path: impl AsRef<Path>) -> Result<Source> {
    let (path, name) = (path.as_ref(), path.as_ref().to_string_lossy());
    // One letter before a colon is a drive.
    // While git has stopped at a conflict, `:2:model.xlsx` is our side.
    let stage = [":1:", ":2:", ":3:"]
        .into_iter()
        .find(|stage| name.starts_with(stage));
    let in_git = (stage
        .map(|_| (&name[..2], &name[3..]))
        .or(name.split_once(':')))
    .filter(|(revision, _)| revision.len() != 1 && !path.exists());
    let Some((revision, file)) = in_git else {
        return Ok(Source::at(path));
    };
    let repo = Repo::at(".");
    let from_here = format!("{revision}:./{file}");
    let (object, home) = if repo.resolve(&name).is_ok() {
        let top = repo
            .top()
            .ok()
            .filter(|_| !file.starts_with("./") && !file.starts_with("../"));
        (&*name, top.unwrap_or_default().join(file))
    } else if repo.resolve(&from_here).is_ok() {
        (&*from_here, file.into())
    } else {
        let why = format!("{name} is neither a file, nor one in this git repo");
        return Err(ErrorKind::Io(std::io::ErrorKind::NotFound).because(why));
    };
    let bytes = repo
        .content(object)
        .map_err(|why| Error::git(why).within(&name))?;
    Ok(Source::new(&*name, Content::Bytes(bytes)).living_at(home))
}
