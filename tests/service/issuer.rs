//! Tokens of an OpenID Connect issuer that must not be believed.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use reqwest::blocking::Response;

use crate::Server;
use crate::support::*;

fn me(server: &Server, token: &str) -> Response {
    server.with_token(token).get("me", &[])
}

#[test]
fn a_token_counts_only_if_it_is_signed_current_and_for_us() {
    let (issuer, other) = (Issuer::start(), Issuer::start());
    let server = Server::with(&[("USERS", &issuer.users())]);
    let token = issuer.token("xldiff");
    assert_eq!(body(me(&server, &token), 200)["name"], "pipeline");
    assert_eq!(body(server.get("sign-in", &[]), 200)["issuer"], issuer.url);

    let [header, claims, signature] = Vec::from_iter(token.split('.'))[..] else {
        panic!("{token}")
    };
    let other_claims = issuer.token("xldiff").split('.').nth(1).unwrap().to_owned();
    let with_algorithm = |name: &str| BASE64.encode(format!(r#"{{"alg":"{name}"}}"#));
    let for_payroll = issuer.token("payroll");
    issuer.control("clock?seconds=-7200");
    for (token, words) in [
        (for_payroll, "audience"),
        (issuer.token("xldiff"), "expired"),
        (other.token("xldiff"), "no token of this service"),
        (format!("{header}.{claims}."), "signature"),
        (format!("{header}.{other_claims}.{signature}"), "signature"),
        (format!("{}.{claims}.", with_algorithm("none")), "token"),
        (
            format!("{}.{claims}.{signature}", with_algorithm("HS256")),
            "public key",
        ),
    ] {
        assert_refused(me(&server, &token), 401, words);
    }
    let strict = Server::with(&[("USERS", &other.users().replace("sub: ci", "sub: release"))]);
    assert_refused(
        me(&strict, &other.token("xldiff")),
        403,
        "no user of this service",
    );
}

#[test]
fn a_new_key_is_fetched_and_the_old_one_then_fails() {
    let issuer = Issuer::start();
    let server = Server::with(&[("USERS", &issuer.users())]);
    let old = issuer.token("xldiff");
    body(me(&server, &old), 200);
    issuer.control("rotate");
    let new = issuer.token("xldiff");
    eventually("the new key", || {
        (me(&server, &new).status() == 200).then_some(())
    });
    assert_refused(me(&server, &old), 401, "key that its issuer does not have");
}

#[test]
fn an_issuer_that_is_down_lets_in_only_what_its_known_keys_prove() {
    let issuer = Issuer::start();
    let (users, token) = (issuer.users(), issuer.token("xldiff"));
    let informed = Server::with(&[("USERS", &users)]);
    body(me(&informed, &token), 200);
    drop(issuer);
    body(me(&informed, &token), 200);
    let uninformed = Server::with(&[("USERS", &users), ("API_TOKENS", "spare")]);
    assert_refused(me(&uninformed, &token), 503, "cannot get the keys");
    body(me(&uninformed, "spare"), 200);
}
