//! The parent, as the child sees it.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, PoisonError};

use serde::de::DeserializeOwned;

use super::protocol::{Question, Report};
use crate::job::Stage;

pub(super) struct Parent {
    answers: Mutex<Receiver<String>>,
}

impl Parent {
    /// From now on, this process ends as soon as its standard input does.
    pub fn listen() -> Self {
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || {
            for line in io::stdin().lines().map_while(Result::ok) {
                let _ = sender.send(line);
            }
            std::process::exit(1);
        });
        let answers = Mutex::new(answers);
        Self { answers }
    }

    /// `then` runs before any other question is asked. An error is a message for the user.
    pub fn ask<T: DeserializeOwned, R>(
        &self,
        question: Question,
        then: impl FnOnce(T) -> Result<R, String>,
    ) -> Result<R, String> {
        let answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let ask = || {
            send(&Report::Ask(question))?;
            anyhow::Ok(serde_json::from_str::<Result<T, String>>(&answers.recv()?)?)
        };
        then(ask().map_err(|error| error.to_string())??)
    }
}

pub(super) fn enter(stage: Stage) {
    // If the parent is gone, so are we in a moment.
    let _ = send(&Report::Stage(stage));
}

pub(super) fn send(report: &Report) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string(report)?)
}
