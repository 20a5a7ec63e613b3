//! `xldiff token`

use anyhow::Result;

use crate::output::{self, Destination::Stdout};

pub fn run() -> Result<u8> {
    let token = xldiff_local::new_token()?;
    let hash = xldiff_snapshot::sha256(token.as_bytes());
    Stdout.write(|out| writeln!(out, "token: {token}\ntoken_sha256: {hash}"))?;
    output::say(
        "note",
        "give the token to its user, and put the hash in USERS; the token is kept nowhere",
    );
    Ok(0)
}
