//! Puts an element where the schema wants it. Excel offers to repair a part whose elements are in
//! any other order (ECMA-376 part 1, annex A.2).

use super::element::Element;

fn order_of(parent: &str) -> &'static str {
    match parent {
        "worksheet" | "macrosheet" | "dialogsheet" => {
            "sheetPr dimension sheetViews sheetFormatPr cols sheetData sheetCalcPr sheetProtection \
             protectedRanges scenarios autoFilter sortState dataConsolidate customSheetViews \
             mergeCells phoneticPr conditionalFormatting dataValidations hyperlinks printOptions \
             pageMargins pageSetup headerFooter rowBreaks colBreaks customProperties cellWatches \
             ignoredErrors smartTags drawing legacyDrawing legacyDrawingHF drawingHF picture \
             oleObjects controls webPublishItems tableParts extLst"
        }
        "chartsheet" => {
            "sheetPr sheetViews sheetProtection customSheetViews pageMargins pageSetup \
             headerFooter drawing legacyDrawing legacyDrawingHF drawingHF picture webPublishItems \
             extLst"
        }
        "workbook" => {
            "fileVersion fileSharing workbookPr absPath revisionPtr workbookProtection bookViews \
             sheets functionGroups externalReferences definedNames calcPr oleSize \
             customWorkbookViews pivotCaches smartTagPr smartTagTypes webPublishing fileRecoveryPr \
             webPublishObjects extLst"
        }
        "styleSheet" => {
            "numFmts fonts fills borders cellStyleXfs cellXfs cellStyles dxfs tableStyles colors \
             extLst"
        }
        "metadata" => {
            "metadataTypes metadataStrings mdxMetadata futureMetadata cellMetadata valueMetadata \
             extLst"
        }
        "sheetPr" => "tabColor outlinePr pageSetUpPr",
        "sheetView" => "pane selection pivotSelection extLst",
        "headerFooter" => "oddHeader oddFooter evenHeader evenFooter firstHeader firstFooter",
        "autoFilter" => "filterColumn sortState extLst",
        "table" => "autoFilter sortState tableColumns tableStyleInfo extLst",
        "tableColumn" => "calculatedColumnFormula totalsRowFormula xmlColumnPr extLst",
        "comments" => "authors commentList extLst",
        _ => "",
    }
}

/// The extensions of a sheet that the writer may add, in the order in which Excel writes them.
const EXTENSIONS: [(&str, &str); 3] = [
    (
        "conditionalFormattings",
        "{78C0D931-6437-407d-A8EE-F0AAD7539E65}",
    ),
    ("dataValidations", "{CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF}"),
    ("sparklineGroups", "{05C60535-1F16-4fd2-B633-F4F36F0B64E0}"),
];

impl Element {
    /// The name that decides its place: for `mc:AlternateContent`, that of what it holds.
    fn ranked_name(&self) -> &str {
        let branch = self
            .children
            .first()
            .filter(|_| self.name == "AlternateContent");
        &branch
            .and_then(|it| it.children.first())
            .unwrap_or(self)
            .name
    }

    /// Adds a child after those of its name. Gives its index.
    pub fn insert(&mut self, child: Element) -> usize {
        let order = order_of(&self.name);
        let rank = |name: &str| order.split_whitespace().position(|it| it == name);
        let own = rank(child.ranked_name()).unwrap_or(usize::MAX);
        let mut ranks = self.children.iter().map(|it| rank(it.ranked_name()));
        let later = ranks.position(|rank| rank > Some(own));
        let index = later.unwrap_or(self.children.len());
        self.children.insert(index, child);
        index
    }

    /// The child with this name, which is added if it is missing.
    pub fn ensure(&mut self, name: &str) -> &mut Element {
        let known = self.children.iter().position(|child| child.name == name);
        let index = known.unwrap_or_else(|| self.insert(Element::new(name)));
        &mut self.children[index]
    }

    /// Gives a list its items, and keeps its count true. An empty list is not allowed, and goes.
    pub fn set_list(&mut self, name: &str, items: Vec<Element>) {
        if items.is_empty() {
            self.take(name);
            return;
        }
        let list = self.ensure(name);
        list.children = items;
        list.recount();
    }

    pub fn recount(&mut self) {
        if self.attr("count").is_some() {
            self.set("count", self.children.len());
        }
    }

    /// Appends to a list. Gives the item's index.
    pub fn append_to(&mut self, name: &str, item: Element) -> usize {
        let list = self.ensure(name);
        list.children.push(item);
        list.recount();
        list.children.len() - 1
    }

    /// The items of a list among the extensions.
    pub fn extension_list(&self, name: &str) -> &[Element] {
        let list = self.list("extLst").iter().find_map(|it| it.child(name));
        list.map_or(&[], |list| &list.children)
    }

    /// As [`Element::set_list`], for one of [`EXTENSIONS`].
    pub fn set_extension_list(&mut self, name: &str, items: Vec<Element>) {
        let mut extensions = self.list("extLst").to_vec();
        let rank = |name: &str| EXTENSIONS.iter().position(|it| it.0 == name);
        match extensions.iter().position(|it| it.child(name).is_some()) {
            Some(index) if items.is_empty() => drop(extensions.remove(index)),
            Some(index) => extensions[index].set_list(name, items),
            None if items.is_empty() => return,
            None => {
                let own = rank(name).unwrap_or_default();
                let is_earlier = |it: &&Element| {
                    let held = it.children.first().and_then(|list| rank(&list.name));
                    held.is_some_and(|held| held < own)
                };
                let index = extensions.iter().take_while(is_earlier).count();
                let mut list = Element::new(&format!("x14:{name}"));
                list.children = items;
                let extension = Element::new("ext").with_attr("uri", EXTENSIONS[own].1);
                extensions.insert(index, extension.with_child(list));
            }
        }
        self.set_list("extLst", extensions);
    }
}
