//! The document's properties. Who saved, when and with what is metadata; what a person typed is content.

use xldiff_package::Relationships;
use xldiff_package::xml::{Element, decode_escapes};
use xldiff_snapshot::{Fields, Kind};

use super::Reader;
use super::describe::{self, add_text};

const METADATA: [(&str, &str); 8] = [
    ("creator", "author"),
    ("lastModifiedBy", "last_modified_by"),
    ("created", "created"),
    ("modified", "modified"),
    ("Application", "application"),
    ("AppVersion", "excel_version"),
    ("Company", "company"),
    ("language", "locale"),
];
const TYPED: [&str; 8] = [
    "title",
    "subject",
    "description",
    "keywords",
    "category",
    "contentStatus",
    "Manager",
    "HyperlinkBase",
];
/// Custom properties with which SharePoint, Outlook, WPS and sensitivity labels keep their own books.
const BOOKKEEPING: [&str; 8] = [
    "_",
    "MSIP_Label_",
    "ContentTypeId",
    "MediaService",
    "KSO",
    "ICV",
    "WorkbookGuid",
    "AppVersion",
];

impl Reader<'_> {
    /// Gives the metadata.
    pub fn properties(&mut self, links: &Relationships) -> Fields {
        let kinds = [
            "core-properties",
            "extended-properties",
            "extendedProperties",
        ];
        let lists: Vec<Element> = kinds
            .iter()
            .flat_map(|kind| self.trees(links, kind))
            .collect();
        let value = |name| {
            let found = lists.iter().find_map(|list| list.child(name));
            decode_escapes(found.map_or("", |it| it.text.trim()))
        };
        let (mut metadata, mut typed) = (Fields::default(), Fields::default());
        for (name, key) in METADATA {
            add_text(&mut metadata, key, value(name));
        }
        for name in TYPED {
            add_text(&mut typed, &describe::words(name), value(name));
        }
        let lists = ["custom-properties", "customProperties"].map(|kind| self.trees(links, kind));
        let mut custom: Vec<&Element> =
            lists.iter().flatten().flat_map(|it| &it.children).collect();
        custom.sort_by_key(|property| property.attr("name"));
        for property in custom {
            let name = describe::text(property, "name");
            let is_bookkeeping = BOOKKEEPING.iter().any(|start| name.starts_with(start));
            let fields = if is_bookkeeping {
                &mut metadata
            } else {
                &mut typed
            };
            let value = property.children.first().map_or("", |value| &value.text);
            fields.text(format!("custom {name}"), decode_escapes(value));
        }
        self.add_fields(Kind::Setting, "properties", typed);
        metadata
    }
}
