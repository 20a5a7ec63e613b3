//! Who may use the service: named users with their roles and folders, and the issuers that vouch for them.

mod directory;
mod issuer;
mod user;

pub use directory::{Directory, Refusal};
pub use user::{Role, User};
