//! The command line, as a user meets it.

mod bad_input;
mod console;
mod inference;
mod quickcheck;
mod reports;
#[cfg(target_os = "linux")]
mod solver;
mod vdm;

use std::path::PathBuf;
use std::process::Command;

const TRIANGLE: &str = include_str!("../../../../../examples/imp/triangle.imp");
const DIVISION: &str = include_str!("../../../../../examples/imp/division.imp");

/// A folder to run verif in.
struct Sandbox(tempfile::TempDir);

struct Output {
    code: i32,
    out: String,
    err: String,
}

impl Output {
    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{}{}", self.out, self.err))
    }
}

impl Sandbox {
    fn with(name: &str, contents: impl AsRef<[u8]>) -> Sandbox {
        let sandbox = Sandbox(tempfile::tempdir().unwrap());
        sandbox.write(name, contents);
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_verif"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path()).env("NO_COLOR", "1");
        command
    }

    fn verif(&self, arguments: &str) -> Output {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Output { code: output.status.code().unwrap(), out: text(&output.stdout), err: text(&output.stderr) }
    }

    /// What plain Z3 says of a script.
    fn z3(&self, script: &str) -> String {
        self.write("script.z3", script);
        let z3 = std::env::var_os("VERIF_Z3").unwrap_or("z3".into());
        String::from_utf8(Command::new(z3).arg("-smt2").arg(self.path("script.z3")).output().unwrap().stdout).unwrap()
    }
}
