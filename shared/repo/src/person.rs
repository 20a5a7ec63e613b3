//! Who a commit is by.

use jiff::Timestamp;

/// An author or committer.
#[derive(Clone, Debug)]
pub struct Person {
    pub name: String,
    pub email: String,
}

impl Person {
    /// Reads `Name <email>`, a name alone or an address alone.
    pub(crate) fn parse(text: &str) -> Self {
        let (name, email) = match text.split_once('<') {
            Some(parts) => parts,
            None if text.contains('@') => (text, text),
            None => (text, ""),
        };
        let name = if name.trim().is_empty() { email } else { name };
        Self {
            name: name.to_owned(),
            email: email.to_owned(),
        }
    }

    pub(crate) fn at(&self, time: Timestamp) -> gix::actor::Signature {
        let plain = |text: &str| {
            let text = text.replace(|c: char| c.is_control() || c == '<' || c == '>', " ");
            text.trim().into()
        };
        gix::actor::Signature {
            name: plain(&self.name),
            email: plain(&self.email),
            time: gix::date::Time::new(time.as_second().max(0), 0),
        }
    }
}
