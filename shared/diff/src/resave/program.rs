//! Which program saved a workbook, from the properties that it wrote.

use xldiff_snapshot::Snapshot;

pub(super) const EXCEL: &str = "Excel";

/// Its name, without a version: two versions of one program write alike.
pub(super) fn of(snapshot: &Snapshot) -> String {
    let Some(application) = snapshot.metadata.get("application") else {
        return "a program that does not name itself".to_owned();
    };
    let lower = application.to_lowercase();
    // Before 3.1.3, openpyxl called itself Excel, with its own number for the version.
    let version = snapshot.metadata.get("excel_version");
    let has_openpyxl_version =
        version.is_some_and(|it| it.starts_with("2.") || it.starts_with("3."));
    if lower.contains("openpyxl") || (lower.contains("excel") && has_openpyxl_version) {
        "openpyxl".to_owned()
    } else if lower.starts_with("microsoft") && lower.contains("excel") {
        EXCEL.to_owned()
    } else {
        let name = application
            .split(|c: char| c == '/' || c.is_ascii_digit())
            .next();
        name.unwrap_or(application).trim().to_owned()
    }
}
