//! The files of `web/` that draw a report. The web page loads them one by one, and the report holds
//! them joined.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::chart_page::policy_hash;

/// A file of `web/`: its path there, and its text.
pub type WebFile = (&'static str, &'static str);

/// Embeds files of `web/` in a crate of `shared/`.
#[macro_export]
macro_rules! web_files {
    ($($path:literal,)*) => {
        &[$(($path, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/", $path))),)*]
    };
}

/// Each script stands after those that it imports.
pub const REPORT_FILES: &[WebFile] = web_files![
    "common/base.css",
    "grid/grid.css",
    "report/report.css",
    "common/dom.js",
    "common/address.js",
    "common/list.js",
    "common/versions.js",
    "grid/model.js",
    "grid/layout.js",
    "grid/colors.js",
    "grid/cells.js",
    "grid/pane.js",
    "report/model.js",
    "report/search.js",
    "report/drawings.js",
    "report/edits.js",
    "report/summary.js",
    "report/sheets.js",
    "report/report.js",
];
const FRAME: &[WebFile] = web_files!["report/standalone.html", "report/standalone.js",];

/// Modules become one by losing their `import` lines, which is why no two may use one name at their
/// top level. Lines end as a browser's parser leaves them, since that is the text that it hashes.
fn joined(files: &[WebFile], extension: &str) -> String {
    let chosen = files.iter().filter(|(path, _)| path.ends_with(extension));
    let lines = chosen.flat_map(|(_, text)| text.lines());
    let kept = lines.filter(|line| !line.starts_with("import "));
    kept.flat_map(|line| [line, "\n"]).collect()
}

/// Writes each `<` as its escape, so that no string can end the script element that holds the JSON.
struct InsideScript;

impl Formatter for InsideScript {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        out.write_all(text.replace('<', "\\u003c").as_bytes())
    }
}

pub(super) fn write_report(data: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let files = [REPORT_FILES, FRAME].concat();
    let [page, style, script] = [".html", ".css", ".js"].map(|kind| joined(&files, kind));
    let (head, tail) = page.split_once("{data}").unwrap_or_default();
    let head = head
        .replace("{style hash}", &policy_hash(&style))
        .replace("{script hash}", &policy_hash(&script))
        .replace("{style}", &style);
    out.write_all(head.as_bytes())?;
    data.serialize(&mut Serializer::with_formatter(&mut *out, InsideScript))?;
    out.write_all(tail.replace("{script}", &script).as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_or_key_can_end_the_script_element() {
        let mut page = Vec::new();
        write_report(&serde_json::json!({"</script>": "<!--\"<"}), &mut page).unwrap();
        let page = String::from_utf8(page).unwrap();
        assert!(page.contains(r#"{"\u003c/script>":"\u003c!--\"\u003c"}"#));
    }

    #[test]
    fn a_checkout_with_crlf_gives_the_same_script_and_the_same_hash() {
        let [lf, crlf] = ["import a;\nrun(a);\n", "import a;\r\nrun(a);\r\n"];
        assert_eq!(joined(&[("a.js", crlf)], ".js"), "run(a);\n");
        assert_eq!(policy_hash(crlf), policy_hash(lf));
    }
}
