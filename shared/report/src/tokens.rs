//! How many tokens a language model makes of a text, without the megabytes of its vocabulary.

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    Digit,
    Space,
    Sign,
    /// Anything beyond ASCII.
    Other,
}

fn class(c: char) -> Class {
    match c {
        'a'..='z' | 'A'..='Z' => Class::Letter,
        '0'..='9' => Class::Digit,
        ' ' => Class::Space,
        _ if c.is_ascii() => Class::Sign,
        _ => Class::Other,
    }
}

/// Tokenisers cut text into runs of letters, digits and signs, and then cut the long runs.
pub(crate) fn estimate(text: &str) -> usize {
    let classes = Vec::from_iter(text.chars().map(class));
    let runs = Vec::from_iter(classes.chunk_by(|a, b| a == b));
    let tokens = |(index, run): (usize, &&[Class])| {
        let next = runs.get(index + 1).map(|next| next[0]);
        match run[0] {
            Class::Letter => run.len().div_ceil(7),
            Class::Digit => run.len().div_ceil(3),
            // A space is part of the token after it, unless that is a number.
            Class::Space => usize::from(next == Some(Class::Digit)),
            Class::Sign => run.len().div_ceil(2),
            Class::Other => run.len().div_ceil(2),
        }
    };
    runs.iter().enumerate().map(tokens).sum()
}
