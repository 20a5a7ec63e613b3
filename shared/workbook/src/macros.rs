//! Takes the macros out of a file that goes through the converter, which would rewrite them.

use xldiff_package::Package;
use xldiff_package::compound::Streams;
use xldiff_package::{Container, Format};
use xldiff_package::{ReadError, xml};

pub(crate) enum Macros {
    /// A `vbaProject.bin`.
    Vba(Vec<u8>),
    /// The modules of LibreOffice Basic in an `.ods`.
    Basic(Vec<xml::Element>),
}

impl Macros {
    pub(crate) fn of(container: &Container<'_>) -> Result<Option<Macros>, ReadError> {
        if container.format == Format::Xls {
            let streams = Streams::read(&container.bytes).unwrap_or_default();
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
        let package = Package::new(&container.bytes)?;
        let Some(main) = package.main_part()? else {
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
