//! VBA forms, and the ActiveX controls and embedded objects of a sheet.

use crate::support::sample::{self, SHEET};
use crate::support::vba::Project;
use crate::support::{Parts, compound_file, forms, texts};

fn all_text(parts: &Parts) -> String {
    texts(&parts.snapshot()).into_values().collect()
}

fn with_form(streams: Vec<(String, Vec<u8>)>) -> String {
    all_text(&sample::plain().with_vba(Project::with_form(streams).bytes()))
}

/// `element` is the sheet's `control` or `oleObject`, which has the shape 1025.
fn with_object(element: &str, part: &str) -> Parts {
    let vml = r#"<xml><shape id="_x0000_s1025"><ClientData ObjectType="Pict"><Anchor>1,0,1,0,2,0,2,0</Anchor></ClientData></shape></xml>"#;
    let end = format!(r#"<legacyDrawing r:id="vmlDrawing"/>{element}</worksheet>"#);
    sample::plain()
        .edit(SHEET, "</worksheet>", &end)
        .link(SHEET, "vmlDrawing", "/xl/drawings/vmlDrawing1.vml")
        .with("xl/drawings/vmlDrawing1.vml", vml)
        .link(SHEET, "object", &format!("/{part}"))
}

#[test]
fn a_forms_controls_are_listed_with_their_properties() {
    let text = with_form(forms::form("Run", 0));
    for expected in [
        r#"Caption: "Prices""#,
        "control Box: Type: Frame, Place: 100;-200",
        "control Go: Type: CommandButton, Place: 100;-200, Caption: Run, Size: 2000;800, \
         MousePointer: 2, FontName: Arial, FontHeight: 160",
    ] {
        assert!(text.contains(expected), "{expected} is not in {text}");
    }
}

#[test]
fn a_forms_padding_and_counters_are_no_change() {
    assert_eq!(
        with_form(forms::form("Run", 0)),
        with_form(forms::form("Run", 0x5A))
    );
}

#[test]
fn a_form_that_cannot_be_read_is_fingerprinted() {
    let damaged = |caption| {
        let mut streams = forms::form(caption, 0);
        streams[2].1.truncate(9);
        with_form(streams)
    };
    assert!(damaged("Run").contains("stream i07/o"));
    assert_ne!(damaged("Run"), damaged("Stop"));
}

#[test]
fn an_activex_control_reads_alike_from_xml_and_from_its_binary_part() {
    const PART: &str = "xl/activeX/activeX1.xml";
    let control = |rest: &str| {
        let element = r#"<controls><control shapeId="1025" r:id="object"/></controls>"#;
        with_object(element, PART).with(PART, format!(r#"<ocx classid="{{D7053240}}"{rest}</ocx>"#))
    };
    let listed = control(
        r#"><ocxPr name="Caption" value="Run"/><ocxPr name="Size" value="1;1"/><ocxPr name="MousePointer" value="2"/><ocxPr name="FontName" value="Arial"/><ocxPr name="FontHeight" value="160"/>"#,
    );
    let state = [
        &0xD705_3240u128.to_le_bytes()[..],
        &forms::button("Run", 0x5A),
    ]
    .concat();
    let binary = control(r#" r:id="state">"#)
        .link(PART, "state", "activeX1.bin")
        .with("xl/activeX/activeX1.bin", state);
    assert!(all_text(&binary).contains("caption: Run"));
    assert_eq!(all_text(&binary), all_text(&listed));
}

#[test]
fn an_embedded_object_changes_with_its_content_and_not_with_its_preview() {
    const PART: &str = "xl/embeddings/oleObject1.bin";
    let embedded = |content: &[u8], preview: &[u8]| {
        let element = r#"<oleObjects><oleObject progId="Package" shapeId="1025" r:id="object"/></oleObjects>"#;
        let file = compound_file(&[("\u{2}OlePres000", preview), ("\u{1}Ole10Native", content)]);
        all_text(&with_object(element, PART).with(PART, file))
    };
    assert_eq!(embedded(b"a", b"1"), embedded(b"a", b"22"));
    assert_ne!(embedded(b"a", b"1"), embedded(b"b", b"1"));
}
