//! An upgrade is not a change: snapshots from different readers are read again before comparing.

use xldiff_snapshot::Snapshot;

/// Whether the two were made by different readers or converters.
pub fn readers_differ(old: &Snapshot, new: &Snapshot) -> bool {
    let (old, new) = (&old.provenance, &new.provenance);
    let converters = old.converter.as_ref().zip(new.converter.as_ref());
    old.reader != new.reader || converters.is_some_and(|(old, new)| old != new)
}

/// If the two come from different readers, gives each original, with its file name, to `read`.
/// A snapshot that cannot be read again stays as it is, and [`crate::compare`] then warns.
pub fn with_same_reader<E: std::fmt::Display>(
    old: &mut Snapshot,
    new: &mut Snapshot,
    read: impl Fn(Vec<u8>, &str) -> Result<Snapshot, E>,
) {
    for index in 0..2 {
        let is_needed = readers_differ(old, new);
        let snapshot = if index == 0 { &mut *old } else { &mut *new };
        let Some(original) = snapshot.original.clone().filter(|_| is_needed) else {
            continue;
        };
        match read(original, &snapshot.provenance.workbook_filename) {
            Ok(mut fresh) => {
                let provenance = &mut snapshot.provenance;
                provenance.reader = std::mem::take(&mut fresh.provenance.reader);
                provenance.converter = fresh.provenance.converter.take();
                *snapshot = Snapshot {
                    provenance: provenance.clone(),
                    ..fresh
                };
            }
            Err(error) => snapshot
                .warnings
                .push(format!("its original cannot be read again: {error}")),
        }
    }
}

/// What each side could not read, and what makes the two unlike for reasons other than edits.
pub(crate) fn warnings(old: &Snapshot, new: &Snapshot) -> Vec<String> {
    let mut warnings = Vec::new();
    for warning in &old.warnings {
        let side = if new.warnings.contains(warning) {
            "both"
        } else {
            "old"
        };
        warnings.push(format!("{side}: {warning}"));
    }
    let only_new = new
        .warnings
        .iter()
        .filter(|warning| !old.warnings.contains(warning));
    warnings.extend(only_new.map(|warning| format!("new: {warning}")));
    if readers_differ(old, new) {
        warnings.push(
            "the snapshots come from different revisions of the reader or converter, and their originals \
             could not be read again; some changes may be theirs, not a person's"
                .to_owned(),
        );
    } else if old.provenance.converter.is_some() != new.provenance.converter.is_some() {
        warnings.push(
            "only one side went through LibreOffice; some changes may be of its making".to_owned(),
        );
    }
    if old.provenance.include_evaluated != new.provenance.include_evaluated {
        warnings.push("only one side has evaluated values, so they are not compared".to_owned());
    }
    warnings
}
