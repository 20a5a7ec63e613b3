//! Takes the macros out of a file that goes through the converter, which would rewrite them.

use super::{Container, Format, main_part};
use crate::compound::Streams;
use crate::package::Package;
use crate::{ReadError, xml};

pub(crate) enum Macros {
    /// A `vbaProject.bin`.
    Vba(Vec<u8>),
    /// The modules of LibreOffice Basic in an `.ods`.
    Basic(Vec<xml::Element>),
}

impl Container<'_> {
    pub(crate) fn macros(&self) -> Result<Option<Macros>, ReadError> {
        if self.format == Format::Xls {
            let streams = Streams::read(&self.bytes).unwrap_or_default();
            let mut project = Streams::default();
            for (path, content) in streams.under("_VBA_PROJECT_CUR") {
                project.insert(path, content.to_vec());
            }
            let has_code = project.get("VBA/dir").is_some();
            return Ok(has_code
                .then(|| project.write())
                .transpose()?
                .map(Macros::Vba));
        }
        let package = Package::new(&self.bytes)?;
        let Some(main) = main_part(&package)? else {
            let names = package.parts().iter().map(|part| part.name.as_str());
            let modules =
                names.filter(|name| name.starts_with("Basic/") && !name.contains("/script-l"));
            let modules = modules
                .map(|name| package.xml(name))
                .collect::<Result<_, _>>()?;
            return Ok(Some(Macros::Basic(modules)));
        };
        let links = package.relationships(&main)?;
        let project = links.target("vbaProject").map(|part| package.read(part));
        Ok(project.transpose()?.map(Macros::Vba))
    }
}
