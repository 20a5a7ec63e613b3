//! The number formats that a workbook need not spell out (ECMA-376 part 1, 18.8.30).

/// As Excel shows them in the en-US locale.
pub(super) fn built_in(id: u32) -> &'static str {
    match id {
        1 | 59 => "0",
        2 | 60 => "0.00",
        3 | 61 => "#,##0",
        4 | 62 => "#,##0.00",
        5 => r##""$"#,##0_);\("$"#,##0\)"##,
        6 => r##""$"#,##0_);[Red]\("$"#,##0\)"##,
        7 => r##""$"#,##0.00_);\("$"#,##0.00\)"##,
        8 => r##""$"#,##0.00_);[Red]\("$"#,##0.00\)"##,
        9 | 67 => "0%",
        10 | 68 => "0.00%",
        11 => "0.00E+00",
        12 | 69 => "# ?/?",
        13 | 70 => "# ??/??",
        // From 27 up, the dates and times of East Asian and Thai locales.
        14 | 27..=31 | 36 | 50..=58 | 71 | 72 | 81 => "m/d/yyyy",
        15 | 73 => "d-mmm-yy",
        16 | 74 => "d-mmm",
        17 => "mmm-yy",
        18 => "h:mm AM/PM",
        19 => "h:mm:ss AM/PM",
        20 | 32 | 34 | 75 => "h:mm",
        21 | 33 | 35 | 76 => "h:mm:ss",
        22 | 77 => "m/d/yyyy h:mm",
        37 => r"#,##0_);\(#,##0\)",
        38 => r"#,##0_);[Red]\(#,##0\)",
        39 => r"#,##0.00_);\(#,##0.00\)",
        40 => r"#,##0.00_);[Red]\(#,##0.00\)",
        41 => r#"_(* #,##0_);_(* \(#,##0\);_(* "-"_);_(@_)"#,
        42 => r#"_("$"* #,##0_);_("$"* \(#,##0\);_("$"* "-"_);_(@_)"#,
        43 => r#"_(* #,##0.00_);_(* \(#,##0.00\);_(* "-"??_);_(@_)"#,
        44 => r#"_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)"#,
        45 | 78 => "mm:ss",
        46 | 79 => "[h]:mm:ss",
        47 | 80 => "mm:ss.0",
        48 => "##0.0E+0",
        49 => "@",
        _ => "General",
    }
}

/// A workbook's own code as Excel would write it. LibreOffice has colours in capitals.
pub(super) fn tidy(code: &str) -> String {
    const COLORS: [&str; 8] = [
        "[Black]",
        "[Blue]",
        "[Cyan]",
        "[Green]",
        "[Magenta]",
        "[Red]",
        "[White]",
        "[Yellow]",
    ];
    if code.is_empty() || code.eq_ignore_ascii_case("general") {
        return "General".to_owned();
    }
    let with_colors = |unquoted: &str| {
        let recased = |code: String, color: &&str| code.replace(&color.to_uppercase(), color);
        COLORS.iter().fold(unquoted.to_owned(), recased)
    };
    let pieces = code.split('"').enumerate();
    let pieces = pieces.map(|(index, piece)| {
        if index % 2 == 0 {
            with_colors(piece)
        } else {
            piece.to_owned()
        }
    });
    pieces.collect::<Vec<_>>().join("\"").replace('\r', "\n")
}
