//! A running stack, and the emulator's AWS APIs.

use std::ops::Deref;
use std::path::Path;

use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use serde_json::{Value, json};

use crate::support::*;

pub struct Stack {
    api: Api,
    about: Value,
    _emulator: Companion,
}

/// `MAX_UPLOAD_BYTES` is the template's `MaxUploadBytes`. Secrets keep their names.
fn parameter(setting: &str) -> String {
    if [
        "TOKENS",
        "SECRET",
        "SSH_KEY",
        "KNOWN_HOSTS",
        "USERS",
        "CALLBACK_URL",
    ]
    .iter()
    .any(|end| setting.ends_with(end))
    {
        return setting.to_owned();
    }
    let word = |word: &str| word[..1].to_owned() + &word[1..].to_lowercase();
    setting.split('_').map(word).collect()
}

impl Stack {
    pub fn with(settings: &[(&str, &str)]) -> Self {
        let programs = Path::new(env!("CARGO_BIN_EXE_xldiff-api"))
            .parent()
            .unwrap();
        let mut command = tool("python");
        command
            .arg(project("infra/emulate.py"))
            .arg("--programs")
            .arg(programs);
        for (name, value) in [("JOB_LEASE_SECONDS", "10")].iter().chain(settings) {
            command.arg(format!("{}={value}", parameter(name)));
        }
        let emulator = Companion::start(&mut command);
        let about: Value = serde_json::from_str(&emulator.greeting).unwrap();
        Self {
            api: Api::new(
                text(&about["url"]),
                about["token"].as_str(),
                text(&about["repo"]).into(),
            ),
            about,
            _emulator: emulator,
        }
    }

    /// The name, URL or id of one of the template's resources.
    pub fn resource(&self, name: &str) -> &str {
        text(&self.about["resources"][name])
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(text(&self.about["log"])).unwrap()
    }

    /// The emulator reads the service from a signature, and checks no more of it.
    pub fn aws(&self, service: &str, method: Method, path: &str) -> RequestBuilder {
        let signature = format!(
            "AWS4-HMAC-SHA256 Credential=test/20250101/us-east-1/{service}/aws4_request, \
             SignedHeaders=host, Signature=0"
        );
        let url = format!("{}/{path}", text(&self.about["endpoint"]));
        self.http
            .request(method, url)
            .header("authorization", signature)
    }

    /// One operation of SQS or DynamoDB.
    pub fn call(&self, service: &str, target: &str, input: Value) -> Value {
        let request = (self.aws(service, Method::POST, ""))
            .header("x-amz-target", target)
            .header("content-type", "application/x-amz-json-1.0");
        body(request.body(input.to_string()).send().unwrap(), 200)
    }

    pub fn send_message(&self, queue: &str, job_id: &str) {
        let message = json!({ "QueueUrl": self.resource(queue), "MessageBody": job_id });
        self.call("sqs", "AmazonSQS.SendMessage", message);
    }

    /// Returns once the function has.
    pub fn invoke(&self, function: &str, event: Value) {
        let path = format!(
            "2015-03-31/functions/{}/invocations",
            self.resource(function)
        );
        let response = self
            .aws("lambda", Method::POST, &path)
            .json(&event)
            .send()
            .unwrap();
        let failed = response.headers().contains_key("x-amz-function-error");
        assert!(response.status() == 200 && !failed, "{:?}", response.text());
    }
}

impl Deref for Stack {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}
