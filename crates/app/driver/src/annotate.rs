//! Adds what was inferred to a program's files.

use std::io::{self, Write};
use std::sync::Arc;

use verif_ir::{LoadOptions, Map};
use verif_source::SourceFile;

use crate::{Job, Options, Program, Report, Status, Verdict, process};

/// A program with its annotations, not yet written.
pub struct Annotated<'a> {
    /// The same program, with the new bytes.
    pub program: Program,
    pub changes: Vec<Change<'a>>,
    report: &'a Report,
}

/// One file that gains annotations.
pub struct Change<'a> {
    pub old: &'a SourceFile,
    pub new: Arc<SourceFile>,
}

/// `None` if there is nothing to add.
pub fn annotate<'a>(program: &Program, report: &'a Report) -> Option<Annotated<'a>> {
    let (mut program, mut changes) = (program.clone(), Vec::new());
    for old in report.sources.files().iter().filter(|file| report.annotations.iter().any(|edit| edit.file == file.id)) {
        let new = report.sources.clone().add_bytes(&old.path, old.bytes_with(&report.annotations));
        match program.others.contains(&old.path) {
            true => program.edited.push((old.path.clone(), new.bytes.clone())),
            false => program.bytes = Some(new.bytes.clone()),
        }
        changes.push(Change { old, new });
    }
    (!changes.is_empty()).then_some(Annotated { program, changes, report })
}

/// How many obligations of each kind are not proved in each definition.
fn unproved(report: &Report) -> Map<(&str, &str), usize> {
    let mut counts = Map::default();
    for verified in report.obligations.iter().filter(|verified| !matches!(verified.status, Status::Proved { .. })) {
        *counts.entry((verified.obligation.definition.as_str(), verified.obligation.kind)).or_default() += 1;
    }
    counts
}

impl Annotated<'_> {
    /// Verifies the new text without inference and, if it proves all that was proved, puts it in the file's place.
    pub fn write(&self, options: &Options) -> Result<(), String> {
        // Measures are not written, and no annotation changes whether something ends.
        let load = LoadOptions { assumes_termination: true, ..options.load.clone() };
        let modular = Options { infer: false, engines: Vec::new(), load, ..options.clone() };
        let checked = process(std::slice::from_ref(&self.program), Job::Verify, &modular, &Arc::default()).remove(0);
        let refuse = |problem: String| format!("{} was left as it is: {problem}", self.program.path.display());
        let before = unproved(self.report);
        let is_worse = unproved(&checked).iter().any(|(place, count)| Some(count) > before.get(place));
        if checked.legality() != Verdict::Correct || is_worse {
            return Err(refuse("with the inferred annotations it does not pass `--no-infer`".into()));
        }
        let left = |change: &Change, error| format!("{} was left as it is: {error}", change.old.path.display());
        self.changes.iter().try_for_each(|change| change.replace().map_err(|error| left(change, error)))
    }
}

impl Change<'_> {
    /// Renames a finished copy over the file, so that no reader and no crash sees half of it.
    fn replace(&self) -> io::Result<()> {
        let path = self.old.path.canonicalize()?;
        let metadata = path.metadata()?;
        if metadata.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let mut copy = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        copy.write_all(&self.new.bytes)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only a privileged user may give a file away, and only such a user would take it from its owner.
            let _ = fchown(copy.as_file(), Some(metadata.uid()), Some(metadata.gid()));
        }
        copy.as_file().set_permissions(metadata.permissions())?;
        copy.as_file().sync_all()?;
        if self.old.bytes != std::fs::read(&path)? {
            return Err(io::Error::other("it has changed since it was read"));
        }
        copy.persist(&path).map(drop).map_err(|failure| failure.error)
    }
}
