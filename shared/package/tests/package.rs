//! Parts are found as writers really spell them.

use std::io::{Cursor, Write};

use xldiff_package::{Container, ContentTypes, Format, Package};

fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_relationship_leads_to_its_part_in_any_spelling() {
    let link = r#"<Relationships><Relationship Id="a" Type="x/officeDocument"
        Target="./XL/../xl/my%20book.xml"/></Relationships>"#;
    let bytes = zipped(&[("_rels/.rels", link), ("xl\\My Book.xml", "<workbook/>")]);
    let main = Package::new(&bytes).unwrap().main_part().unwrap();
    assert_eq!(main.as_deref(), Some("xl/My Book.xml"));
    assert_eq!(
        Container::open(&bytes, "", None).unwrap().format,
        Format::Xml
    );
}

#[test]
fn a_part_has_its_own_content_type_or_that_of_its_extension() {
    let listing = r#"<Types><Default Extension="XML" ContentType="plain"/>
        <Override PartName="/xl/Styles.xml" ContentType="styles"/></Types>"#;
    let bytes = zipped(&[(ContentTypes::PART, listing)]);
    let types = ContentTypes::read(&Package::new(&bytes).unwrap()).unwrap();
    let found = ["xl/styles.xml", "xl/other.xml", "xl/a.png"].map(|part| types.of(part));
    assert_eq!(found, [Some("styles"), Some("plain"), None]);
}
