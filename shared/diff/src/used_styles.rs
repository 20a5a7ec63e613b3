//! Which named styles a workbook's cells use.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use xldiff_snapshot::{Format, Kind, Object, Snapshot};

/// It is for one snapshot, and is worked out once, since a paste can bring tens of thousands of styles.
#[derive(Default)]
pub(crate) struct UsedStyles(OnceLock<HashSet<Format>>);

impl UsedStyles {
    /// A snapshot has each cell's look, not its style. So a style counts as used if some cell has its
    /// look, and no other style has.
    pub fn contain(&self, style: &Object, snapshot: &Snapshot) -> bool {
        let looks = self.0.get_or_init(|| {
            let mut names: HashMap<Format, HashSet<&str>> = HashMap::default();
            for (_, style) in snapshot.objects_of(Kind::CellStyle) {
                if let Some(look) = Format::of_style(&style.fields) {
                    names.entry(look).or_default().insert(&style.name);
                }
            }
            let of_one_style = |look: &&Format| names.get(*look).is_some_and(|it| it.len() == 1);
            snapshot
                .formats
                .iter()
                .filter(of_one_style)
                .cloned()
                .collect()
        });
        Format::of_style(&style.fields).is_none_or(|look| looks.contains(&look))
    }
}
