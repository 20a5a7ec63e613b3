//! Merges any number of copies of one base, each into the result so far.

use crate::commands::merge::{BASE, Headline, Merge, OURS, THEIRS};
use crate::{App, Artifact, Content, ErrorKind, Given, Reply, Result, Source};

impl App {
    /// Gives one reply for each copy after the first. Only the last has the workbook, and none has if a
    /// merge could not be written. Where there is a conflict, the earlier copy's edit stays.
    pub fn merge_copies(
        &self,
        merge: &Merge,
        base: Source,
        mut ours: Source,
        others: Vec<Source>,
    ) -> Result<Vec<Reply<Headline>>> {
        let why = "--resolve settles the conflicts of two copies; merge the others into their result one by one";
        ErrorKind::Options.unless(merge.resolve.is_none(), why)?;
        let mut replies: Vec<Reply<Headline>> = Vec::new();
        for theirs in others {
            if let Some(last) = replies.last_mut() {
                let Some(Artifact::Workbook { bytes, .. }) = last.artifact.take() else {
                    break;
                };
                ours.content = Content::Bytes(bytes);
            }
            replies.push(self.run(
                merge.clone(),
                Given::from([(BASE, base.clone()), (OURS, ours.clone()), (THEIRS, theirs)]),
            )?);
        }
        Ok(replies)
    }
}
