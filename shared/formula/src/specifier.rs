//! The brackets of a structured reference.

/// Both lists are in lower case, since Excel takes them in any.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Specifier {
    /// Such as `#totals`. `@` is `#this row`.
    pub items: Vec<String>,
    /// One column, or the two ends of several.
    pub columns: Vec<String>,
}

impl Specifier {
    /// Whether it means the row that its formula stands in.
    pub fn is_this_row(&self) -> bool {
        self.items.iter().any(|item| item == "#this row")
    }

    /// Reads the text of a [`crate::TokenKind::Specifier`] token.
    pub fn parse(text: &str) -> Self {
        let mut this = Self::default();
        let (mut word, mut is_item, mut chars) = (String::new(), false, text.chars());
        while let Some(c) = chars.next() {
            match c {
                '\'' => word.extend(chars.next()),
                '@' if word.trim().is_empty() => this.items.push("#this row".to_owned()),
                // What stands before an inner bracket only separates.
                '[' => word.clear(),
                ']' => {
                    let list = if std::mem::take(&mut is_item) {
                        &mut this.items
                    } else {
                        &mut this.columns
                    };
                    list.extend(
                        Some(std::mem::take(&mut word).trim().to_lowercase())
                            .filter(|word| !word.is_empty()),
                    );
                }
                _ => {
                    is_item |= c == '#' && word.trim().is_empty();
                    word.push(c);
                }
            }
        }
        this
    }

    /// The text of a specifier with some columns under other names. `rename` gets each in lower case.
    pub fn with_columns<'a>(text: &str, rename: impl Fn(&str) -> Option<&'a str>) -> String {
        let (mut out, mut word_start, mut is_escaped) = (String::new(), None, false);
        for c in text.chars() {
            match c {
                _ if std::mem::take(&mut is_escaped) => {}
                '\'' => is_escaped = true,
                '[' => word_start = Some(out.len() + 1),
                '@' if word_start == Some(out.len()) => word_start = Some(out.len() + 1),
                ']' => {
                    let start = word_start.take().unwrap_or(out.len());
                    let columns = Self::parse(&format!("[{}]", &out[start..])).columns;
                    if let Some(name) = columns.first().and_then(|column| rename(column)) {
                        out.truncate(start);
                        // Outside brackets of its own, a name may hold only letters and digits.
                        let needs_brackets =
                            out.ends_with('@') && !name.chars().all(char::is_alphanumeric);
                        out.extend(needs_brackets.then_some('['));
                        for c in name.chars() {
                            out.extend("[]#'@".contains(c).then_some('\''));
                            out.push(c);
                        }
                        out.extend(needs_brackets.then_some(']'));
                    }
                }
                _ => {}
            }
            out.push(c);
        }
        out
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_renamed_column_is_escaped_and_the_rest_keeps_its_spelling() {
        let renamed = |text| Specifier::with_columns(text, |it| (it == "qty").then_some("# sold"));
        assert_eq!(
            renamed("[[#Totals], [Qty]:[Price]]"),
            "[[#Totals], ['# sold]:[Price]]"
        );
        assert_eq!(renamed("[@Qty]"), "[@['# sold]]");
    }

    #[test]
    fn items_and_columns_are_told_apart() {
        let Specifier { items, columns } = Specifier::parse("[[#Totals], ['#1 a']b]:[Qty]]");
        assert_eq!(
            (items, columns),
            (vec!["#totals".into()], vec!["#1 a]b".into(), "qty".into()])
        );
        assert_eq!(
            Specifier::parse("[@[Qty]]"),
            Specifier::parse("[[#This Row],[qty]]")
        );
    }
}
