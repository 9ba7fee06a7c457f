use verif_source::{Insertion, Position, Sources};

fn inserted(bytes: &[u8], before: &str, text: &str) -> Vec<u8> {
    let file = Sources::default().add_bytes("a", bytes.to_vec());
    file.bytes_with(&[Insertion { file: file.id, offset: file.text.find(before).unwrap(), text: text.into() }])
}

#[test]
fn every_kind_of_line_break_counts_once_and_columns_count_characters() {
    let file = Sources::default().add_text("a", "a\r\nb\rc\né x");
    assert_eq!(file.position(file.text.find('x').unwrap() as u32), Position { line: 4, column: 3 });
    assert_eq!(&file.text[file.line(1).range()], "a");
}

#[test]
fn an_insertion_keeps_the_mark_the_line_breaks_and_undecodable_bytes() {
    assert_eq!(inserted(b"\xEF\xBB\xBF// \xE9\r\na b", " b", "\nc"), b"\xEF\xBB\xBF// \xE9\r\na\r\nc b");
}

#[test]
fn an_insertion_just_after_an_undecodable_byte_stays_before_the_line_break() {
    assert_eq!(inserted(b"// \xE9\na", "\n", "!"), b"// \xE9!\na");
}

#[test]
fn an_insertion_into_utf16_is_utf16() {
    assert_eq!(inserted(b"\xFF\xFEa\0b\0", "b", "c"), b"\xFF\xFEa\0c\0b\0");
}
