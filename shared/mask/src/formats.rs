//! The few looks that a masked cell can have. A number format can hold any text, so each is replaced by
//! the nearest of Excel's own.

use xldiff_snapshot::{DateStyle, Format};

#[derive(Clone, Copy)]
pub(crate) struct BuiltIn {
    /// ECMA-376 part 1, 18.8.30.
    pub id: u32,
    pub code: &'static str,
}

/// None of these rounds, so no synthetic number is ever displayed as a real one.
pub(crate) const BUILT_IN: [BuiltIn; 4] = [
    BuiltIn {
        id: 0,
        code: "General",
    },
    BuiltIn {
        id: 14,
        code: "yyyy-mm-dd",
    },
    BuiltIn {
        id: 21,
        code: "h:mm:ss",
    },
    BuiltIn { id: 49, code: "@" },
];

/// The place in [`BUILT_IN`] of the format that is most like a code.
pub(crate) fn nearest(code: &str) -> usize {
    match DateStyle::of(code) {
        Some(DateStyle::Day) => 1,
        Some(DateStyle::Time) => 2,
        None if code == "@" => 3,
        None => 0,
    }
}

/// The number of a cell's style in [`style_sheet`].
pub(crate) fn style_of(format: &Format) -> usize {
    let is_bold = format.font.split(", ").any(|word| word == "bold");
    2 * nearest(&format.number) + usize::from(is_bold)
}

/// The content of the styles part: each built-in format, plain and bold.
pub(crate) fn style_sheet() -> String {
    let font = |weight| format!(r#"<font>{weight}<sz val="11"/><name val="Calibri"/></font>"#);
    let style = |id, font| {
        format!(
            r#"<xf numFmtId="{id}" fontId="{font}" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>"#
        )
    };
    let styles = BUILT_IN
        .iter()
        .map(|format| style(format.id, 0) + &style(format.id, 1));
    format!(
        concat!(
            "<fonts>{}{}</fonts>",
            r#"<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>"#,
            "<borders><border><left/><right/><top/><bottom/><diagonal/></border></borders>",
            r#"<cellStyleXfs><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>"#,
            "<cellXfs>{}</cellXfs>",
            r#"<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>"#,
        ),
        font(""),
        font("<b/>"),
        String::from_iter(styles),
    )
}

/// The content of a theme part, as small as its schema allows. No cell uses it, but validators ask for one.
pub(crate) fn theme() -> String {
    let slots = "dk1 lt1 dk2 lt2 accent1 accent2 accent3 accent4 accent5 accent6 hlink folHlink";
    let color = |slot: &str| {
        let color = if slot.starts_with("lt") {
            "FFFFFF"
        } else {
            "000000"
        };
        format!(r#"<{slot}><srgbClr val="{color}"/></{slot}>"#)
    };
    let colors = String::from_iter(slots.split(' ').map(color));
    let font = r#"<latin typeface="Calibri"/><ea typeface=""/><cs typeface=""/>"#;
    let fill = r#"<solidFill><schemeClr val="phClr"/></solidFill>"#;
    let (fills, lines) = (fill.repeat(3), format!("<ln>{fill}</ln>").repeat(3));
    let effects = "<effectStyle><effectLst/></effectStyle>".repeat(3);
    format!(
        "<themeElements><clrScheme name=\"Office\">{colors}</clrScheme>\
         <fontScheme name=\"Office\"><majorFont>{font}</majorFont><minorFont>{font}</minorFont></fontScheme>\
         <fmtScheme name=\"Office\"><fillStyleLst>{fills}</fillStyleLst><lnStyleLst>{lines}</lnStyleLst>\
         <effectStyleLst>{effects}</effectStyleLst><bgFillStyleLst>{fills}</bgFillStyleLst></fmtScheme></themeElements>"
    )
}
