//! One user, as a job remembers them.

use serde::{Deserialize, Serialize};
use xldiff_history::approval::Actor;
use xldiff_history::is_within;
use xldiff_repo::RepoPath;

/// Each role may do all that those before it may.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Read,
    Submit,
    Approve,
    #[default]
    Admin,
}

/// The default is the user of an open service or of `API_TOKENS`, who may do all that needs no name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct User {
    pub name: Option<String>,
    /// These two are from the issuer.
    pub email: Option<String>,
    pub full_name: Option<String>,
    pub role: Role,
    /// These are folders of the Snapshot Repo. None means all.
    pub folders: Vec<String>,
}

impl User {
    pub fn actor(&self) -> Actor {
        let is_named = self.name.is_some();
        Actor {
            name: self.name.clone(),
            email: self.email.clone(),
            full_name: self.full_name.clone(),
            is_checked: true,
            may_comment: is_named && self.role >= Role::Submit,
            may_approve: is_named && self.role >= Role::Approve,
            may_configure: self.role == Role::Admin,
            folders: self.folders.clone(),
        }
    }

    pub fn sees(&self, path: &RepoPath) -> bool {
        is_within(path.as_str(), &self.folders)
    }
}
