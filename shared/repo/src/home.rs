//! A workbook's folder in the Snapshot Repo, and the commit that changes it.

use gix::ObjectId;
use gix::objs::Tree;
use gix::objs::tree::EntryKind;
use jiff::Timestamp;
use xldiff_history::list::{TRAILER, VERSIONS};

use crate::cache::Cache;
use crate::read::entry;
use crate::tree::{set, write};
use crate::{Error, Person, RepoPath};

pub(crate) struct Home<'a> {
    path: &'a RepoPath,
    /// These are the folders on the way to it, from the top. Those not yet made are empty.
    above: Vec<Tree>,
    pub tree: Tree,
}

pub(crate) struct NewCommit<'a> {
    pub author: &'a Person,
    pub authored_at: Timestamp,
    pub committer: &'a Person,
    pub message: &'a str,
    pub job_id: &'a str,
}

impl<'a> Home<'a> {
    pub fn open(
        cache: &mut Cache,
        tip: Option<ObjectId>,
        path: &'a RepoPath,
    ) -> Result<Self, Error> {
        let taken = |why: &str| Error::Invalid(format!("cannot keep a workbook at {path}: {why}"));
        let mut above = Vec::new();
        let mut folder = cache.root(tip)?;
        for name in path.names() {
            if !above.is_empty() && entry(&folder, VERSIONS).is_some() {
                return Err(taken("it is inside another workbook's folder"));
            }
            let below = match entry(&folder, name) {
                Some(found) if found.mode.is_tree() => cache.tree(found.oid)?,
                Some(_) => return Err(taken(&format!("{name} is a file"))),
                None if name == VERSIONS => return Err(taken("that name is reserved")),
                None => Tree::empty(),
            };
            above.push(std::mem::replace(&mut folder, below));
        }
        if !folder.entries.is_empty() && entry(&folder, VERSIONS).is_none() {
            return Err(taken("that folder holds other things"));
        }
        Ok(Self {
            path,
            above,
            tree: folder,
        })
    }

    /// Makes the commit in the cache, and moves `head` on to it.
    pub fn commit(
        self,
        cache: &Cache,
        head: &mut Option<ObjectId>,
        new: &NewCommit<'_>,
    ) -> Result<ObjectId, Error> {
        let mut tree = write(cache, self.tree)?;
        for (mut folder, name) in self.above.into_iter().rev().zip(self.path.names().rev()) {
            set(&mut folder, name, EntryKind::Tree, tree);
            tree = write(cache, folder)?;
        }
        let commit = gix::objs::Commit {
            tree,
            parents: head.iter().copied().collect(),
            author: new.author.at(new.authored_at),
            committer: new.committer.at(Timestamp::now()),
            encoding: None,
            message: format!("{}\n\n{TRAILER}: {}\n", plain(new.message), new.job_id).into(),
            extra_headers: Vec::new(),
        };
        Ok(*head.insert(cache.objects.write_object(commit)?.detach()))
    }
}

/// Only we may say which job a commit belongs to.
pub(crate) fn plain(message: &str) -> String {
    message
        .replace(|c: char| c.is_control() && c != '\n' && c != '\t', "")
        .replace(&format!("{TRAILER}:"), &format!("Quoted-{TRAILER}="))
}
