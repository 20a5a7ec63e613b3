//! A file that is too large for a git host is kept in parts: `workbook.xlsx.part-001-of-003`.

use std::collections::BTreeMap;

const MARK: &str = ".part-";

/// The names and contents under which to keep a file, none larger than `most` bytes. A text is cut
/// at its line ends, so that git can still show each part.
pub fn split<'a>(name: &str, mut bytes: &'a [u8], most: usize) -> Vec<(String, &'a [u8])> {
    if bytes.len() <= most {
        return vec![(name.to_owned(), bytes)];
    }
    let mut parts = Vec::new();
    while bytes.len() > most {
        let line_end = bytes[..most].iter().rposition(|&byte| byte == b'\n');
        let length = line_end.filter(|&at| at > most / 2);
        let (part, rest) = bytes.split_at(length.map_or(most, |at| at + 1));
        parts.push(part);
        bytes = rest;
    }
    parts.push(bytes);
    let count = parts.len();
    let named = |(number, part)| (format!("{name}{MARK}{number:03}-of-{count:03}"), part);
    (1_usize..).zip(parts).map(named).collect()
}

/// A file that lacks one of its parts.
#[derive(Debug, thiserror::Error)]
#[error("a part of {0} is missing")]
pub struct MissingPart(String);

/// Each whole file's path, with the items that hold it in their order.
pub fn gather<T>(
    stored: impl IntoIterator<Item = (String, T)>,
) -> Result<BTreeMap<String, Vec<T>>, MissingPart> {
    let mut files: BTreeMap<String, BTreeMap<(usize, usize), T>> = BTreeMap::new();
    for (path, item) in stored {
        let (whole, number, count) = as_part(&path).unwrap_or((&path, 1, 1));
        let parts = files.entry(whole.to_owned()).or_default();
        parts.insert((number, count), item);
    }
    let complete = |(path, parts): (String, BTreeMap<_, T>)| {
        let expected = (1..=parts.len()).map(|number| (number, parts.len()));
        match parts.keys().copied().eq(expected) {
            true => Ok((path, parts.into_values().collect())),
            false => Err(MissingPart(path)),
        }
    };
    files.into_iter().map(complete).collect()
}

/// The whole file's path, this part's number, and how many there are.
fn as_part(path: &str) -> Option<(&str, usize, usize)> {
    let (whole, place) = path.rsplit_once(MARK)?;
    let (number, count) = place.split_once("-of-")?;
    Some((whole, number.parse().ok()?, count.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_cut_at_line_ends_and_joined_again() {
        let text = b"A1\t1000\nA2\t2000\nA3\t3000\n";
        let parts = split("values.txt", text, 12);
        assert_eq!(
            parts[1],
            ("values.txt.part-002-of-003".into(), &text[8..16])
        );
        let files = gather(parts.into_iter().rev()).unwrap();
        assert_eq!(files["values.txt"].concat(), text);
    }

    #[test]
    fn a_lost_last_part_is_noticed() {
        let mut parts = split("workbook.xlsx", &[0; 10], 4);
        parts.pop();
        let error = gather(parts).unwrap_err();
        assert_eq!(error.to_string(), "a part of workbook.xlsx is missing");
    }
}
