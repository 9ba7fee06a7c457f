mod boogie;
mod layout;
mod pictures;
mod svg;
mod text;

use verif_export::{Format, export};
use verif_ir::{Language, LoadOptions, Module, Program, Subject};
use verif_source::Sources;

struct Input {
    module: Module,
    sources: Sources,
}

impl Input {
    fn load(language: &dyn Language, text: &str) -> Input {
        let mut sources = Sources::default();
        let file = sources.add_text("input", text);
        let loaded = language.load(&file, &mut sources, &LoadOptions::default());
        Input { module: loaded.module.unwrap_or_else(|| panic!("{:?} in\n{text}", loaded.diagnostics)), sources }
    }

    fn imp(text: &str) -> Input {
        Input::load(&verif_imp::Imp, text)
    }

    fn horn(clauses: &str) -> Input {
        Input::load(&verif_horn::Horn, &format!("(set-logic HORN)\n{clauses}\n(check-sat)\n"))
    }

    fn program(&mut self) -> &mut Program {
        let Subject::Program(program) = &mut self.module.subject else { panic!("not a program") };
        program
    }

    fn export(&self, format: Format) -> Result<Vec<u8>, String> {
        export(&self.module, &self.sources, format)
    }

    fn text(&self, format: Format) -> String {
        String::from_utf8(self.export(format).unwrap()).unwrap()
    }
}
