//! VBA modules and queries: a file of code each, and an index of `NAME<TAB>FILE` that keeps the
//! names which a file name cannot.

use super::file::File;
use super::loader::Loader;
use super::{lines, objects};
use crate::names::Stems;
use crate::{Fields, ParseError, Script, ScriptKind, Snapshot};

const INDEXES: [(&str, &str); 2] = [("vba", "modules.txt"), ("queries", "queries.txt")];
const PROJECT: &str = "vba/vbaProject.bin";
const UNREADABLE: &str = "EXTRACTION_PROTECTED";
const WORKBOOK: &str = "ThisWorkbook";

/// Each kind's folder, and what its file's name starts and ends with.
const KINDS: [(ScriptKind, &str, &str, &str); 6] = [
    (ScriptKind::Workbook, "vba", WORKBOOK, "bas"),
    (ScriptKind::Sheet, "vba", "Sheet_", "cls"),
    (ScriptKind::Module, "vba", "Module_", "bas"),
    (ScriptKind::Class, "vba", "Class_", "cls"),
    (ScriptKind::Form, "vba", "UserForm_", "frm"),
    (ScriptKind::Query, "queries", "Query_", "m"),
];

pub(super) fn write<'a>(snapshot: &'a Snapshot, files: &mut Vec<File<'a>>) {
    let mut stems = Stems::default();
    for (folder, index_name) in INDEXES {
        let mut index = String::new();
        for (kind, _, start, extension) in KINDS.into_iter().filter(|kind| kind.1 == folder) {
            for script in snapshot.scripts.iter().filter(|script| script.kind == kind) {
                let stem = stems.take(start, if start == WORKBOOK { "" } else { &script.name });
                let (extension, code) = match &script.code {
                    Some(code) => (extension, code.as_str()),
                    None => (
                        UNREADABLE,
                        "The code cannot be read. See the manifest's warnings.\n",
                    ),
                };
                files.push(File::bytes(
                    format!("{folder}/{stem}.{extension}"),
                    code.as_bytes(),
                ));
                index += &format!("{}\t{stem}.{extension}", lines::escaped(&script.name));
                index.extend(
                    script
                        .fields
                        .iter()
                        .map(|f| format!("\t{}", objects::field_text(f))),
                );
                index.push('\n');
            }
        }
        if !index.is_empty() {
            files.push(File::text(format!("{folder}/{index_name}"), index));
        }
    }
    if let Some(project) = &snapshot.vba_project {
        files.push(File::bytes(PROJECT, project).recorded_only());
    }
}

pub(super) fn parse(loader: &Loader<'_>, snapshot: &mut Snapshot) -> Result<(), ParseError> {
    for (folder, index_name) in INDEXES {
        let (path, mut listed) = (format!("{folder}/{index_name}"), Vec::new());
        lines::each(&path, &loader.optional(&path)?, |line| {
            let mut columns = line.split('\t');
            let (name, file) = (
                lines::unescape(columns.next()?).into_owned(),
                columns.next()?,
            );
            let (kind, ..) = KINDS.into_iter().find(|kind| file.starts_with(kind.2))?;
            let fields = Fields(columns.map(objects::parse_field).collect::<Option<_>>()?);
            listed.push((
                format!("{folder}/{file}"),
                Script {
                    kind,
                    name,
                    code: None,
                    fields,
                },
            ));
            Some(())
        })?;
        for (path, mut script) in listed {
            if !path.ends_with(UNREADABLE) {
                script.code = Some(crate::typed::with_line_feeds(&loader.required(&path)?));
            }
            snapshot.scripts.push(script);
        }
    }
    snapshot.vba_project = loader.bytes(PROJECT)?;
    Ok(())
}
