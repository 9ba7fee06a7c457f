//! Mangled, deep and large input.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use verif_ir::LoadOptions;
use verif_source::limits;

use crate::{Input, SAMPLES, statements};

fn on_large_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(test).unwrap().join().unwrap();
}

fn repeated(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// A word replaced by one of its kind mostly gets past the parser, and so tests the checker.
    #[test]
    fn a_mangled_sample_is_read_or_refused(sample in 0..SAMPLES.len(), edits in prop::collection::vec(any::<(Index, Index, u8)>(), 1..4)) {
        let (path, text) = SAMPLES[sample];
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let chars: Vec<char> = text.chars().collect();
        let mut pieces: Vec<String> = chars.chunk_by(|&a, &b| is_word(a) && is_word(b)).map(String::from_iter).collect();
        let words: Vec<_> = (0..pieces.len()).filter(|&i| pieces[i].starts_with(is_word)).collect();
        for (place, source, kind) in edits {
            let anywhere = place.index(pieces.len());
            match kind % 8 {
                0 => pieces[anywhere].clear(),
                1 => pieces[anywhere] = source.get(&pieces).clone(),
                _ => pieces[*place.get(&words)] = pieces[*source.get(&words)].clone(),
            }
        }
        let input = Input::of_files(&[(path, &pieces.concat())], &LoadOptions::default());
        if input.errors().is_empty() {
            statements::about_everything(&input);
        }
    }

    #[test]
    fn any_text_is_read_or_refused(text in prop::collection::vec(any::<char>(), 0..60), cut in any::<Index>()) {
        let sample = SAMPLES[0].1;
        Input::new(&format!("{}{}", &sample[..cut.index(sample.len())], String::from_iter(text))).errors();
    }
}

#[test]
fn nesting_past_the_limit_is_an_error() {
    on_large_stack(|| {
        let count = 3 * limits::NESTING;
        for text in [
            format!("values a = {}1{}", "(".repeat(count), ")".repeat(count)),
            format!("values a = 1{}", " + 1".repeat(count)),
            format!("types T = {}nat", "set of ".repeat(count)),
            format!("types {} T{count} = nat", repeated(count, |i| format!("T{i} = T{};", i + 1))),
            format!(
                "{} class C{count} end C{count}",
                repeated(count, |i| format!("class C{i} is subclass of C{} end C{i} ", i + 1))
            ),
        ] {
            assert!(Input::new(&text).errors()[0].contains("nested more than"), "{}", &text[..40]);
        }
    });
}

#[test]
fn long_chains_and_doubling_types_are_checked() {
    on_large_stack(|| {
        Input::new(&format!("values {} v20000 = 1", repeated(20_000, |i| format!("v{i} = v{};", i + 1)))).spec();
        let doubling = repeated(80, |i| format!("v{} = mk_(v{i}, v{i});", i + 1));
        Input::new(&format!("values v0 = 1; {doubling} same = {{v80, v79}}")).spec();
    });
}
