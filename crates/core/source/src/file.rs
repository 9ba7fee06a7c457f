use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::{Diagnostic, FileId, Span, limits};

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// Text to add at an offset of a file's decoded text. Its line breaks are `\n`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Insertion {
    pub file: FileId,
    pub offset: usize,
    pub text: String,
}

/// One file: its text, and the bytes that the text came from.
#[derive(Debug)]
pub struct SourceFile {
    pub id: FileId,
    pub path: PathBuf,
    /// Without a byte-order mark. Lines end as they did on disk: in `\n`, `\r\n` or `\r`.
    pub text: String,
    pub bytes: Vec<u8>,
    encoding: &'static Encoding,
    line_starts: Vec<u32>,
    /// The number of characters before each block of [`BLOCK`] bytes, so that a column in a long line is cheap.
    block_starts: Vec<usize>,
}

const BLOCK: usize = 256;

fn characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

impl SourceFile {
    pub fn position(&self, offset: u32) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let before =
            |end: usize| self.block_starts[end / BLOCK] + characters(&self.text.as_bytes()[end - end % BLOCK..end]);
        Position { line, column: before(offset as usize) - before(self.line_starts[line - 1] as usize) + 1 }
    }

    /// The span of a line, counted from 1, without its line break.
    pub fn line(&self, line: usize) -> Span {
        let start = self.line_starts[line - 1] as usize;
        let end = self.line_starts.get(line).map_or(self.text.len(), |&next| next as usize);
        Span::new(self.id, start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len())
    }

    /// The file's bytes with those of `insertions` that are for it, in its own encoding and line breaks. Every other byte is kept.
    pub fn bytes_with(&self, insertions: &[Insertion]) -> Vec<u8> {
        let mut insertions: Vec<&Insertion> = insertions.iter().filter(|insertion| insertion.file == self.id).collect();
        insertions.sort_by_key(|insertion| insertion.offset);
        let line_break = match self.line_starts.get(1) {
            Some(&second) => &self.text[self.line(1).end as usize..second as usize],
            None => "\n",
        };
        let mut decoder = self.encoding.new_decoder();
        let mut decoded = String::with_capacity(self.text.len() + 32);
        let mut result = Vec::with_capacity(self.bytes.len());
        let (mut read, mut copied) = (0, 0);
        for insertion in insertions {
            while decoded.len() < insertion.offset && read < self.bytes.len() {
                let _ = decoder.decode_to_string(&self.bytes[read..=read], &mut decoded, false);
                read += 1;
            }
            // A malformed sequence is only known to be one when the next character has been read too.
            let place = read - self.encode(&decoded[insertion.offset.min(decoded.len())..]).len();
            result.extend(&self.bytes[copied..place]);
            result.extend(self.encode(&insertion.text.replace('\n', line_break)));
            copied = place;
        }
        result.extend(&self.bytes[copied..]);
        result
    }

    /// `encoding_rs` reads UTF-16 but does not write it.
    fn encode(&self, text: &str) -> Vec<u8> {
        match self.encoding {
            e if e == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            e if e == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            e => e.encode(text).0.into_owned(),
        }
    }
}

/// The files of one program.
#[derive(Clone, Debug)]
pub struct Sources {
    files: Vec<Arc<SourceFile>>,
    encoding: &'static Encoding,
}

impl Default for Sources {
    fn default() -> Self {
        Sources::new(UTF_8)
    }
}

impl Sources {
    /// `encoding` is that of files with no byte-order mark.
    pub fn new(encoding: &'static Encoding) -> Self {
        Sources { files: Vec::new(), encoding }
    }

    /// Reads a file, and refuses one that is too large or is not text.
    pub fn read(&mut self, path: &Path) -> Result<Arc<SourceFile>, Diagnostic> {
        let refuse = |problem: String| Diagnostic::general(format!("{}: {problem}", path.display()));
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| refuse(format!("cannot read this file: {error}")))?;
        if bytes.len() as u64 > limits::FILE_BYTES {
            return Err(refuse(format!("larger than {} MiB, which is verif's limit", limits::FILE_BYTES >> 20)));
        }
        let file = self.add_bytes(path, bytes);
        if file.text.contains('\0') {
            return Err(refuse("this is a binary file (if it is UTF-16 text, use `--encoding utf-16le`)".into()));
        }
        Ok(file)
    }

    /// Adds bytes as if they had been read from `path`.
    pub fn add_bytes(&mut self, path: impl Into<PathBuf>, bytes: Vec<u8>) -> Arc<SourceFile> {
        let (text, encoding, _) = self.encoding.decode(&bytes);
        let text = text.into_owned();
        self.push(path.into(), text, bytes, encoding)
    }

    /// Adds text that is not on disk, such as an embedded library or an expression from the command line.
    pub fn add_text(&mut self, path: impl Into<PathBuf>, text: &str) -> Arc<SourceFile> {
        self.push(path.into(), text.into(), text.into(), UTF_8)
    }

    fn push(&mut self, path: PathBuf, text: String, bytes: Vec<u8>, encoding: &'static Encoding) -> Arc<SourceFile> {
        let id = FileId(self.files.len() as u32);
        let mut block_starts = vec![0];
        for block in text.as_bytes().chunks(BLOCK) {
            block_starts.push(block_starts[block_starts.len() - 1] + characters(block));
        }
        let file =
            Arc::new(SourceFile { id, path, line_starts: line_starts(&text), block_starts, text, bytes, encoding });
        self.files.push(file.clone());
        file
    }

    /// The file that was added first.
    pub fn main(&self) -> Option<&SourceFile> {
        self.files.first().map(|file| &**file)
    }

    pub fn files(&self) -> &[Arc<SourceFile>] {
        &self.files
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.range()]
    }

    /// Where a span starts.
    pub fn position(&self, span: Span) -> Position {
        self.file(span.file).position(span.start)
    }
}

fn line_starts(text: &str) -> Vec<u32> {
    let bytes = text.as_bytes();
    let ends_line = |i: usize| bytes[i] == b'\n' || (bytes[i] == b'\r' && bytes.get(i + 1) != Some(&b'\n'));
    std::iter::once(0).chain((0..bytes.len()).filter(|&i| ends_line(i)).map(|i| i as u32 + 1)).collect()
}
