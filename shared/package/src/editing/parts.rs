//! The parts of a package with the changes made so far, their relationships and their content types.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use crate::xml::to_text;
use crate::{ContentTypes, Effort, Package, PackedPart, PartWriter, part_key, repack};

use super::Result;
use crate::xml::Element;

const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/package/2006/relationships";

/// VML is HTML of a sort. While it is a tree, what is not XML in it stands as what is.
const NOT_XML: [(&str, &str); 2] = [("<![if", "\u{E000}if"), ("<![endif", "\u{E000}endif")];

#[derive(Clone, Debug)]
pub struct Link {
    pub id: String,
    pub type_uri: String,
    /// A part's full name or, if it is not `is_part`, the address.
    pub target: String,
    pub is_part: bool,
    /// As the file spells it. A new link has none.
    written: Option<Element>,
}

impl Link {
    /// The last segment of the type, which strict and transitional OOXML share.
    pub fn kind(&self) -> &str {
        self.type_uri.rsplit('/').next().unwrap_or_default()
    }

    pub fn to_part(type_uri: &str, part: &str) -> Self {
        Self {
            id: String::new(),
            type_uri: type_uri.to_owned(),
            target: part.to_owned(),
            is_part: true,
            written: None,
        }
    }

    pub fn to_address(type_uri: &str, address: &str) -> Self {
        Self {
            is_part: false,
            ..Self::to_part(type_uri, address)
        }
    }

    pub fn without_id(&self) -> Self {
        Self {
            id: String::new(),
            ..self.clone()
        }
    }

    fn to_node(&self, owner: &str) -> Element {
        if let Some(written) = &self.written {
            return written.clone().with_attr("Id", &self.id);
        }
        let node = Element::new("Relationship").with_attr("Id", &self.id);
        let node = node.with_attr("Type", &self.type_uri);
        match self.is_part {
            true => node.with_attr("Target", relative_path(owner, &self.target)),
            false => node
                .with_attr("Target", &self.target)
                .with_attr("TargetMode", "External"),
        }
    }
}

fn blank_zip() -> std::io::Result<Vec<u8>> {
    const TYPES: &str = concat!(
        r#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">"#,
        r#"<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>"#,
        r#"<Default Extension="xml" ContentType="application/xml"/></Types>"#,
    );
    let mut types = PartWriter::new(ContentTypes::PART, Effort::Quick)?;
    types.write(TYPES.as_bytes())?;
    let empty = zip::ZipWriter::new(std::io::Cursor::new(Vec::new())).finish()?;
    repack(empty.get_ref(), |_| true, vec![types.finish()?])
}

fn relative_path(from: &str, to: &str) -> String {
    let [from, to] = [from, to].map(|path| Vec::from_iter(path.split('/')));
    let folders = from.len() - 1;
    let pairs = from[..folders].iter().zip(&to);
    let common = pairs.take_while(|(a, b)| a == b).count();
    "../".repeat(folders - common) + &to[common..].join("/")
}

#[derive(Default)]
struct Links {
    all: Vec<Link>,
    /// No id has a higher number.
    last_number: u64,
    is_changed: bool,
}

pub struct Parts<'a> {
    original: &'a [u8],
    pub package: Package<'a>,
    pub content_types: ContentTypes,
    written: BTreeMap<String, Vec<u8>>,
    streamed: BTreeMap<String, PackedPart>,
    /// The content type of each part that is new.
    added: BTreeMap<String, String>,
    links: RefCell<BTreeMap<String, Links>>,
}

impl<'a> Parts<'a> {
    pub fn new(original: &'a [u8]) -> Result<Self> {
        let package = Package::new(original)?;
        Ok(Self {
            original,
            content_types: ContentTypes::read(&package)?,
            package,
            written: BTreeMap::new(),
            streamed: BTreeMap::new(),
            added: BTreeMap::new(),
            links: RefCell::default(),
        })
    }

    /// A package that has no part yet.
    pub fn blank() -> Result<Parts<'static>> {
        static BLANK: LazyLock<Vec<u8>> = LazyLock::new(|| blank_zip().unwrap_or_default());
        Parts::new(&BLANK)
    }

    pub fn has(&self, part: &str) -> bool {
        self.added.contains_key(part) || self.package.part(part).is_some()
    }

    pub fn read(&self, part: &str) -> Result<Vec<u8>> {
        match self.written.get(part) {
            Some(bytes) => Ok(bytes.clone()),
            None => self.package.read(part),
        }
    }

    pub fn xml(&self, part: &str) -> Result<Element> {
        let mut text = to_text(&self.read(part)?).into_owned();
        if part.ends_with(".vml") {
            text = text.replace("</br>", "").replace("<br>", "<br/>");
            text = NOT_XML
                .iter()
                .fold(text, |text, (vml, xml)| text.replace(vml, xml));
        }
        Element::parse_verbatim(&text)
    }

    pub fn put(&mut self, part: &str, bytes: Vec<u8>) {
        self.written.insert(part.to_owned(), bytes);
    }

    pub fn put_xml(&mut self, part: &str, root: &Element) {
        let text = match part.ends_with(".vml") {
            true => {
                let text = root.to_xml("").replace("]&gt;", "]>");
                NOT_XML
                    .iter()
                    .fold(text, |text, (vml, xml)| text.replace(xml, vml))
            }
            false => root.to_document(),
        };
        self.put(part, text.into_bytes());
    }

    /// Writes a tree back, unless that would only change the part's spelling.
    pub fn update_xml(&mut self, part: &str, root: &Element) -> Result<()> {
        if self.xml(part)? != *root {
            self.put_xml(part, root);
        }
        Ok(())
    }

    pub fn put_streamed(&mut self, part: &str, content: PackedPart) {
        self.streamed.insert(part.to_owned(), content);
    }

    /// Compresses a part anew, unless it has been written since it was read.
    pub fn compress(&mut self, part: &str) -> Result<()> {
        if !self.written.contains_key(part) && !self.streamed.contains_key(part) {
            let (mut content, mut writer) = (
                self.package.open(part)?,
                PartWriter::new(part, Effort::Small)?,
            );
            let mut buffer = vec![0; super::row_reader::CHUNK];
            while let count @ 1.. = std::io::Read::read(&mut content, &mut buffer)? {
                writer.write(&buffer[..count])?;
            }
            self.put_streamed(part, writer.finish()?);
        }
        Ok(())
    }

    /// Names a new part `like` another, with the first number that is free.
    pub fn add(&mut self, like: &str, content_type: &str) -> String {
        let (stem, extension) = like.rsplit_once('.').unwrap_or((like, "bin"));
        let stem = stem.trim_end_matches(|it: char| it.is_ascii_digit());
        let mut name = like.to_owned();
        for number in 1.. {
            if !self.has(&name) {
                break;
            }
            name = format!("{stem}{number}.{extension}");
        }
        self.added.insert(name.clone(), content_type.to_owned());
        // Some programs delete a part and leave its relationships.
        self.links.get_mut().insert(name.clone(), Links::default());
        name
    }

    fn read_links(&self, owner: &str) -> Result<Links> {
        let listing = Package::relationships_part(owner);
        let mut links = Links::default();
        if self.package.size(&listing).unwrap_or(0) == 0 {
            return Ok(links);
        }
        let folder = owner.rsplit_once('/').map_or("", |(folder, _)| folder);
        for node in self.xml(&listing)?.children {
            let text = |name| node.attr(name).unwrap_or_default().to_owned();
            let is_part = text("TargetMode") != "External" && !text("Target").starts_with('#');
            let number = text("Id").trim_start_matches("rId").parse::<u32>();
            links.last_number = links.last_number.max(number.unwrap_or(0).into());
            links.all.push(Link {
                id: text("Id"),
                type_uri: text("Type"),
                target: match is_part {
                    true => self.package.resolve(folder, &text("Target")),
                    false => text("Target"),
                },
                is_part,
                written: Some(node),
            });
        }
        Ok(links)
    }

    fn with_links<T>(&self, owner: &str, use_them: impl FnOnce(&mut Links) -> T) -> Result<T> {
        let mut known = self.links.borrow_mut();
        if !known.contains_key(owner) {
            known.insert(owner.to_owned(), self.read_links(owner)?);
        }
        Ok(use_them(known.entry(owner.to_owned()).or_default()))
    }

    /// The relationships of a part or, for `""`, of the package.
    pub fn links(&self, owner: &str) -> Result<Vec<Link>> {
        self.with_links(owner, |links| links.all.clone())
    }

    pub fn link(&self, owner: &str, id: Option<&str>) -> Result<Option<Link>> {
        self.with_links(owner, |links| {
            links
                .all
                .iter()
                .find(|link| Some(link.id.as_str()) == id)
                .cloned()
        })
    }

    /// The relationships of one kind whose parts are there.
    pub fn links_of(&self, owner: &str, kind: &str) -> Result<Vec<Link>> {
        let mut links = self.links(owner)?;
        links.retain(|link| link.kind() == kind && self.has(&link.target));
        Ok(links)
    }

    pub fn related(&self, owner: &str, kind: &str) -> Result<Option<String>> {
        let first = self.links_of(owner, kind)?.into_iter().next();
        Ok(first.map(|link| link.target))
    }

    /// Gives the link's id. One that comes without gets a free one.
    pub fn add_link(&mut self, owner: &str, mut link: Link) -> Result<String> {
        self.with_links(owner, |links| {
            if link.id.is_empty() {
                link.id = format!("rId{}", links.last_number + 1);
            }
            let number = link.id.trim_start_matches("rId").parse().unwrap_or(0);
            links.last_number = links.last_number.max(number);
            links.is_changed = true;
            let id = link.id.clone();
            links.all.push(link);
            id
        })
    }

    pub fn remove_links(&mut self, owner: &str, goes: impl Fn(&Link) -> bool) -> Result<()> {
        self.with_links(owner, |links| {
            let count = links.all.len();
            links.all.retain(|link| !goes(link));
            links.is_changed |= links.all.len() != count;
        })
    }

    /// The parts that relationships lead to from `start`, with it.
    pub fn reachable(&self, start: &str) -> BTreeSet<String> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![start.to_owned()]);
        while let Some(part) = pending.pop() {
            if found.insert(part.clone()) {
                let links = self.links(&part).unwrap_or_default().into_iter();
                pending.extend(links.filter(|link| link.is_part).map(|link| link.target));
            }
        }
        found
    }

    /// The new zip. A part to which nothing leads any longer is left out.
    pub fn finish(mut self, effort: Effort) -> Result<Vec<u8>> {
        let used = self.reachable("");
        let before = Parts::new(self.original)?.reachable("");
        let candidates = before.iter().chain(self.added.keys());
        let unused = candidates.filter(|part| !used.contains(*part));
        let mut gone: BTreeSet<String> = unused
            .flat_map(|part| [part_key(part), part_key(&Package::relationships_part(part))])
            .collect();
        for (owner, links) in self.links.take() {
            let listing = Package::relationships_part(&owner);
            let listing = listing.trim_start_matches('/');
            if links.is_changed && links.all.is_empty() {
                gone.insert(part_key(listing));
            } else if links.is_changed {
                let mut root = Element::new("Relationships").with_attr("xmlns", RELATIONSHIPS);
                root.children = links.all.iter().map(|link| link.to_node(&owner)).collect();
                self.put_xml(listing, &root);
            }
        }
        self.update_content_types(&gone)?;

        let stays = |part: &str| !gone.contains(&part_key(part));
        let streamed = self
            .streamed
            .into_iter()
            .filter(|(part, _)| stays(part) && !self.written.contains_key(part));
        let mut packed: Vec<PackedPart> = streamed.map(|(_, content)| content).collect();
        for (part, bytes) in self.written.iter().filter(|(part, _)| stays(part)) {
            let mut writer = PartWriter::new(part, effort)?;
            writer.write(bytes)?;
            packed.push(writer.finish()?);
        }
        Ok(repack(self.original, stays, packed)?)
    }

    fn update_content_types(&mut self, gone: &BTreeSet<String>) -> Result<()> {
        let mut root = self.xml(ContentTypes::PART)?;
        let added: BTreeSet<String> = self.added.keys().map(|part| part_key(part)).collect();
        root.children.retain(|entry| {
            let part = part_key(entry.attr("PartName").unwrap_or_default());
            !gone.contains(&part) && !added.contains(&part)
        });
        for (part, content_type) in &self.added {
            let extension = part.rsplit('.').next().unwrap_or_default();
            let by_extension = self.content_types.of(&format!("any.{extension}"));
            if !gone.contains(&part_key(part)) && by_extension != Some(content_type) {
                let entry = Element::new("Override").with_attr("PartName", format!("/{part}"));
                root.children
                    .push(entry.with_attr("ContentType", content_type));
            }
        }
        self.update_xml(ContentTypes::PART, &root)
    }
}
