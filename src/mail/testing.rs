//! What the property tests of hostile input share.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// The same cases on every run, and no files written.
pub fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 512,
        rng_seed: RngSeed::Fixed(5322),
        failure_persistence: None,
        ..Default::default()
    }
}

/// Text made mostly of a grammar's own `pieces`, with any other character now and then.
pub fn text_from(pieces: &[&'static str]) -> impl Strategy<Value = String> + use<> {
    let piece = prop_oneof![
        9 => select(pieces.to_vec()).prop_map(String::from),
        1 => any::<char>().prop_map(String::from),
    ];
    prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}
