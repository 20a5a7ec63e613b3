//! The folder in which a language model may work, and the workbooks that it has open.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use xldiff_ops::files::{Stamp, has_workbook_name, write_workbook};
use xldiff_ops::{Content, OpenWorkbook, Reader, Source};

const MOST_OPEN: usize = 4;

pub struct Folder {
    root: PathBuf,
    /// The one that was used last comes last.
    open: Vec<(PathBuf, Stamp, Arc<OpenWorkbook>)>,
    /// Each file that was written here keeps the settings of the workbook that it was made from.
    written: HashMap<PathBuf, (Stamp, Option<PathBuf>)>,
}

impl Folder {
    pub fn new(root: &Path) -> Result<Self> {
        let root = root
            .canonicalize()
            .with_context(|| format!("cannot open {}", root.display()))?;
        Ok(Self {
            root,
            open: Vec::new(),
            written: HashMap::new(),
        })
    }

    /// Follows links, and says no more of a path outside than of one that is not there.
    fn real(&self, path: &Path) -> Option<PathBuf> {
        self.root
            .join(path)
            .canonicalize()
            .ok()
            .filter(|it| it.starts_with(&self.root))
    }

    pub fn open(&mut self, reader: &Reader, name: &str) -> Result<Source> {
        let path = self.real(name.as_ref()).filter(|it| it.is_file());
        let path =
            path.with_context(|| format!("{name} is not a file in {}", self.root.display()))?;
        let now = Stamp::of(&path)?;
        let kept = self
            .open
            .extract_if(.., |it| it.0 == path)
            .next()
            .filter(|it| it.1 == now);
        let workbook = match kept {
            Some((.., workbook)) => workbook,
            None => {
                let snapshot = reader.open(&Source::new(name, Content::Path(path.clone())))?;
                let workbook = Arc::new(OpenWorkbook::new(snapshot));
                // While the model reads the first answer, this prepares what later ones need.
                let prepared = Arc::clone(&workbook);
                std::thread::spawn(move || drop(prepared.graph().cycles()));
                workbook
            }
        };
        self.open
            .drain(..self.open.len().saturating_sub(MOST_OPEN - 1));
        self.open.push((path.clone(), now, workbook.clone()));
        let home = self
            .written
            .get(&path)
            .and_then(|it| it.1.clone())
            .unwrap_or(path);
        Ok(Source::new(name, Content::Open(workbook)).living_at(home))
    }

    pub fn place_for(&self, name: &str) -> Result<PathBuf> {
        let path = Path::new(name);
        let folder = path
            .parent()
            .and_then(|it| self.real(it))
            .filter(|_| has_workbook_name(name));
        let (folder, file) = folder.zip(path.file_name()).with_context(|| {
            format!(
                "{name} is not a workbook's name in a folder of {}",
                self.root.display()
            )
        })?;
        let path = folder.join(file);
        let is_own = !path.is_symlink()
            && self
                .written
                .get(&path)
                .is_some_and(|it| Stamp::of(&path).is_ok_and(|now| now == it.0));
        ensure!(
            path.symlink_metadata().is_err() || is_own,
            "{name} is someone else's file; choose a new name"
        );
        Ok(path)
    }

    pub fn write(&mut self, path: PathBuf, bytes: &[u8], home: Option<PathBuf>) -> Result<PathBuf> {
        write_workbook(&path, bytes)?;
        self.open.retain(|it| it.0 != path);
        self.written.insert(path.clone(), (Stamp::of(&path)?, home));
        Ok(path.strip_prefix(&self.root)?.to_owned())
    }
}
