//! A file's name without the marks that people and programs put on a copy: `Copy of Budget v7 FINAL (2).xlsx`
//! is a `Budget.xlsx`.

const MARKS: [&str; 24] = [
    "copy", "kopie", "copie", "copia", "cópia", "final", "draft", "new", "old", "latest",
    "updated", "revised", "reviewed", "rev", "edited", "backup", "v", "version", "neu", "alt",
    "entwurf", "wip", "signed", "approved",
];
/// These stand after a word for "copy".
const JOINERS: [&str; 4] = ["of", "von", "de", "di"];
/// A new workbook is called so until someone names it.
const BLANKS: [&str; 7] = [
    "book", "mappe", "classeur", "libro", "pasta", "untitled", "workbook",
];

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct CopyName {
    /// It is empty, or ends in `/`.
    folder: String,
    stem: String,
    extension: String,
    /// These are in lower case.
    words: Vec<String>,
}

/// Whether a word in lower case, such as `final` or `v7`, marks a copy.
pub fn is_mark_of_copy(word: &str) -> bool {
    MARKS.contains(&word.trim_end_matches(|c: char| c.is_ascii_digit()))
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|it| it.is_ascii_digit())
}

impl CopyName {
    pub fn new(path: &str) -> Self {
        let (folder, file) = path.split_at(path.rfind('/').map_or(0, |it| it + 1));
        let (whole, extension) = file.rsplit_once('.').unwrap_or((file, ""));
        let mut kept: Vec<&str> = Vec::new();
        let mut is_after_mark = false;
        let all = Vec::from_iter(
            whole
                .split([' ', '_', '-', '.', ','])
                .filter(|it| !it.is_empty()),
        );
        let is_year = |word: &str| word.len() == 4 && is_number(word);
        let is_day = |word: &str| word.len() == 2 && is_number(word);
        let date = all.windows(3).position(|it| {
            is_day(it[1])
                && ((is_year(it[0]) && is_day(it[2])) || (is_day(it[0]) && is_year(it[2])))
        });
        for (index, &word) in all.iter().enumerate() {
            let lower = word.trim_matches(['(', ')', '[', ']']).to_lowercase();
            let is_stamp = is_number(&lower)
                && (word.starts_with('(')
                    || lower.len() >= 8
                    || (is_after_mark && lower.len() < 4));
            is_after_mark = is_mark_of_copy(&lower)
                || is_stamp
                || (is_after_mark && JOINERS.contains(&&*lower));
            kept.extend(
                (!is_after_mark && !date.is_some_and(|it| (it..it + 3).contains(&index)))
                    .then_some(word),
            );
        }
        let mut words = Vec::from_iter(kept.iter().map(|it| it.to_lowercase()));
        if words.iter().all(|it| {
            BLANKS.contains(&it.trim_end_matches(|c: char| c.is_ascii_digit()))
                || (is_number(it) && words.len() > 1)
        }) {
            words.clear();
        }
        let stem = if kept.is_empty() || kept.len() == all.len() {
            whole.to_owned()
        } else {
            kept.join(if whole.contains(' ') { " " } else { "_" })
        };
        Self {
            folder: folder.to_owned(),
            stem,
            extension: extension.to_owned(),
            words,
        }
    }

    pub fn says_nothing(&self) -> bool {
        self.words.is_empty()
    }

    pub fn is_namesake(&self, other: &Self) -> bool {
        !self.says_nothing() && self.folder == other.folder && self.words == other.words
    }

    /// `Budget` is within `Budget Sales team`.
    pub fn is_within(&self, other: &Self) -> bool {
        self.words.iter().all(|it| other.words.contains(it))
    }

    /// A year names a workbook of its own, and any other number may count versions.
    pub fn differs_by_numbers(&self, other: &Self) -> bool {
        let counts = |word: &str| is_number(word) && word.len() < 4;
        self.words.len() == other.words.len()
            && self
                .words
                .iter()
                .zip(&other.words)
                .all(|(a, b)| a == b || (counts(a) && counts(b)))
    }

    /// The shortest of a workbook's names is taken to be its own.
    pub fn length(&self) -> (bool, usize, usize) {
        (self.says_nothing(), self.folder.len(), self.words.len())
    }

    /// `count` tells apart the workbooks that would have one name.
    pub fn spell(&self, count: usize) -> String {
        let count = if count > 1 {
            format!(" ({count})")
        } else {
            String::new()
        };
        format!("{}{}{count}.{}", self.folder, self.stem, self.extension)
    }
}

#[test]
fn the_marks_of_a_copy_are_left_out() {
    let copies = [
        "Copy of Budget v7 FINAL (2)",
        "Budget_v1.2",
        "Budget 2026-03-01",
        "Budget - Copy",
        "20260301 Budget",
        "Budget rev 3",
    ];
    for name in copies {
        assert_eq!(
            CopyName::new(&format!("{name}.xlsx")).spell(1),
            "Budget.xlsx",
            "{name}"
        );
    }
    assert_eq!(
        CopyName::new("a/Budget 2026 v2.xlsm").spell(2),
        "a/Budget 2026 (2).xlsm"
    );
    assert!(CopyName::new("Book3.xlsx").says_nothing());
}
