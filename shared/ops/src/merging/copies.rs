//! Merges any number of copies of one base, each into the result so far.

use crate::commands::merge::{BASE, Headline, Merge, OURS, THEIRS};
use crate::sign_off::Recorded;
use crate::{App, Artifact, Content, ErrorKind, Given, Reply, Result, Source};

pub struct MergedCopies {
    /// This is the base, if it was not the first of the files.
    pub found_base: Option<Source>,
    /// There is one for each copy after the first. Only the last has the workbook, and none has if a merge
    /// could not be written. Where there is a conflict, the earlier copy's edit stays.
    pub replies: Vec<Reply<Headline>>,
}

impl App {
    /// Merges two or more files that are all copies.
    pub fn merge_copies(
        &self,
        merge: &Merge,
        copies: &[Source],
        recorded: Option<Recorded<'_>>,
    ) -> Result<MergedCopies> {
        let base = self.find_base(copies, recorded)?;
        Ok(MergedCopies {
            replies: self.in_turn(merge, &base, copies)?,
            found_base: Some(base),
        })
    }

    /// Merges three or more files, of which the first is said to be the base.
    pub fn merge_with_base(
        &self,
        merge: &Merge,
        files: &[Source],
        recorded: Option<Recorded<'_>>,
    ) -> Result<MergedCopies> {
        let replies = self.in_turn(merge, &files[0], &files[1..]);
        // If the first is only another copy, both sides seem to take back its edits.
        let has_equal_edits = |reply: &Reply<Headline>| {
            let summary = &reply.headline.summary;
            summary.their_edits > summary.applied + summary.conflicts + summary.resolved
        };
        let is_doubtful = replies.as_ref().map_or_else(
            |why| why.kind == ErrorKind::Refused,
            |all| all.iter().any(has_equal_edits),
        );
        let are_on_disk = files
            .iter()
            .all(|it| matches!(it.content, Content::Path(_)));
        match (is_doubtful && are_on_disk && !merge.force)
            .then(|| self.truer_base(files, recorded))
            .flatten()
        {
            Some(base) => Ok(MergedCopies {
                replies: self.in_turn(merge, &base, files)?,
                found_base: Some(base),
            }),
            None => Ok(MergedCopies {
                replies: replies?,
                found_base: None,
            }),
        }
    }

    fn in_turn(
        &self,
        merge: &Merge,
        base: &Source,
        copies: &[Source],
    ) -> Result<Vec<Reply<Headline>>> {
        let why = "--resolve settles the conflicts of two copies; merge the others into their result one by one";
        ErrorKind::Options.unless(merge.resolve.is_none() || copies.len() == 2, why)?;
        let (mut ours, mut replies) = (copies[0].clone(), Vec::<Reply<Headline>>::new());
        for theirs in &copies[1..] {
            if let Some(last) = replies.last_mut() {
                let Some(Artifact::Workbook { bytes, .. }) = last.artifact.take() else {
                    break;
                };
                ours.content = Content::Bytes(bytes);
            }
            let given = Given::from([
                (BASE, base.clone()),
                (OURS, ours.clone()),
                (THEIRS, theirs.clone()),
            ]);
            replies.push(self.run(merge.clone(), given)?);
        }
        Ok(replies)
    }
}
