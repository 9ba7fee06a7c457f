//! Adds what was inferred to a program's file.

use std::io::{self, Write};
use std::sync::Arc;

use crate::{Job, Options, Program, Report, Status, Verdict, process};

/// A program's file with its annotations, not yet written.
pub struct Annotated<'a> {
    /// The same program, with the new bytes.
    pub program: Program,
    pub old_text: &'a str,
    pub new_text: String,
    report: &'a Report,
}

/// `None` if there is nothing to add.
pub fn annotate<'a>(program: &Program, report: &'a Report) -> Option<Annotated<'a>> {
    let file = report.sources.main().filter(|_| !report.annotations.is_empty())?;
    let bytes = file.bytes_with(&report.annotations);
    let new_text = report.sources.clone().add_bytes(&file.path, bytes.clone()).text.clone();
    Some(Annotated {
        program: Program { bytes: Some(bytes), ..program.clone() },
        old_text: &file.text,
        new_text,
        report,
    })
}

fn unproved(report: &Report) -> usize {
    report.obligations.iter().filter(|verified| !matches!(verified.status, Status::Proved { .. })).count()
}

impl Annotated<'_> {
    /// Verifies the new text without inference and, if it proves all that was proved, puts it in the file's place.
    pub fn write(&self, options: &Options) -> Result<(), String> {
        let modular = Options { infer: false, engines: Vec::new(), ..options.clone() };
        let checked = process(std::slice::from_ref(&self.program), Job::Verify, &modular, &Arc::default()).remove(0);
        let refuse = |problem: String| format!("{} was left as it is: {problem}", self.program.path.display());
        if checked.legality() != Verdict::Correct || unproved(&checked) > unproved(self.report) {
            return Err(refuse("with the inferred annotations it does not pass `--no-infer`".into()));
        }
        self.replace().map_err(|error| refuse(error.to_string()))
    }

    /// Renames a finished copy over the file, so that no reader and no crash sees half of it.
    fn replace(&self) -> io::Result<()> {
        let path = self.program.path.canonicalize()?;
        let metadata = path.metadata()?;
        if metadata.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let mut copy = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        copy.write_all(self.program.bytes.as_deref().unwrap_or_default())?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only a privileged user may give a file away, and only such a user would take it from its owner.
            let _ = fchown(copy.as_file(), Some(metadata.uid()), Some(metadata.gid()));
        }
        copy.as_file().set_permissions(metadata.permissions())?;
        copy.as_file().sync_all()?;
        if self.report.sources.main().map(|file| &file.bytes) != Some(&std::fs::read(&path)?) {
            return Err(io::Error::other("it has changed since it was read"));
        }
        copy.persist(&path).map(drop).map_err(|failure| failure.error)
    }
}
