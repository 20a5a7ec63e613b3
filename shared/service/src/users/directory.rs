//! The setting `USERS`, and finding the user whom a token stands for.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::Value;
use xldiff_repo::RepoPath;
use xldiff_snapshot::sha256;

use super::issuer::{Claims, Issuer, Unproved, claimed_issuer};
use super::user::{Role, User};

/// In bytes. A name goes into commits, job records and the log.
const LONGEST_NAME: usize = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Directory {
    #[serde(default)]
    issuers: Vec<Issuer>,
    users: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    /// Without one, each person whom the claims fit goes by their email address.
    name: Option<String>,
    role: Role,
    folders: Option<Vec<String>>,
    token_sha256: Option<String>,
    issuer: Option<String>,
    #[serde(default)]
    claims: BTreeMap<String, Value>,
}

pub enum Refusal {
    /// The token proves nothing.
    Unproved(String),
    /// The issuer knows the person, and the service does not.
    Stranger,
    /// The entry that fits has no name, and the token no verified address.
    Nameless,
    IssuerDown(String),
}

impl Directory {
    pub fn parse(yaml: &str) -> Result<Self> {
        let mut directory: Self = xldiff_contract::read_yaml(yaml).map_err(|why| anyhow!(why))?;
        directory.issuers.iter().try_for_each(Issuer::check)?;
        let for_page = directory.issuers.iter().filter(|it| it.sign_in);
        ensure!(for_page.count() <= 1, "only one issuer can have sign_in");
        for (number, entry) in (1..).zip(&mut directory.users) {
            let settled = entry.settle(&directory.issuers);
            settled.with_context(|| {
                format!(
                    "user {number} ({})",
                    entry.name.as_deref().unwrap_or("no name")
                )
            })?;
        }
        let mut hashes = Vec::from_iter(directory.users.iter().flat_map(|it| &it.token_sha256));
        hashes.sort();
        ensure!(
            hashes.windows(2).all(|it| it[0] != it[1]),
            "two users have the same token"
        );
        Ok(directory)
    }

    /// Gives the issuer at which the page signs people in, and the client's id there.
    pub fn sign_in(&self) -> Option<(&str, &str)> {
        self.issuers
            .iter()
            .find(|it| it.sign_in)
            .map(|it| (&*it.url, &*it.audience))
    }

    /// The first entry that fits counts.
    pub async fn user_of(&self, token: &str) -> Result<User, Refusal> {
        // Comparing digests takes no longer for a near miss.
        let hash = Some(sha256(token.as_bytes()));
        if let Some(entry) = self.users.iter().find(|it| it.token_sha256 == hash) {
            return entry.user(&Claims::new());
        }
        let url = claimed_issuer(token);
        let mut refusal = Refusal::Unproved(
            "this is no token of this service, nor a signed one of its issuers".to_owned(),
        );
        for issuer in self
            .issuers
            .iter()
            .filter(|it| url.as_ref() == Some(&it.url))
        {
            match issuer.verify(token).await {
                Ok(claims) => {
                    let fitting = self
                        .users
                        .iter()
                        .find(|it| it.issuer == url && it.fits(&claims));
                    return fitting.ok_or(Refusal::Stranger)?.user(&claims);
                }
                Err(Unproved::Invalid(why)) => refusal = Refusal::Unproved(why),
                Err(Unproved::IssuerDown(why)) => refusal = Refusal::IssuerDown(why),
            }
        }
        Err(refusal)
    }
}

impl Entry {
    /// Checks the entry, and brings it into the form in which it is compared.
    fn settle(&mut self, issuers: &[Issuer]) -> Result<()> {
        ensure!(
            self.name.as_deref().is_none_or(is_name),
            "a name has 1 to {LONGEST_NAME} bytes, and no <, > or control character"
        );
        ensure!(
            self.folders.as_ref().is_none_or(|it| !it.is_empty()),
            "folders is empty; leave it out to give all folders"
        );
        for folder in self.folders.iter_mut().flatten() {
            *folder = RepoPath::of_folder(folder)?.into();
        }
        ensure!(
            self.token_sha256.is_some() || !self.claims.is_empty(),
            "it needs token_sha256 or claims"
        );
        if let Some(hash) = &mut self.token_sha256 {
            hash.make_ascii_lowercase();
            ensure!(
                hash.len() == 64 && hash.bytes().all(|it| it.is_ascii_hexdigit()),
                "token_sha256 is not a SHA-256; xldiff token makes a token and its hash"
            );
            ensure!(self.name.is_some(), "a user with a token needs a name");
        }
        if self.claims.is_empty() {
            ensure!(
                self.issuer.is_none(),
                "it needs claims, or anyone with a token of the issuer would be this user"
            );
            return Ok(());
        }
        if let [only] = issuers {
            self.issuer.get_or_insert_with(|| only.url.clone());
        }
        ensure!(
            issuers
                .iter()
                .any(|it| self.issuer.as_ref() == Some(&it.url)),
            "its issuer must be the url of one of issuers"
        );
        Ok(())
    }

    fn fits(&self, claims: &Claims) -> bool {
        // YAML reads an id such as 4711 as a number, and most issuers send it as text.
        let spelled = |value: &Value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), String::from)
        };
        self.claims
            .iter()
            .all(|(name, wanted)| match claims.get(name) {
                _ if name == "email" => email(claims) == Some(spelled(wanted).to_lowercase()),
                Some(Value::Array(all)) => all.iter().any(|it| spelled(it) == spelled(wanted)),
                given => given.map(spelled) == Some(spelled(wanted)),
            })
    }

    fn user(&self, claims: &Claims) -> Result<User, Refusal> {
        let email =
            email(claims).or_else(|| Some(self.claims.get("email")?.as_str()?.to_lowercase()));
        let email = email.filter(|it| is_name(it));
        let full_name = claims.get("name").and_then(Value::as_str);
        Ok(User {
            name: Some(
                self.name
                    .clone()
                    .or(email.clone())
                    .ok_or(Refusal::Nameless)?,
            ),
            email,
            full_name: full_name.filter(|it| is_name(it)).map(String::from),
            role: self.role,
            folders: self.folders.clone().unwrap_or_default(),
        })
    }
}

fn is_name(name: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.trim().len())
        && !name.contains(|c: char| c.is_control() || "<>".contains(c))
}

/// Some issuers let people type any address, and then say that they have not verified it.
fn email(claims: &Claims) -> Option<String> {
    let is_doubted = claims
        .get("email_verified")
        .is_some_and(|it| *it == false || *it == "false");
    claims
        .get("email")?
        .as_str()
        .filter(|_| !is_doubted)
        .map(str::to_lowercase)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const ISSUER: &str = "issuers: [{url: 'https://login.example', audience: xldiff}]\n";

    #[test]
    fn an_entry_that_would_let_in_more_than_it_seems_to_is_refused() {
        for (users, words) in [
            ("[{name: a, role: read}]", "token_sha256 or claims"),
            (
                "[{name: a, role: read, token_sha256: the-token-itself}]",
                "not a SHA-256",
            ),
            (
                "[{role: read, claims: {sub: a}, folders: []}]",
                "folders is empty",
            ),
            ("[{role: read, claims: {sub: a}, folder: [a]}]", "folder"),
            (
                "[{role: read, claims: {sub: a}, issuer: 'https://other.example'}]",
                "one of issuers",
            ),
            ("[{claims: {sub: a}}]", "role"),
        ] {
            let refusal = Directory::parse(&format!("{ISSUER}users: {users}"))
                .err()
                .unwrap();
            assert!(
                format!("{refusal:#}").contains(words),
                "{users}: {refusal:#}"
            );
        }
    }

    #[test]
    fn a_person_is_known_by_their_address_and_full_name_too() {
        let users = "users: [{role: approve, claims: {groups: finance}}]";
        let directory = Directory::parse(&format!("{ISSUER}{users}")).unwrap();
        let user = |claims: Value| directory.users[0].user(claims.as_object().unwrap());
        let actor = user(json!({"email": "Audit@example.com", "name": "Group Audit"}))
            .ok()
            .unwrap()
            .actor();
        assert_eq!(
            [actor.name, actor.email, actor.full_name].map(Option::unwrap),
            ["audit@example.com", "audit@example.com", "Group Audit"]
        );
        assert!(matches!(
            user(json!({"name": "Group Audit"})),
            Err(Refusal::Nameless)
        ));
    }

    #[test]
    fn claims_fit_as_issuers_spell_them() {
        let users = "users: [{role: read, claims: {email: Audit@example.com, groups: finance, owner_id: 47}}]";
        let directory = Directory::parse(&format!("{ISSUER}{users}")).unwrap();
        let fits = |claims: Value| directory.users[0].fits(claims.as_object().unwrap());
        assert!(fits(
            json!({"email": "audit@example.com", "groups": ["it", "finance"], "owner_id": "47"})
        ));
        assert!(!fits(
            json!({"email": "audit@example.com", "groups": ["it"], "owner_id": "47"})
        ));
        assert!(!fits(
            json!({"email": "audit@example.com", "email_verified": false, "groups": "finance", "owner_id": 47})
        ));
    }
}
