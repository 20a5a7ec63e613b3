//! The two gates. The machine writes only `verification`, and people only `reviews` and `publication`.

use jiff::Timestamp;
use xldiff_snapshot::folded;

use crate::error::{Refusal, Result};
use crate::leaks;
use crate::records::{Evidence, Publication, Review, State, Status, Verdict, Verification};
use crate::rule::Rule;

/// Words of a name or an address that show it to be a program's.
const BOT_WORDS: [&str; 10] = [
    "bot",
    "robot",
    "automation",
    "actions",
    "dependabot",
    "renovate",
    "jenkins",
    "copilot",
    "codex",
    "chatgpt",
];
/// Coding agents sign with these addresses. GitHub's for people has `users.` after the `@`.
const BOT_ADDRESSES: [&str; 4] = ["<noreply@", "<no-reply@", "<ci@", "<cursoragent@"];

fn is_bot(who: &str) -> bool {
    let who = who.to_lowercase();
    who.split(|c: char| !c.is_alphanumeric())
        .any(|word| BOT_WORDS.contains(&word))
        || BOT_ADDRESSES.iter().any(|start| who.contains(start))
}

fn person(who: &str) -> Result<String> {
    match who.trim() {
        "" => Err(Refusal::of("it needs the name of a person")),
        bot if is_bot(bot) => Err(Refusal(format!(
            "{bot} is a bot, and only a person can pass a rule"
        ))),
        name => Ok(name.to_owned()),
    }
}

/// `A. Name <a@example.com>` in git is `A. Name` in a review sheet.
fn is_same_person(one: &str, other: &str) -> bool {
    let name = |who: &str| folded(who.split('<').next().unwrap_or(who));
    name(one) == name(other)
}

impl Rule {
    pub fn status(&self) -> Status {
        match self.evidence() {
            [] => Status::Unverified,
            all if all.iter().any(|it| it.faults > 0) => Status::Failed,
            _ => self
                .written
                .verification
                .as_ref()
                .map_or(Status::Unverified, |it| it.status),
        }
    }

    /// For the contract as it is now.
    pub fn evidence(&self) -> &[Evidence] {
        match &self.written.verification {
            Some(it) if it.version == self.contract_version() => &it.evidence,
            _ => &[],
        }
    }

    /// Each person's last, of the rule as it is now.
    pub fn reviews(&self) -> Vec<&Review> {
        let (version, mut standing) = (self.version(), Vec::<&Review>::new());
        for review in self
            .written
            .reviews
            .iter()
            .filter(|it| it.version == version && !is_bot(&it.by))
        {
            standing.retain(|earlier| !is_same_person(&earlier.by, &review.by));
            standing.push(review);
        }
        standing
    }

    pub fn state(&self) -> State {
        let reviews = self.reviews();
        let has = |verdict| reviews.iter().any(|it| it.verdict == verdict);
        match &self.written.publication {
            Some(it) if it.deprecated => State::Deprecated,
            _ if has(Verdict::Rejected) => State::Rejected,
            Some(it)
                if has(Verdict::Approved) && it.version == self.version() && !is_bot(&it.by) =>
            {
                State::Published
            }
            _ if has(Verdict::Question) => State::InReview,
            _ if has(Verdict::Approved) => State::Approved,
            _ => State::Draft,
        }
    }

    /// Why it is not reused. `None` if it is.
    pub fn obstacle(&self) -> Option<&'static str> {
        match self.state() {
            State::Deprecated => Some("it is deprecated"),
            state => self
                .bar_to_publishing()
                .or((state != State::Published).then_some("it is not published")),
        }
    }

    fn bar_to_publishing(&self) -> Option<&'static str> {
        let has = |verdict| self.reviews().iter().any(|it| it.verdict == verdict);
        let was_approved = self
            .written
            .reviews
            .iter()
            .any(|it| it.verdict == Verdict::Approved);
        Some(match self.status() {
            _ if was_approved && self.reviews().is_empty() => {
                "it has changed since it was approved"
            }
            Status::Unverified => "it is not verified",
            Status::Failed => "it failed when it was last verified",
            _ if has(Verdict::Rejected) => "a reviewer rejects it",
            _ if self.state() == State::InReview => "a reviewer has a question",
            _ if !has(Verdict::Approved) => "no one has approved it",
            _ if self.owner().is_none() => "it has no owner",
            _ => return None,
        })
    }

    /// Whether people once published it, and did not take it back.
    pub fn was_published(&self) -> bool {
        self.written
            .publication
            .as_ref()
            .is_some_and(|it| !it.deprecated)
    }

    /// Its own until it is published, and those of its reviewers.
    pub fn open_questions(&self) -> Vec<String> {
        let is_open = !matches!(self.state(), State::Published | State::Deprecated);
        let own = self.written.questions.iter().filter(|_| is_open).cloned();
        let asked = self
            .reviews()
            .into_iter()
            .filter(|it| it.verdict == Verdict::Question);
        own.chain(asked.map(|it| format!("{} ({})", it.note.as_deref().unwrap_or("?"), it.by)))
            .collect()
    }

    /// The first gate. The evidence takes the place of all that there was.
    pub fn record_verification(&mut self, evidence: Vec<Evidence>) -> Result<()> {
        let status = match evidence.iter().any(|it| it.faults > 0) {
            true => Status::Failed,
            false => Status::Verified,
        };
        let version = self.contract_version();
        self.set(
            "verification",
            Verification {
                status,
                version,
                evidence,
            },
        )
    }

    /// The second gate. The same verdict again changes nothing.
    pub fn review(
        &mut self,
        verdict: Verdict,
        by: &str,
        note: Option<&str>,
        at: Timestamp,
    ) -> Result<()> {
        let note = note
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .map(String::from);
        if let Some(leak) = note.as_deref().and_then(leaks::in_text) {
            return Err(Refusal(format!(
                "the note holds {leak}, and the registry is to hold none"
            )));
        }
        match (verdict, self.status()) {
            (Verdict::Approved, Status::Verified) => {}
            (Verdict::Approved, status) => {
                return Err(Refusal(format!(
                    "its status is {status}, and only a verified rule can be approved"
                )));
            }
            _ if note.is_none() => {
                return Err(Refusal::of("a rejection or a question needs a note"));
            }
            _ => {}
        }
        let by = person(by)?;
        if self
            .reviews()
            .iter()
            .any(|it| is_same_person(&it.by, &by) && (it.verdict, &it.note) == (verdict, &note))
        {
            return Ok(());
        }
        let mut reviews = self.written.reviews.clone();
        reviews.push(Review {
            verdict,
            by,
            at,
            note,
            version: self.version(),
        });
        self.set("reviews", reviews)
    }

    pub fn set_owner(&mut self, owner: &str) -> Result<()> {
        self.set("owner", owner.trim())
    }

    pub fn publish(&mut self, by: &str, at: Timestamp) -> Result<()> {
        match (self.bar_to_publishing(), self.state()) {
            (Some(why), _) => Err(Refusal::of(why)),
            (None, State::Published) => person(by).map(drop),
            (None, _) => self.sign(by, at, false),
        }
    }

    pub fn deprecate(&mut self, by: &str, at: Timestamp) -> Result<()> {
        self.sign(by, at, true)
    }

    fn sign(&mut self, by: &str, at: Timestamp, deprecated: bool) -> Result<()> {
        let (by, version) = (person(by)?, self.version());
        self.set(
            "publication",
            Publication {
                by,
                at,
                deprecated,
                version,
            },
        )
    }
}

#[test]
fn a_bot_is_told_by_whole_words_of_its_name_or_address() {
    for bot in [
        "github-actions[bot] <1+github-actions[bot]@users.noreply.github.com>",
        "Agent <noreply@example.com>",
        "release-bot",
    ] {
        assert!(is_bot(bot), "{bot}");
    }
    for person in [
        "Abbot <abbot@example.com>",
        "Controller <1+controller@users.noreply.github.com>",
    ] {
        assert!(!is_bot(person), "{person}");
    }
}
