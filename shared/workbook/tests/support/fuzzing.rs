//! What the fuzz targets and the mutation test do with an input, and the inputs that they start from.
//!
//! An input's first byte chooses a part, and the rest becomes that part of a sound workbook. So every
//! input reaches a parser, and none is stopped by a checksum.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use xldiff_formula::{CellRef, Formula, Spelling, tokenize};
use xldiff_snapshot::{FORMAT_VERSION, Manifest, SheetEntry, Snapshot, Visibility};
use zip::CompressionMethod;

use super::{Parts, forms, read, rich_data, sample, texts, vba, xlsb};

pub struct Target {
    pub name: &'static str,
    pub run: fn(&[u8]),
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub static TARGETS: [Target; 7] = [
    Target {
        name: "sheet_xml",
        run: sheet_xml,
        seeds: sheet_seeds,
    },
    Target {
        name: "xml_parts",
        run: |input| any_part(&XML, input),
        seeds: || part_seeds(&XML),
    },
    Target {
        name: "xlsb_records",
        run: |input| any_part(&XLSB, input),
        seeds: || part_seeds(&XLSB),
    },
    Target {
        name: "formulas",
        run: formulas,
        seeds: formula_seeds,
    },
    Target {
        name: "data_mashup",
        run: data_mashup,
        seeds: mashup_seeds,
    },
    Target {
        name: "vba",
        run: vba_project,
        seeds: vba_seeds,
    },
    Target {
        name: "snapshot_text",
        run: snapshot_text,
        seeds: || part_seeds(&TEXT),
    },
];

impl Target {
    pub fn named(name: &str) -> &'static Self {
        TARGETS.iter().find(|it| it.name == name).unwrap()
    }
}

static PLAIN: LazyLock<Parts> = LazyLock::new(|| {
    let mut parts = sample::plain();
    parts.0.retain(|name, _| is_carrier(name));
    parts
});
static XML: LazyLock<Parts> = LazyLock::new(|| {
    let bold = "<r><t>Re</t></r><r><rPr><b/></rPr><t>gion</t></r>";
    let mut parts = rich_data::xml(sample::furnished())
        .edit("xl/sharedStrings.xml", "<t>Region</t>", bold)
        .edit(sample::SHEET, r#"<c r="B2""#, r#"<c r="B2" vm="1""#);
    parts
        .0
        .retain(|name, _| !name.contains("theme") && !name.contains("vbaProject"));
    parts
});
static XLSB: LazyLock<Parts> = LazyLock::new(|| {
    let mut cells = xlsb::varied_cells();
    cells.push(xlsb::record(50, &[&1u32]));
    cells.push(xlsb::record(
        62,
        &[&9u32, &0u32, &1u8, &"ab", &1u32, &1u16, &1u16],
    ));
    rich_data::binary(xlsb::furnished(&cells))
});
static TEXT: LazyLock<Parts> = LazyLock::new(|| {
    let mut snapshot = XML
        .clone()
        .with_vba(vba::Project::with_form(forms::form("Run", 0)).bytes())
        .snapshot();
    (snapshot.original, snapshot.vba_project) = (None, None);
    Parts(stored(&snapshot))
});

/// The files of a snapshot. Its manifest lists none, so that their hashes stop no input.
fn stored(snapshot: &Snapshot) -> BTreeMap<String, Vec<u8>> {
    let sheets = snapshot
        .sheets
        .iter()
        .zip(1..)
        .map(|(sheet, index)| SheetEntry {
            index,
            name: sheet.name.clone(),
            sheet_id: sheet.id,
            visible: sheet.visibility == Visibility::Visible,
        });
    let manifest = Manifest {
        format_version: FORMAT_VERSION,
        provenance: snapshot.provenance.clone(),
        volatile_functions: Default::default(),
        sheets: sheets.collect(),
        files: Vec::new(),
        warnings: Vec::new(),
    };
    let files = snapshot.files();
    let files = files
        .iter()
        .map(|file| (file.path.clone(), file.to_bytes().into_owned()));
    files
        .chain([(
            Manifest::PATH.to_owned(),
            serde_json::to_vec(&manifest).unwrap(),
        )])
        .collect()
}

/// A workbook may be refused. One that is read must be the same after being written and parsed.
fn check(parts: &Parts) {
    if let Ok(mut snapshot) = read(parts.zip_with(CompressionMethod::STORE)) {
        snapshot.original = None;
        let parsed = Snapshot::parse(&stored(&snapshot)).expect("our own text parses");
        for (written, again) in texts(&snapshot).iter().zip(&texts(&parsed)) {
            assert_eq!(written, again);
        }
    }
}

fn replaced<'a>(parts: &'a Parts, input: &[u8]) -> Option<(&'a str, Parts)> {
    let (choice, content) = input.split_first()?;
    let name = parts.0.keys().nth(usize::from(*choice) % parts.0.len())?;
    Some((name, parts.clone().with(name, content)))
}

/// Whether other parts are reached through this one.
fn is_carrier(name: &str) -> bool {
    let carriers = ["_rels/", "/workbook.", "/worksheets/", "/drawing"];
    carriers.iter().any(|it| name.contains(it))
}

/// The parts that are not fuzzed would take most of the time. So a part is read with only those that
/// lead to it and those that it builds on, unless it is a carrier itself.
fn any_part(parts: &Parts, input: &[u8]) {
    let Some((chosen, mut parts)) = replaced(parts, input) else {
        return;
    };
    let kin = ["pivot", "richData"]
        .into_iter()
        .find(|kin| chosen.contains(kin));
    let builds_on = |name: &str| kin.is_some_and(|kin| name.contains(kin));
    if !is_carrier(chosen) {
        parts
            .0
            .retain(|name, _| name == chosen || is_carrier(name) || builds_on(name));
    }
    check(&parts);
}

fn numbered<'a>(contents: impl IntoIterator<Item = &'a Vec<u8>>) -> Vec<Vec<u8>> {
    contents
        .into_iter()
        .zip(0..)
        .map(|(content, choice)| [&[choice], &content[..]].concat())
        .collect()
}

fn part_seeds(parts: &Parts) -> Vec<Vec<u8>> {
    numbered(parts.0.values())
}

fn sheet_xml(input: &[u8]) {
    check(&PLAIN.clone().with(sample::SHEET, input));
}

fn sheet_seeds() -> Vec<Vec<u8>> {
    let odd = r#"<x:worksheet xmlns:x="s"><x:cols><x:col min="1" max="3" width="9" customWidth="1" hidden="1"/></x:cols><x:sheetData><x:row ht="9" customHeight="1" s="1" customFormat="1"><x:c t="inlineStr"><x:is><x:r><x:rPr><x:b/></x:rPr><x:t>a_x000D_&amp;</x:t></x:r></x:is></x:c><x:c t="d"><x:v>2025-10-27T12:00:00</x:v></x:c></x:row></x:sheetData></x:worksheet>"#;
    let filled = r#"<worksheet><sheetData><row r="1"><c r="A1"><f t="shared" si="0" ref="A1:A2">B1+$C$1</f><v>1</v></c><c r="B1" cm="1"><f t="array" ref="B1:B2">A:A</f></c><c r="C1"><f t="dataTable" ref="C1:D2" r1="A1" dt2D="1" r2="B1"/></c></row><row r="2"><c r="A2" t="e"><f t="shared" si="0"/><v>#N/A</v></c></row></sheetData></worksheet>"#;
    vec![
        XML.0[sample::SHEET].clone(),
        PLAIN.0[sample::SHEET].clone(),
        odd.into(),
        filled.into(),
    ]
}

fn formulas(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    assert_eq!(
        tokenize(&text).map(|token| token.text).collect::<String>(),
        text
    );
    let shown = Spelling::new(vec!["Q1 plan.xlsx".into()], ["Rate"]).show(&text);
    let formula = Formula::parse(&shown, CellRef::new(4, 4));
    for host in [
        CellRef::new(0, 0),
        CellRef::new(4, 4),
        CellRef::new(1_048_575, 16_383),
    ] {
        assert!(formula.text(host).starts_with('='));
    }
}

fn formula_seeds() -> Vec<Vec<u8>> {
    let seeds = [
        "sum('Q1 plan:Q4'!$A$1:B2,[1]Rates!C:C,3:4)&\"a\"\"b\"",
        "_xlfn.LET(_xlpm.x,{1,2;#N/A,\"c\"},_xlfn.SINGLE(_xlfn.ANCHORARRAY(C1))*1.5E-3%)",
        "Sales[[#This Row],[Unit '[price']]]+[0]!Rate+#REF!",
    ];
    seeds.map(Vec::from).to_vec()
}

fn data_mashup(input: &[u8]) {
    match input.split_first() {
        Some((0, stream)) => check(&PLAIN.clone().with_mashup(stream)),
        Some((_, section)) => check(&PLAIN.clone().with_mashup(&sample::mashup(section))),
        None => {}
    }
}

fn mashup_seeds() -> Vec<Vec<u8>> {
    numbered(&[
        sample::mashup(sample::SECTION.as_bytes()),
        sample::SECTION.into(),
    ])
}

fn vba_project(input: &[u8]) {
    let mut project = vba::Project::with_code(b"Sub Main()\r\nEnd Sub\r\n");
    let bytes = match input.split_first() {
        Some((0, whole)) => whole.to_vec(),
        Some((1, directory)) => project.bytes_with(directory),
        Some((stream @ 3..=6, content)) => {
            let mut design = forms::form("Run", 0);
            design[usize::from(stream - 3)].1 = content.to_vec();
            vba::Project::with_form(design).bytes()
        }
        Some((_, module)) => {
            project.modules[0].1 = module.to_vec();
            project.bytes()
        }
        None => return,
    };
    check(&PLAIN.clone().with_vba(bytes));
}

fn vba_seeds() -> Vec<Vec<u8>> {
    let project = vba::Project::with_code(b"Sub Main()\r\nEnd Sub\r\n");
    let with_copy = vec![1, 0x04, 0xB0, 0b100, b'a', b'b', 0x03, 0x10];
    let mut seeds = vec![project.bytes(), project.directory(), with_copy];
    seeds.extend(
        forms::form("Run", 0)
            .into_iter()
            .map(|(_, content)| content),
    );
    numbered(&seeds)
}

fn snapshot_text(input: &[u8]) {
    if let Some(Ok(snapshot)) = replaced(&TEXT, input).map(|(_, files)| Snapshot::parse(&files.0)) {
        assert!(!texts(&snapshot).is_empty());
    }
}
