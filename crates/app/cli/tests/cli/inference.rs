use crate::{Sandbox, TRIANGLE};

const COUNTING: &str = "assume (n >= 0);\ni := 0;\nwhile (i < n) // é\n\ti := i + 1\nendwhile;\nassert (i == n)";

#[test]
fn invariants_are_few_and_read_as_a_person_would_write_them() {
    let report = Sandbox::with("a.imp", TRIANGLE).verif("--format json a.imp").json();
    let inferred: Vec<&str> =
        report["inferred"].as_array().unwrap().iter().map(|i| i["text"].as_str().unwrap()).collect();
    assert_eq!(inferred, ["i <= n", "2 * sum == i * i + i"]);
}

#[test]
fn a_loop_that_is_never_reached_adds_nothing() {
    let program = "k := 1; while (k < n) assert (k > 0); off := 0; if (off != 0) while (k < 9) k := k - 1 endwhile endif; k := k + 1 endwhile";
    let report = Sandbox::with("a.imp", program).verif("--format json a.imp").json();
    assert_eq!(
        (report["inferred"].as_array().unwrap().len(), report["inferred"][0]["text"].as_str()),
        (1, Some("k > 0"))
    );
}

#[test]
fn infer_prints_a_patch_and_leaves_the_file() {
    let sandbox = Sandbox::with("a.imp", COUNTING);
    let output = sandbox.verif("infer a.imp");
    assert!(
        output.out.starts_with("--- a.imp\n+++ a.imp\n") && output.out.contains("\n+\tinvariant (i <= n)\n"),
        "{}",
        output.out
    );
    assert_eq!(sandbox.read("a.imp"), COUNTING.as_bytes());
}

#[test]
fn writing_keeps_every_other_byte_in_every_form_of_file() {
    let forms: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.chars().map(|c| c as u8).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for form in forms {
        let sandbox = Sandbox::with("a.imp", form(COUNTING));
        assert_eq!(sandbox.verif("--no-infer a.imp").code, 3);
        for _ in 0..2 {
            assert_eq!(sandbox.verif("infer --write a.imp").code, 0);
            assert_eq!(sandbox.read("a.imp"), form(&COUNTING.replace("é\n", "é\n\tinvariant (i <= n)\n")));
        }
        assert_eq!(sandbox.verif("--no-infer a.imp").code, 0);
    }
}

#[test]
fn a_program_that_running_proves_still_gets_its_invariants() {
    let sandbox = Sandbox::with("a.imp", "i := 0; while (i < 5) i := i + 1 endwhile; assert (i == 5);");
    sandbox.verif("infer --write a.imp");
    assert_eq!(
        sandbox.read("a.imp"),
        b"i := 0; while (i < 5) invariant (i <= 5) i := i + 1 endwhile; assert (i == 5);"
    );
}

#[cfg(unix)]
#[test]
fn writing_follows_a_link_keeps_the_mode_and_respects_a_read_only_file() {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = Sandbox::with("a.imp", COUNTING);
    symlink("a.imp", sandbox.path("link.imp")).unwrap();
    set_permissions(sandbox.path("a.imp"), Permissions::from_mode(0o444)).unwrap();
    assert_eq!(sandbox.verif("infer --write link.imp").code, 2);
    assert_eq!(sandbox.read("a.imp"), COUNTING.as_bytes());
    set_permissions(sandbox.path("a.imp"), Permissions::from_mode(0o640)).unwrap();
    assert_eq!(sandbox.verif("infer --write link.imp").code, 0);
    assert!(sandbox.path("link.imp").is_symlink() && sandbox.read("a.imp").len() > COUNTING.len());
    assert_eq!(sandbox.path("a.imp").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
