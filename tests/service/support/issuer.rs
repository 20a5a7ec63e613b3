//! A real OpenID Connect issuer on loopback.

use std::process::Command;

use super::{Api, Companion, body, project, text};

pub struct Issuer {
    pub url: String,
    http: reqwest::blocking::Client,
    _process: Companion,
}

impl Issuer {
    pub fn start() -> Self {
        let process =
            Companion::start(Command::new("node").arg(project("web/tests/support/issuer.js")));
        Self {
            url: process.greeting.clone(),
            http: Api::new("", None, "".into()).http,
            _process: process,
        }
    }

    /// A `USERS` in which the issuer's client `ci` may submit.
    pub fn users(&self) -> String {
        format!(
            "issuers: [{{url: '{}', audience: xldiff, sign_in: true}}]\nusers: [{{name: pipeline, role: submit, claims: {{sub: ci}}}}]",
            self.url
        )
    }

    /// A token such as a CI job has.
    pub fn token(&self, audience: &str) -> String {
        let request = self
            .http
            .post(format!("{}/token", self.url))
            .basic_auth("ci", Some("ci"));
        let request = request.header("content-type", "application/x-www-form-urlencoded");
        let response = request
            .body(format!(
                "grant_type=client_credentials&resource=urn:{audience}"
            ))
            .send();
        text(&body(response.unwrap(), 200)["access_token"]).to_owned()
    }

    pub fn control(&self, route: &str) {
        assert_eq!(
            self.http
                .get(format!("{}/{route}", self.url))
                .send()
                .unwrap()
                .status(),
            200
        );
    }
}
