//! The model's script, in which each measure is a statement: `CREATE MEASURE 'Sales'[Total]=SUM([Amount]);`

use std::sync::LazyLock;

use regex_lite::Regex;

const COMMENT: &str = r"--.*|//.*|/\*(?s:.*?)\*/";
const TABLE: &str = r"'(?:[^']|'')*'";
const NAME: &str = r"\[(?:[^\]]|\]\])*\]";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r#"(?:\s|{COMMENT})*((?:{COMMENT}|{TABLE}|{NAME}|"[^"]*"|[^;])*)(?:;|\z)"#
    ))
});
static MEASURE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?is)^CREATE\s+MEASURE\s+(?:{NAME}\.)?({TABLE}|[^'\[]+)({NAME})\s*=(.*)"
    ))
});

#[derive(Debug, PartialEq)]
pub struct Measure {
    pub table: String,
    pub name: String,
    pub dax: String,
}

/// Each statement, without the comments before it.
pub fn statements(script: &str) -> impl Iterator<Item = &str> {
    let all = STATEMENT.captures_iter(script).filter_map(|it| it.get(1));
    all.map(|it| it.as_str().trim()).filter(|it| !it.is_empty())
}

pub fn measure(statement: &str) -> Option<Measure> {
    let (_, [table, name, dax]) = MEASURE.captures(statement)?.extract();
    let quoted = table
        .strip_prefix('\'')
        .and_then(|it| it.strip_suffix('\''));
    Some(Measure {
        table: quoted.unwrap_or(table.trim()).replace("''", "'"),
        name: name[1..name.len() - 1].replace("]]", "]"),
        dax: dax.trim().to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_semicolon_in_a_name_a_string_or_a_comment_ends_no_measure() {
        let script = "-- it's generated;\nCREATE MEASURE [Model].'Q1''s'[A;]]]=\"x;\" // why; not\n& [b;];\n\
            CREATE MEASURE Sales[B] = 1; CREATE KPI X;";
        let all = Vec::from_iter(statements(script));
        let measures = all.iter().filter_map(|it| measure(it));
        assert_eq!(
            Vec::from_iter(measures.map(|it| [it.table, it.name, it.dax])),
            [
                ["Q1's", "A;]", "\"x;\" // why; not\n& [b;]"],
                ["Sales", "B", "1"]
            ]
        );
        assert_eq!(all[2], "CREATE KPI X");
    }
}
