//! Reads what the map of the links between some workbooks needs. No more workbooks are open at once than
//! there are cores.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use xldiff_links::{LinkCache, LinkMap, LinkStatus, Target, Targets, Verdict, WorkbookLink};

use crate::app::App;
use crate::error::Result;
use crate::files;
use crate::settings::may_have_secrets;

pub(super) struct Mapper<'a> {
    pub app: &'a App,
    pub workbooks: Vec<&'a Path>,
    /// The folders that were given. Only in these is a file looked for.
    pub folders: Vec<&'a Path>,
    pub reveal_paths: bool,
}

struct Link {
    from: usize,
    cache: LinkCache,
    target: Target,
}

impl Link {
    fn source(&self) -> Option<usize> {
        match self.target {
            Target::Found(index) | Target::Namesake(index) => Some(index),
            _ => None,
        }
    }
}

impl Mapper<'_> {
    /// `linking` are the indexes of the workbooks that have links.
    pub fn map(&self, linking: &[usize]) -> Result<LinkMap> {
        let open = |index: usize| self.app.reader.open(&files::find(self.workbooks[index])?);
        let targets = Targets::new(&Vec::from_iter(self.workbooks.iter().map(|it| real(it))));
        let caches = self
            .app
            .each(linking, |&from| Ok(xldiff_links::link_caches(&open(from)?)));
        let mut links = Vec::new();
        for (&from, caches) in linking.iter().zip(caches) {
            links.extend(caches?.into_iter().map(|cache| Link {
                from,
                target: targets.find(from, &cache.target),
                cache,
            }));
        }

        let mut by_source: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (number, link) in links.iter().enumerate() {
            link.source()
                .into_iter()
                .for_each(|it| by_source.entry(it).or_default().push(number));
        }
        let verdicts = self
            .app
            .each(&Vec::from_iter(by_source), |(source, numbers)| {
                let source = open(*source)?;
                let verdict = |&number: &usize| (number, links[number].cache.against(&source));
                Ok(Vec::from_iter(numbers.iter().map(verdict)))
            });
        let mut verdicts = BTreeMap::from_iter(verdicts.into_iter().flatten().flatten());
        let described = links.iter().enumerate().map(|(number, link)| {
            let mut verdict = verdicts
                .remove(&number)
                .unwrap_or_else(|| self.unread(&link.target));
            let mut ends = link.source().into_iter().chain([link.from]);
            if !verdict.stale.is_empty()
                && ends.any(|it| may_have_secrets(&self.app.settings, self.workbooks[it]))
            {
                verdict.stale.clear();
            }
            self.described(link, verdict)
        });
        Ok(LinkMap::new(described.collect()))
    }

    /// Gives the verdict on a link whose source was not read.
    fn unread(&self, target: &Target) -> Verdict {
        let is_gone = |path: &Path| {
            self.folders
                .iter()
                .any(|folder| path.starts_with(real(folder)))
                && !path.exists()
        };
        let (status, reason) = match target {
            Target::Found(_) | Target::Namesake(_) => {
                return Verdict::new(LinkStatus::Unchecked, "it cannot be read", true);
            }
            Target::Ambiguous => (LinkStatus::Outside, "several workbooks have that name"),
            Target::Missing(Some(path)) if is_gone(path) => {
                (LinkStatus::Broken, "there is no such file")
            }
            Target::Missing(_) => (LinkStatus::Outside, "it is not among these workbooks"),
        };
        Verdict::new(status, reason, false)
    }

    fn described(&self, link: &Link, verdict: Verdict) -> WorkbookLink {
        let name = |index: usize| self.workbooks[index].display().to_string();
        WorkbookLink {
            from: name(link.from),
            to: match link.source() {
                Some(source) => name(source),
                None if self.reveal_paths => link.cache.target.clone(),
                None => link.cache.file_name.clone(),
            },
            matched_by_name: matches!(link.target, Target::Namesake(_)),
            verdict,
        }
    }
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or(path.to_owned())
}
