//! The controls of Microsoft Forms (MS-OFORMS 2.2), which stand on VBA forms and, as ActiveX, on sheets.

use xldiff_package::bytes::Bytes;
use xldiff_package::{ReadError, fingerprint};

use super::properties::{self, FONT, Layout, Properties};

/// A `MorphDataControl`, which serves for six classes.
const MORPH: Layout = "VariousPropertyBits:4 BackColor:4 ForeColor:4 MaxLength:4 BorderStyle:1 \
    ScrollBars:1 DisplayStyle:1 MousePointer:1 Size:pair PasswordChar:2 ListWidth:4 BoundColumn:2 \
    TextColumn:2 ColumnCount:2 ListRows:2 cColumnInfo:2 MatchEntry:1 ListStyle:1 \
    ShowDropButtonWhen:1 - DropButtonStyle:1 MultiSelect:1 Value:text Caption:text \
    PicturePosition:4 BorderColor:4 SpecialEffect:4 MouseIcon:picture Picture:picture \
    Accelerator:2 - - GroupName:text";
const BUTTON: Layout = "ForeColor:4 BackColor:4 VariousPropertyBits:4 Caption:text \
    PicturePosition:4 Size:pair MousePointer:1 Picture:picture Accelerator:2 TakeFocusOnClick=0 \
    MouseIcon:picture";
const LABEL: Layout = "ForeColor:4 BackColor:4 VariousPropertyBits:4 Caption:text \
    PicturePosition:4 Size:pair MousePointer:1 BorderColor:4 BorderStyle:2 SpecialEffect:2 \
    Picture:picture Accelerator:2 MouseIcon:picture";
const IMAGE: Layout = "- - AutoSize=-1 BorderColor:4 BackColor:4 BorderStyle:1 MousePointer:1 \
    PictureSizeMode:1 SpecialEffect:1 Size:pair Picture:picture PictureAlignment:1 \
    PictureTiling=-1 VariousPropertyBits:4 MouseIcon:picture";
const SPIN: Layout = "ForeColor:4 BackColor:4 VariousPropertyBits:4 Size:pair - Min:4 Max:4 \
    Position:4 PrevEnabled:4 NextEnabled:4 SmallChange:4 Orientation:4 Delay:4 MouseIcon:picture \
    MousePointer:1";
const SCROLL: Layout = "ForeColor:4 BackColor:4 VariousPropertyBits:4 Size:pair MousePointer:1 \
    Min:4 Max:4 Position:4 - PrevEnabled:4 NextEnabled:4 SmallChange:4 LargeChange:4 Orientation:4 \
    ProportionalThumb:2 Delay:4 MouseIcon:picture";
const TABS: Layout = "ListIndex:4 BackColor:4 ForeColor:4 - Size:pair Items:texts MousePointer:1 - \
    TabOrientation:4 TabStyle:4 MultiRow=-1 TabFixedWidth:4 TabFixedHeight:4 Tooltips=0 - \
    TipStrings:texts - Names:texts VariousPropertyBits:4 - TabsAllocated:4 Tags:texts TabData:4 \
    Accelerators:texts MouseIcon:picture";

pub struct Class {
    pub name: &'static str,
    /// What a form calls it: a `FormEmbeddedActiveXControlCached`.
    pub number: u32,
    /// How its class id begins.
    id: u32,
    /// Empty for one that holds other controls, and is stored as a form is.
    blocks: &'static [Layout],
}

const fn class(name: &'static str, number: u32, id: u32, blocks: &'static [Layout]) -> Class {
    Class {
        name,
        number,
        id,
        blocks,
    }
}

pub static CLASSES: [Class; 15] = [
    class("Page", 7, 0x5CEF_5610, &[]),
    class("Image", 12, 0x4C59_9241, &[IMAGE]),
    class("Frame", 14, 0x6E18_2020, &[]),
    class("SpinButton", 16, 0x7917_6FB0, &[SPIN]),
    class("CommandButton", 17, 0xD705_3240, &[BUTTON, FONT]),
    class("TabStrip", 18, 0xEAE5_0EB0, &[TABS, FONT]),
    class("Label", 21, 0x978C_9E23, &[LABEL, FONT]),
    class("TextBox", 23, 0x8BD2_1D10, &[MORPH, FONT]),
    class("ListBox", 24, 0x8BD2_1D20, &[MORPH, FONT]),
    class("ComboBox", 25, 0x8BD2_1D30, &[MORPH, FONT]),
    class("CheckBox", 26, 0x8BD2_1D40, &[MORPH, FONT]),
    class("OptionButton", 27, 0x8BD2_1D50, &[MORPH, FONT]),
    class("ToggleButton", 28, 0x8BD2_1D60, &[MORPH, FONT]),
    class("ScrollBar", 47, 0xDFD1_81E0, &[SCROLL]),
    class("MultiPage", 57, 0x46E3_1370, &[]),
];

impl Class {
    pub fn read(&self, content: &[u8]) -> Result<Properties, ReadError> {
        let (mut input, mut found) = (Bytes(content), Properties::new());
        for layout in self.blocks {
            found.extend(properties::read(&mut input, layout)?);
        }
        // The widths of a list's columns, or the states of tabs.
        if !input.is_empty() {
            found.push(("Data", fingerprint(input.0)));
        }
        Ok(found)
    }
}

/// The properties in an ActiveX control's binary part, if Microsoft Forms wrote it.
pub fn activex_properties(part: &[u8]) -> Option<Properties> {
    let mut input = Bytes(part);
    let id = input.u32().ok()?;
    let class = CLASSES.iter().find(|class| class.id == id)?;
    class.read(input.skip(12).ok()?.0).ok()
}
