//! What a pivot lists of its groups and filters.

use crate::support::sample::{self, PIVOT};
use crate::support::{Parts, text};

const CACHE: &str = "xl/pivotCache/pivotCacheDefinition1.xml";

fn definition(parts: Parts) -> String {
    text(&parts.snapshot(), "Summary.definition.txt")
}

/// North and South are the group `Home`. A refresh that finds an item makes it a group of its own.
fn grouped(new_item: &str, its_group: &str) -> String {
    let field = format!(
        r#"<cacheField name="Zone"><fieldGroup base="0"><discretePr><x v="0"/><x v="0"/>{its_group}</discretePr><groupItems><s v="Home"/>{new_item}</groupItems></fieldGroup></cacheField></cacheFields>"#
    );
    let parts = sample::furnished()
        .edit(
            CACHE,
            "</sharedItems>",
            &format!("{new_item}</sharedItems>"),
        )
        .edit(CACHE, "</cacheFields>", &field)
        .edit(PIVOT, "</pivotFields>", "<pivotField/></pivotFields>");
    definition(parts)
}

#[test]
fn a_group_lists_its_members_and_a_refresh_does_not_change_it() {
    let before = grouped("", "");
    assert!(
        before.contains("group of Zone: Home: North, South\n"),
        "{before}"
    );
    assert_eq!(before, grouped(r#"<s v="East"/>"#, r#"<x v="1"/>"#));
}

#[test]
fn a_value_filter_names_its_measure() {
    let filter =
        r#"</dataFields><filters><filter fld="0" type="count" iMeasureFld="0"/></filters>"#;
    let text = definition(sample::furnished().edit(PIVOT, "</dataFields>", filter));
    assert!(text.contains("filter on Region: count of Total"), "{text}");
}
