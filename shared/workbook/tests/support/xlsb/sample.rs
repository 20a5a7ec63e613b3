//! A binary workbook with one of most parts.

use super::*;

/// A workbook with a little of most things, and `cells` on its first sheet.
///
/// Its spans of sheets are `Q1 plan`, both sheets, and `Rates` of `Budget.xlsx`. Its names are `Rate`
/// and the function `XLOOKUP`. Its table 1 is `Sales`.
pub fn furnished(cells: &[Vec<u8>]) -> Parts {
    let spans =
        [(0, 1, 1), (0, 0, 1), (1, 0, 0)].map(|(a, b, c): (i32, i32, i32)| join(&[&a, &b, &c]));
    let globals = [
        marks(&[353, 357]),
        record(355, &[&"externalLink"]),
        record(362, &[&3u32, &spans.concat()]),
        marks(&[354]),
        defined_name(0, "Rate", &[join(&[&0x3Au8, &0u16, &1u32, &1u16])]),
        defined_name(0x2_000B, "_xlfn.XLOOKUP", &[vec![0x1C, 0x1D]]),
        record(157, &[&0u32, &0u32, &100u32, &0.001, &1u32, &0x6Au16]),
    ];
    let link = [
        record(360, &[&0u16, &"externalLinkPath", &NONE]),
        record(359, &[&1u32, &"Rates"]),
        marks(&[588]),
    ];
    let column = |id: u32, name: &str| {
        let absent = vec![0xFF; 12];
        [
            record(347, &[&id, &0u32, &absent, &0u32, &NONE, &name, &NONE]),
            marks(&[348]),
        ]
        .concat()
    };
    let table = [
        record(
            343,
            &[
                &range("J1:K3"),
                &0u32,
                &1u32,
                &1u32,
                &0u32,
                &zeros(32),
                &"Sales",
                &"Sales",
                &NONE,
            ],
        ),
        marks(&[345]),
        column(1, "Item"),
        column(2, "Unit price"),
        marks(&[346]),
        record(513, &[&4u16, &"TableStyleLight1"]),
        marks(&[344]),
    ];
    let comments = [
        [
            marks(&[628, 630]),
            record(632, &[&"Finance"]),
            marks(&[631, 633]),
        ]
        .concat(),
        [
            record(635, &[&0u32, &range("B2"), &zeros(16)]),
            record(637, &[&0u8, &"Check this"]),
        ]
        .concat(),
        marks(&[636, 634, 629]),
    ];
    workbook(sheet(cells, &sheet_records()), &globals)
        .link(WORKBOOK, "sharedStrings", "sharedStrings.bin")
        .with(
            "xl/sharedStrings.bin",
            strings(["東京", "_x000D_"].into_iter()),
        )
        .link(WORKBOOK, "styles", "styles.bin")
        .with("xl/styles.bin", styles())
        .link(WORKBOOK, "externalLink", "externalLinks/externalLink1.bin")
        .with("xl/externalLinks/externalLink1.bin", link.concat())
        .link(
            "xl/externalLinks/externalLink1.bin",
            "externalLinkPath",
            "file:///C:/Plans/Budget.xlsx",
        )
        .link(SHEET, "table", "../tables/table1.bin")
        .with("xl/tables/table1.bin", table.concat())
        .link(SHEET, "comments", "../comments1.bin")
        .with("xl/comments1.bin", comments.concat())
        .link(SHEET, "hyperlink", "https://example.com/")
        .link(WORKBOOK, "connections", "connections.bin")
        .with("xl/connections.bin", connections())
        .link(
            WORKBOOK,
            "pivotCacheDefinition",
            "pivotCache/pivotCacheDefinition1.bin",
        )
        .with("xl/pivotCache/pivotCacheDefinition1.bin", pivot_cache())
        .link(SHEET, "pivotTable", "../pivotTables/pivotTable1.bin")
        .with("xl/pivotTables/pivotTable1.bin", pivot_table())
        .link(
            "xl/pivotTables/pivotTable1.bin",
            "pivotCacheDefinition",
            "../pivotCache/pivotCacheDefinition1.bin",
        )
}

fn sheet_records() -> Vec<Vec<u8>> {
    let above = formula(&[token::offset(0, -1)], &[]);
    let list = formula(&[token::string("Yes,No")], &[]);
    let data = join(&[&0x3Bu8, &0u16, &1u32, &1u32, &0xC001u16, &0xC003u16]);
    let sparkline = join(&[
        &6u32,
        &1u32,
        &2u32,
        &1u32,
        &range("H2"),
        &1u32,
        &2u32,
        &15u32,
        &0u32,
        &data,
    ]);
    vec![
        [
            marks(&[177]),
            record(176, &[&range("A9:C9")]),
            marks(&[178]),
        ]
        .concat(),
        record(461, &[&1u32, &0u32, &1u32, &range("B2:B5")]),
        record(
            463,
            &[
                &1u32,
                &0u32,
                &0u32,
                &1u32,
                &5u32,
                &zeros(10),
                &7u32,
                &zeros(8),
                &NONE,
                &above,
            ],
        ),
        marks(&[464, 462, 573]),
        record(
            64,
            &[
                &0x103u32,
                &1u32,
                &range("D2:D5"),
                &vec![0xFF; 16],
                &list,
                &formula(&[], &[]),
            ],
        ),
        marks(&[574]),
        record(494, &[&range("E1"), &"hyperlink", &"", &"", &""]),
        [
            record(479, &[&12u16, &NONE, &"&CDraft", &vec![0xFF; 16]]),
            marks(&[480]),
        ]
        .concat(),
        [
            record(161, &[&range("A1:B5")]),
            record(163, &[&1u32, &0u16]),
            record(172, &[&1u32]),
        ]
        .concat(),
        [
            record(174, &[&4u8, &6u8, &2.0]),
            record(174, &[&4u8, &3u8, &4.0]),
        ]
        .concat(),
        marks(&[173, 164, 162, 1058]),
        record(1041, &[&0u32, &0x1800u16, &zeros(80), &0.75, &1u32]),
        [
            marks(&[1056]),
            record(1043, &[&sparkline]),
            marks(&[1057, 1042, 1059]),
        ]
        .concat(),
    ]
}

/// Style 1 is a bold date. Differential format 0 is a yellow fill.
pub fn styles() -> Vec<u8> {
    let list = |kind: u16, items: &[Vec<u8>]| {
        [
            record(kind, &[&(items.len() as u32)]),
            items.concat(),
            record(kind + 1, &[]),
        ]
        .concat()
    };
    let font = |weight: u16| record(43, &[&220u16, &0u16, &weight, &zeros(15), &"Arial"]);
    let format =
        |number: u16, font: u16| record(47, &[&0u16, &number, &font, &zeros(6), &0x1010u16, &0u16]);
    let yellow = join(&[&2u16, &12u16, &vec![5, 0, 0, 0, 255, 255, 0, 255]]);
    [
        record(278, &[]),
        list(615, &[record(44, &[&164u16, &"yyyy-mm-dd"])]),
        list(611, &[font(400), font(700)]),
        list(603, &[record(45, &[&zeros(68)])]),
        list(613, &[record(46, &[&zeros(51)])]),
        list(617, &[format(0, 0), format(164, 1)]),
        list(505, &[record(507, &[&0u32, &1u16, &yellow])]),
        record(279, &[]),
    ]
    .concat()
}

fn connections() -> Vec<u8> {
    [
        record(429, &[]),
        record(
            201,
            &[&zeros(8), &8u16, &1u32, &1u32, &1u32, &0u8, &"Ledger"],
        ),
        record(203, &[&2u32, &2u8, &"DSN=ledger;PWD=canary", &"SELECT 1"]),
        marks(&[204, 202, 430]),
    ]
    .concat()
}

fn pivot_cache() -> Vec<u8> {
    let doubled = formula(
        &[
            join(&[&0x18u8, &0x1Du8, &0u32]),
            token::int(2),
            token::bare(5),
        ],
        &[],
    );
    [
        record(179, &[&zeros(21)]),
        record(185, &[&0u32, &0u32]),
        record(187, &[&0u16, &2u8, &"Data", &range("A1:B5")]),
        marks(&[188, 186, 181]),
        record(183, &[&4u16, &zeros(18), &"Region"]),
        marks(&[189]),
        record(191, &[&2u16, &2u32, &"North", &"South"]),
        marks(&[192, 190, 184]),
        record(183, &[&4u16, &zeros(18), &"Net sales"]),
        marks(&[184]),
        record(183, &[&0x100u16, &zeros(18), &"Twice", &doubled]),
        marks(&[253]),
        record(255, &[&1u32, &0u16]),
        marks(&[256, 254, 184, 182, 180]),
    ]
    .concat()
}

fn pivot_table() -> Vec<u8> {
    let field = || record(285, &[&0x1000_0100u32, &0u32, &0x140u32, &zeros(8)]);
    [
        record(280, &[&0u32, &0x6400u32, &0xC0u32, &zeros(20), &"Summary"]),
        record(314, &[&range("M3:N6"), &zeros(20)]),
        marks(&[313, 287]),
        field(),
        marks(&[283]),
        record(282, &[&0u8, &1u16, &1u32]),
        marks(&[281, 284, 286]),
        [field(), marks(&[286]), field(), marks(&[286, 288])].concat(),
        record(309, &[&1u32, &0u32]),
        marks(&[310, 295]),
        record(293, &[&1u32, &2u32, &zeros(16), &1u8, &"Mean"]),
        marks(&[294, 296, 315]),
    ]
    .concat()
}

/// A value of each type, and a formula of each kind.
pub fn varied_cells() -> Vec<Vec<u8>> {
    let doubled = formula(&[token::offset(0, -1), token::int(2), token::bare(5)], &[]);
    let column = formula(&[token::area((1, 2), (0xC000, 0xC000))], &[]);
    vec![
        row(0),
        record(7, &[&0u32, &0u32, &0u32]),
        record(7, &[&1u32, &0u32, &1u32]),
        record(6, &[&2u32, &0u32, &"007"]),
        record(4, &[&3u32, &0u32, &1u8]),
        record(3, &[&4u32, &0u32, &0x2Au8]),
        record(2, &[&5u32, &1u32, &(45957 << 2 | 2)]),
        record(2, &[&6u32, &0u32, &(-1250 << 2 | 3)]),
        row(1),
        number(0, 0.1 + 0.2),
        pointing(1, 0.6, (1, 1)),
        record(427, &[&range("B2:B3"), &doubled]),
        pointing(2, 0.3, (1, 2)),
        record(426, &[&range("C2:C3"), &0u8, &column]),
        record(49, &[&1u32]),
        pointing(3, 0.3, (1, 3)),
        record(426, &[&range("D2:D3"), &0u8, &column]),
        record(428, &[&range("E2:E3"), &1u32, &0u32, &zeros(9)]),
        number(4, 7.0),
        row(2),
        number(0, 4.0),
        pointing(1, 8.0, (1, 1)),
        pointing(2, 4.0, (1, 2)),
        pointing(3, 4.0, (1, 3)),
        number(4, 8.0),
        calculated(
            5,
            5.0,
            formula(&[token::cell(2, 0), token::name(1), token::call(4, 2)], &[]),
        ),
    ]
}
