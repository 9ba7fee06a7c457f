//! The modules and classes that are built in, for specifications that have none of their own by these names.

use verif_source::Sources;

use crate::parser::Reader;
use crate::syntax::{Dialect, Module, ModuleKind, Release};

pub struct Library {
    pub name: &'static str,
    /// The least dialect that has it.
    pub dialect: Dialect,
    text: &'static str,
}

macro_rules! libraries {
    ($($dialect:ident $folder:literal: $($name:literal)*;)*) => {
        &[$($(Library {
            name: $name,
            dialect: Dialect::$dialect,
            text: include_str!(concat!("../library/", $folder, $name, ".vdmpp")),
        },)*)*]
    };
}

const LIBRARIES: &[Library] = libraries! {
    Sl "": "CSV" "IO" "MATH" "VDMUtil";
    Pp "VDMUnit/": "Assert" "AssertionFailedError" "Error" "Test" "TestCase" "TestListener" "TestResult" "TestRunner"
        "TestSuite" "Throwable";
    Rt "": "BUS" "CPU";
};

pub fn named(name: &str) -> Option<&'static Library> {
    LIBRARIES.iter().find(|library| library.name == name)
}

impl Library {
    /// Each is written once, as a VDM-10 class. VDM-SL sees the class as a module that exports everything.
    pub fn modules(&self, reader: &mut Reader, sources: &mut Sources) -> Vec<Module> {
        let file = sources.add_text(format!("<library>/{}.vdmpp", self.name), self.text);
        let (dialect, release) = (reader.dialect, reader.release);
        (reader.dialect, reader.release) = (Dialect::Pp, Release::Vdm10);
        let classes = reader.modules(&file);
        (reader.dialect, reader.release) = (dialect, release);
        let kind = if dialect == Dialect::Sl { ModuleKind::Module } else { ModuleKind::Class };
        classes.into_iter().map(|class| Module { kind, is_embedded: true, ..class }).collect()
    }
}
