//! Which of some workbooks a link means. Letter case does not count, as on Windows.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

#[derive(Debug, PartialEq, Eq)]
pub enum Target {
    /// An index into the workbooks.
    Found(usize),
    /// The link names a drive, a server or a folder elsewhere, and this workbook's path ends most like it.
    Namesake(usize),
    /// Several workbooks are equally like it.
    Ambiguous,
    /// Where the link would lead, if it starts from its workbook's folder.
    Missing(Option<PathBuf>),
}

pub struct Targets {
    paths: Vec<PathBuf>,
    by_file_name: HashMap<String, Vec<usize>>,
}

/// The names of a path in lower case, the file's first.
fn names(path: &str) -> Vec<String> {
    path.rsplit(['/', '\\']).map(str::to_lowercase).collect()
}

/// Without `.` and `..`.
fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}

impl Targets {
    /// The paths are absolute.
    pub fn new(paths: &[PathBuf]) -> Self {
        let paths = Vec::from_iter(paths.iter().map(|path| plain(path)));
        let mut by_file_name: HashMap<_, Vec<_>> = HashMap::new();
        for (index, path) in paths.iter().enumerate() {
            let file_name = names(&path.to_string_lossy()).swap_remove(0);
            by_file_name.entry(file_name).or_default().push(index);
        }
        Self {
            paths,
            by_file_name,
        }
    }

    /// `link` is a target as the workbook at `from` spells it.
    pub fn find(&self, from: usize, link: &str) -> Target {
        let link = link.split('?').next().unwrap_or(link).replace('\\', "/");
        let is_relative = !link.starts_with('/') && !link.contains(':');
        let resolved = is_relative.then(|| plain(&self.paths[from].with_file_name(&link)));
        let wanted = names(
            &resolved
                .as_deref()
                .map_or(link.into(), Path::to_string_lossy),
        );
        let namesakes = self.by_file_name.get(&wanted[0]).into_iter().flatten();
        let mut scored = Vec::new();
        for &index in namesakes {
            let own = names(&self.paths[index].to_string_lossy());
            if own == wanted {
                return Target::Found(index);
            }
            // A workbook that links to its own name means an older copy somewhere else.
            if index != from {
                let common = own.iter().zip(&wanted).take_while(|(a, b)| a == b);
                scored.push((common.count(), index));
            }
        }
        scored.sort_unstable();
        match scored[..] {
            _ if is_relative => Target::Missing(resolved),
            [] => Target::Missing(None),
            [.., (second, _), (best, _)] if second == best => Target::Ambiguous,
            [.., (_, index)] => Target::Namesake(index),
        }
    }
}

#[test]
fn a_link_is_found_by_its_path_or_else_by_how_that_ends() {
    let paths = ["/t/a/plan.xlsx", "/t/a/Rates.xlsx", "/t/b/rates.xlsx"];
    let targets = Targets::new(&paths.map(PathBuf::from));
    for (link, expected) in [
        ("rates.XLSX", Target::Found(1)),
        (r"..\b\rates.xlsx", Target::Found(2)),
        (r"file:///C:\Finance\b\rates.xlsx", Target::Namesake(2)),
        (r"file:///C:\Finance\rates.xlsx", Target::Ambiguous),
        (r"file:///C:\Finance\plan.xlsx", Target::Missing(None)),
        (
            "../rates.xlsx",
            Target::Missing(Some("/t/rates.xlsx".into())),
        ),
    ] {
        assert_eq!(targets.find(0, link), expected, "{link}");
    }
}
