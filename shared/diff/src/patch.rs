//! The unified patch of the snapshot text, as `git apply` takes it.

use std::collections::BTreeMap;
use std::io::{self, Write};

use similar::DiffTag;
use xldiff_snapshot::{File, Snapshot};

use crate::diff::Diff;
use crate::hunks::{Lines, by_address, by_content, write_hunks};

impl Diff {
    /// `old` and `new` are the snapshots that were compared. What is never a change is left out,
    /// and so is everything if there is no change.
    pub fn write_patch(
        &self,
        old: &Snapshot,
        new: &Snapshot,
        context: usize,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        if self.changes.is_empty() {
            return Ok(());
        }
        let [mut olds, news] = [old, new].map(|snapshot| {
            let files = snapshot.files().into_iter().filter(|file| file.is_compared);
            files
                .map(|file| (file.path.clone(), file))
                .collect::<BTreeMap<_, _>>()
        });
        let stems = self
            .alignment
            .pairs()
            .iter()
            .map(|pair| (new.sheet_stem(pair.new), old.sheet_stem(pair.old)));
        let stems: BTreeMap<String, String> = stems.collect();
        let former = |path: &str| {
            let name = path.strip_prefix("sheets/")?;
            let (stem, before) = name
                .match_indices('.')
                .find_map(|(at, _)| stems.get_key_value(&name[..at]))?;
            Some(format!("sheets/{before}{}", &name[stem.len()..]))
                .filter(|before| !news.contains_key(before))
        };
        for (path, file) in &news {
            let before = olds.remove(path).or_else(|| olds.remove(&former(path)?));
            write_file(before.as_ref(), Some(file), context, out)?;
        }
        olds.values()
            .try_for_each(|file| write_file(Some(file), None, context, out))
    }
}

fn write_file(
    old: Option<&File<'_>>,
    new: Option<&File<'_>>,
    context: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (Some(from), Some(to)) = (old.or(new), new.or(old)) else {
        return Ok(());
    };
    let (from, to) = (from.path.as_str(), to.path.as_str());
    let cell_files = [
        ".formulas.txt",
        ".values_hardcoded.txt",
        ".values_evaluated.txt",
        ".rich_text.txt",
    ];
    let operations = if cell_files.iter().any(|end| to.ends_with(end)) {
        by_address(Lines::of(old), Lines::of(new))
    } else {
        let [old, new] =
            [old, new].map(|file| file.into_iter().flat_map(File::pieces).collect::<String>());
        by_content(&old, &new)
    };
    let is_same = operations
        .iter()
        .all(|operation| operation.tag() == DiffTag::Equal);
    if is_same && from == to && old.is_some() == new.is_some() {
        return Ok(());
    }
    writeln!(out, "diff --git a/{from} b/{to}")?;
    match (old, new) {
        (None, _) => writeln!(out, "new file mode 100644")?,
        (_, None) => writeln!(out, "deleted file mode 100644")?,
        _ if from != to => writeln!(out, "rename from {from}\nrename to {to}")?,
        _ => {}
    }
    if is_same {
        return Ok(());
    }
    for (mark, side, file) in [("---", 'a', old), ("+++", 'b', new)] {
        match file {
            // git ends a name that has a space with a tab.
            Some(file) => writeln!(
                out,
                "{mark} {side}/{}{}",
                file.path,
                if file.path.contains(' ') { "\t" } else { "" }
            )?,
            None => writeln!(out, "{mark} /dev/null")?,
        }
    }
    write_hunks(operations, [old, new].map(Lines::of), context, out)
}
