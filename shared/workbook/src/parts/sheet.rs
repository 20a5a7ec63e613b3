//! Calls each reader of what a sheet has besides its cells.

use xldiff_package::xml::Element;
use xldiff_snapshot::Sheet;

use super::{Reader, page};

impl Reader<'_> {
    /// Reads all that a sheet has besides cells. `names` are the defined names whose scope it is.
    pub fn sheet(&mut self, part: &str, root: &Element, names: &[&Element], sheet: &mut Sheet) {
        let links = self.links(part);
        sheet.protection = page::protection(root);
        sheet.tab_color = root
            .path(&["sheetPr", "tabColor"])
            .and_then(|it| self.color(it));
        self.merged_ranges(root);
        self.hyperlinks(root, &links);
        self.validations(root);
        self.conditional_formats(root);
        self.sparklines(root);
        self.filter(root);
        self.view(root);
        self.printing(root);
        self.sheet_extras(root);
        self.comments(&links);
        self.tables(&links);
        self.query_ranges(&links, names);
        self.pivots(&links);
        self.background(root, &links);
        let controls = self.drawings(&links);
        self.controls(root, &links, &controls);
    }
}
