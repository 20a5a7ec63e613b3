//! Masks the passwords and keys in connection strings, addresses and queries.

use std::sync::LazyLock;

use regex_lite::Regex;
use xldiff_snapshot::{ScriptKind, Snapshot};

const MASK: &str = "********";
const NAMES: &str = r"(?:password|passwd|pwd|secret|token|(?:api|account|access|subscription|functions)[-_ ]?key|authorization|\bsig)";

/// Each pattern's first group is kept, and the rest of its match is the secret.
fn patterns(patterns: &[&str]) -> Vec<Regex> {
    let compile = |pattern: &&str| Regex::new(&format!("(?i){}", pattern.replace("NAME", NAMES)));
    patterns
        .iter()
        .map(compile)
        .collect::<Result<_, _>>()
        .expect("the patterns are constants")
}

const USER_INFO: &str = r#"(://[^/:@\s"]*:)[^/\s"]+(@)"#;
const BEARER: &str = r"(\bBearer )[\w.~+/=-]{8,}";
const JSON: &str = r#"(NAME"+\s*:\s*"+)[^"]+"#;

static IN_TEXT: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let pair = r#"(NAME\s*=\s*)(?:""[^"]+""|"(?:[^"]|"")+"|'(?:[^']|'')+'|\{(?:[^}]|\}\})+\}|[^;"\s][^;"\n]*)"#;
    patterns(&[pair, USER_INFO, BEARER, JSON])
});

static IN_ADDRESS: LazyLock<Vec<Regex>> =
    LazyLock::new(|| patterns(&[r"([?&;#][\w.-]*?NAME=)[^&#\s]+", USER_INFO]));

/// In code only literals are secrets: `Password = Prompt()` is logic, and must stay visible.
static IN_CODE: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let literal = r#"(NAME"?\s*=\s*")(?:[^"]|"")+"#;
    let in_address = r#"([?&][\w.-]*?NAME=)[^&"\s]+"#;
    let in_connection = r#"([;"]\s*[\w ]*?NAME=)(?:\{[^}]+\}|[^;"\n]+)"#;
    patterns(&[in_address, in_connection, literal, USER_INFO, BEARER, JSON])
});

static IS_NAME: LazyLock<Vec<Regex>> = LazyLock::new(|| patterns(&["NAME$"]));
static LITERAL: LazyLock<Vec<Regex>> =
    LazyLock::new(|| patterns(&[r#"(?s)^((?:\[.*?\]\s*)?(?:let\s+\w+\s*=\s*)?")(?:[^"]|"")+"#]));

fn mask(text: &str, patterns: &[Regex]) -> String {
    patterns.iter().fold(text.to_owned(), |text, pattern| {
        pattern
            .replace_all(&text, format!("${{1}}{MASK}${{2}}"))
            .into_owned()
    })
}

/// For a connection string or a command.
pub fn in_text(text: &str) -> String {
    mask(text, &IN_TEXT)
}

pub fn in_address(address: &str) -> String {
    if !address.contains(['=', '@']) {
        return address.to_owned();
    }
    mask(address, &IN_ADDRESS)
}

/// For M code. A query that is only a literal, and is named like a secret, is one.
pub fn in_query(name: &str, code: &str) -> String {
    let code = mask(code, &IN_CODE);
    if IS_NAME.iter().any(|pattern| pattern.is_match(name)) {
        return mask(&code, &LITERAL);
    }
    code
}

pub fn warn_of_secrets(snapshot: &mut Snapshot) {
    let on_sheets = snapshot.sheets.iter().flat_map(|sheet| &sheet.objects);
    let fields = snapshot
        .objects
        .iter()
        .chain(on_sheets)
        .flat_map(|object| object.fields.iter());
    let fields = fields.filter(|field| !matches!(field.key.as_str(), "text" | "reply"));
    let queries = snapshot
        .scripts
        .iter()
        .filter(|it| it.kind == ScriptKind::Query);
    let queries = queries.filter_map(|query| query.code.as_deref());
    if fields
        .map(|field| field.value.as_str())
        .chain(queries)
        .any(|text| text.contains(MASK))
    {
        let warning = "a password or key in a connection, link or query is masked in the text, \
            but the original workbook still holds it";
        snapshot.warnings.push(warning.to_owned());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_connection_string_loses_only_its_secrets() {
        for secret in [
            "PWD=hunter2",
            "Password = \"hun;ter2\"",
            "pwd={hun;ter2}",
            "AccountKey=ter2==",
        ] {
            let masked = in_text(&format!("Server=db;{secret};UID=ann"));
            assert!(!masked.contains("ter2"), "{masked}");
            assert!(masked.starts_with("Server=db;") && masked.ends_with("********;UID=ann"));
        }
        assert_eq!(in_text("Password=\"\";UID=ann"), "Password=\"\";UID=ann");
    }

    #[test]
    fn an_address_loses_its_password_and_tokens() {
        assert_eq!(
            in_address("https://ann:p@ss@example.com/a?access_token=abc&page=2"),
            "https://ann:********@example.com/a?access_token=********&page=2"
        );
        assert_eq!(
            in_address("mailto:ann@example.com"),
            "mailto:ann@example.com"
        );
    }

    #[test]
    fn a_query_keeps_its_logic() {
        let code = r#"Web.Contents("https://example.com?apikey=k1&q=1", [Headers=[#"x-api-key"="k2", Token=Fetch()]]), Odbc.Query("dsn=a;pwd=k3", q)"#;
        let masked = ["k1", "k2", "k3"]
            .iter()
            .fold(code.to_owned(), |code, key| code.replace(key, MASK));
        assert_eq!(in_query("Sales", code), masked);
        assert_eq!(
            in_query("Db Password", r#""k" meta [A=1]"#),
            r#""********" meta [A=1]"#
        );
    }
}
