//! A workbook's VBA project as scripts and references.

use xldiff_package::compound::Streams;
use xldiff_package::xml::Element;
use xldiff_snapshot::{Fields, Kind, Object, Script, ScriptKind};

use super::Reader;
use super::describe::{self, add_text};
use crate::macros::Macros;
use crate::vba::{self, Module, Project};

/// The class that `Attribute VB_Base` names in the workbook's own module.
const WORKBOOK_CLASS: &str = "00020819-0000-0000-C000-000000000046";

pub fn line_feeds(code: &str) -> String {
    code.replace("\r\n", "\n").replace('\r', "\n")
}

impl Reader<'_> {
    pub fn macros(&mut self, macros: &Macros) -> Vec<Script> {
        let basic = |module: &Element| Script {
            kind: ScriptKind::Module,
            name: describe::text(module, "name"),
            code: Some(line_feeds(&module.text)),
            fields: Fields::default(),
        };
        match macros {
            Macros::Vba(project) => self.vba("vbaProject.bin", project),
            Macros::Basic(modules) => modules.iter().map(basic).collect(),
        }
    }

    fn vba(&mut self, part: &str, bytes: &[u8]) -> Vec<Script> {
        let project = match Streams::read(bytes).and_then(|streams| Project::read(&streams)) {
            Ok(project) => project,
            Err(error) => {
                self.complain(part, error);
                let (kind, name) = (ScriptKind::Module, "VBAProject".to_owned());
                return vec![Script {
                    kind,
                    name,
                    code: None,
                    fields: Fields::default(),
                }];
            }
        };
        self.project_settings(part, &project);
        let modules = project.modules.into_iter();
        modules.map(|module| self.module(part, module)).collect()
    }

    fn project_settings(&mut self, part: &str, project: &Project) {
        let directory = &project.directory;
        let mut settings = Fields::default();
        if project.locked {
            self.warn(
                part,
                "the VBA project is locked for viewing; its code was read all the same",
            );
            settings.text("locked", "yes");
        }
        if directory.encoding().is_none() {
            let page = directory.code_page;
            self.warn(
                part,
                format!("the code page {page} is unknown, so VBA was read as Windows-1252"),
            );
        }
        if directory.name != "VBAProject" {
            add_text(&mut settings, "project name", &directory.name);
        }
        add_text(&mut settings, "constants", &directory.constants);
        self.add_fields(Kind::VbaReference, "(project)", settings);
        for reference in &directory.references {
            let mut object = Object::named(Kind::VbaReference, &reference.name);
            let key = if reference.is_project {
                "project"
            } else {
                "library"
            };
            add_text(&mut object.fields, key, &reference.target);
            self.add(object);
        }
    }

    fn module(&mut self, part: &str, module: Module) -> Script {
        let Module {
            name,
            kind,
            code,
            design,
        } = module;
        let code = code.map(|code| line_feeds(&code));
        let code = code
            .map_err(|error| self.complain(&format!("{part}, module {name}"), error))
            .ok();
        let is_workbook = |code: &String| {
            let mut attributes = code
                .lines()
                .filter(|line| line.starts_with("Attribute VB_Base"));
            attributes.any(|line| line.contains(WORKBOOK_CLASS))
        };
        let mut fields = Fields::default();
        for (control, properties) in design {
            add_text(&mut fields, &control, properties);
        }
        let kind = match kind {
            vba::Kind::Standard => ScriptKind::Module,
            vba::Kind::Class => ScriptKind::Class,
            vba::Kind::Document if name == "ThisWorkbook" || code.iter().any(is_workbook) => {
                ScriptKind::Workbook
            }
            vba::Kind::Document => ScriptKind::Sheet,
            vba::Kind::Form => ScriptKind::Form,
        };
        // A form's base class is a pair of ids that each save makes up.
        let code = code.map(|code| match kind {
            ScriptKind::Form => {
                let lines = code.split_inclusive('\n');
                lines
                    .filter(|line| !line.starts_with("Attribute VB_Base"))
                    .collect()
            }
            _ => code,
        });
        Script {
            kind,
            name,
            code,
            fields,
        }
    }
}
