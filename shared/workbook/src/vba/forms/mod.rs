//! The design of a VBA form (MS-OFORMS 2.1.2): its own properties, and those of each control on it.

mod controls;
mod properties;

use std::collections::BTreeMap;

pub use controls::activex_properties;

use xldiff_package::bytes::Bytes;
use xldiff_package::{ReadError, fingerprint};

use super::directory::Directory;
use crate::limits::VBA_BYTES;
use controls::CLASSES;
use properties::{Layout, Properties};

const FORM: Layout = "- BackColor:4 ForeColor:4 NextAvailableID:4 - - BooleanProperties:4 \
    BorderStyle:1 MousePointer:1 ScrollBars:1 Size:pair LogicalSize:pair ScrollPosition:pair \
    GroupCnt:4 - MouseIcon:picture Cycle:1 SpecialEffect:1 BorderColor:4 Caption:text Font:font \
    Picture:picture Zoom:4 PictureAlignment:1 PictureTiling=-1 PictureSizeMode:1 ShapeCookie:4 \
    DrawBuffer:4";
/// What a form knows of a control: an `OleSiteConcreteControl`.
const SITE: Layout = "Name:text Tag:text ID:4 HelpContextID:4 BitFlags:4 ObjectStreamSize:4 \
    TabIndex:2 ClsidCacheIndex:2 Place:pair GroupID:2 - ControlTipText:text RuntimeLicKey:text \
    ControlSource:text RowSource:text";
/// Counters and sizes that the editor keeps for itself, and what is told in another way.
const BOOKKEEPING: [&str; 10] = [
    "FontPitchAndFamily",
    "NextAvailableID",
    "GroupCnt",
    "ShapeCookie",
    "DrawBuffer",
    "TabsAllocated",
    "ID",
    "ObjectStreamSize",
    "ClsidCacheIndex",
    "Name",
];
/// In `BooleanProperties`.
const HAS_NO_CLASS_TABLE: u32 = 1 << 15;
/// What a control counts for against the limit on VBA. Its text can be far longer than its bytes.
const CONTROL_BYTES: u64 = 256;

/// The form and its controls by name, each with its properties in one line.
pub type Design = Vec<(String, String)>;

/// `streams` are those of the form's storage. What cannot be read is fingerprinted.
pub fn design<'a>(
    streams: impl Iterator<Item = (&'a str, &'a [u8])>,
    directory: &Directory,
    spent: &mut u64,
) -> Result<Design, ReadError> {
    let streams = streams.filter(|(path, _)| !path.ends_with("CompObj"));
    let mut reader = Reader {
        unread: streams.collect(),
        design: Design::new(),
        spent,
    };
    if let Some(window) = reader.unread.remove("\u{3}VBFrame") {
        reader
            .design
            .push(("window".into(), window_line(&directory.decode(window))));
    }
    let own = reader.container("")?;
    reader.design.insert(0, ("form".into(), line(&own)));
    let unread = reader
        .unread
        .iter()
        .filter(|(_, content)| !content.is_empty());
    let unread = unread.map(|(path, content)| {
        (
            format!("stream {}", path.escape_debug()),
            fingerprint(content),
        )
    });
    Ok(reader.design.into_iter().chain(unread).collect())
}

/// The header that an exported form begins with. `TypeInfoVer` counts the form's compilations.
fn window_line(header: &str) -> String {
    let pairs = header.lines().filter_map(|line| line.split_once('='));
    let pairs = pairs.map(|(name, value)| (name.trim(), value.trim()));
    let pairs = pairs.filter(|(name, _)| *name != "TypeInfoVer");
    Vec::from_iter(pairs.map(|(name, value)| format!("{name}: {value}"))).join(", ")
}

fn line(properties: &Properties) -> String {
    let said = properties
        .iter()
        .filter(|(name, _)| !BOOKKEEPING.contains(name));
    Vec::from_iter(said.map(|(name, value)| format!("{name}: {value}"))).join(", ")
}

fn get<'a>(properties: &'a Properties, name: &str) -> &'a str {
    let found = properties.iter().find(|(key, _)| *key == name);
    found.map_or("", |(_, value)| value)
}

fn number(properties: &Properties, name: &str) -> u32 {
    get(properties, name).parse().unwrap_or(0)
}

struct Reader<'a, 's> {
    unread: BTreeMap<&'a str, &'a [u8]>,
    design: Design,
    spent: &'s mut u64,
}

impl Reader<'_, '_> {
    /// Adds the controls of the form, frame or page in a storage, and gives its own properties.
    /// The stream `f` lists them, and `o` holds one after another those that hold no others.
    fn container(&mut self, storage: &str) -> Result<Properties, ReadError> {
        let (listing, objects) = (format!("{storage}f"), format!("{storage}o"));
        let Some(&content) = self.unread.get(listing.as_str()) else {
            return Ok(Properties::new());
        };
        let (own, sites) = match form(Bytes(content), self.spent) {
            Ok(form) => form,
            Err(limit @ ReadError::Limit(_)) => return Err(limit),
            Err(_) => return Ok(Properties::new()),
        };
        self.unread.remove(listing.as_str());
        let mut objects = self.unread.remove(objects.as_str()).unwrap_or_default();
        for mut site in sites {
            let size = objects
                .len()
                .min(number(&site, "ObjectStreamSize") as usize);
            let object = objects.split_off(..size).unwrap_or_default();
            let index = number(&site, "ClsidCacheIndex");
            let class = CLASSES.iter().find(|class| class.number == index);
            site.insert(0, ("Type", class.map_or("ActiveX", |it| it.name).into()));
            let place = self.design.len();
            self.design
                .push((format!("control {}", get(&site, "Name")), String::new()));
            site.extend(match class.and_then(|class| class.read(object).ok()) {
                _ if object.is_empty() => {
                    self.container(&format!("{storage}i{:02}/", number(&site, "ID")))?
                }
                Some(properties) => properties,
                None => vec![("Data", fingerprint(object))],
            });
            self.design[place].1 = line(&site);
        }
        Ok(own)
    }
}

/// A `FormControl`: its properties, and those of its sites.
fn form(mut input: Bytes, spent: &mut u64) -> Result<(Properties, Vec<Properties>), ReadError> {
    let own = properties::read(&mut input, FORM)?;
    // The classes of other makers' controls, which each save lists anew from the machine's registry.
    if number(&own, "BooleanProperties") & HAS_NO_CLASS_TABLE == 0 {
        for _ in 0..input.u16()? {
            let size = input.skip(2)?.u16()?;
            input.skip(size.into())?;
        }
    }
    let (count, mut sites) = (input.u32()?, Bytes(input.sized()?));
    // A `FormObjectDepthTypeCount` stands for one site, or for a run of them.
    let (size, mut listed) = (sites.0.len(), 0);
    while listed < u64::from(count) {
        listed += match sites.skip(1)?.u8()? {
            run @ 0x80.. => sites.skip(1).map(|_| u64::from(run & 0x7F))?,
            _ => 1,
        };
    }
    let offset = size - sites.0.len();
    sites.skip(offset.next_multiple_of(4) - offset)?;
    *spent += u64::from(count) * CONTROL_BYTES;
    VBA_BYTES.check(*spent)?;
    let sites = (0..count).map(|_| properties::read(&mut sites, SITE));
    Ok((own, sites.collect::<Result<_, _>>()?))
}
