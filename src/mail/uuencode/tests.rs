use proptest::prelude::*;

use super::*;
use crate::mail::testing::{seeded, text_from};

fn encode(bytes: &[u8], zero: char) -> String {
    let letter = |bits: u8| match bits & 0x3F {
        0 => zero,
        bits => char::from(bits + b' '),
    };
    let mut text = "begin 644 a b.bin\n".to_owned();
    for line in bytes.chunks(45) {
        text.push(letter(line.len() as u8));
        for group in line.chunks(3) {
            let [a, b, c] = [0, 1, 2].map(|index| group.get(index).copied().unwrap_or(0));
            text.extend([a >> 2, a << 4 | b >> 4, b << 2 | c >> 6, c].map(letter));
        }
        text.push('\n');
    }
    format!("{text}{zero}\nend\n")
}

#[test]
fn each_block_becomes_a_marker() {
    let block = "begin 0644 cat.txt\r\n#0V%T\r\n`\r\nend";
    assert_eq!(blocks(block)[0].bytes, b"Cat");
    assert_eq!(
        blocks("begin-base64 644 cat.txt\nQ2F0\n====\n")[0].bytes,
        b"Cat"
    );
    assert_eq!(
        with_markers(&format!("One\n{block}\nTwo\n{block}")),
        "One\n[uuencoded attachment: cat.txt]\nTwo\n[uuencoded attachment: cat.txt]"
    );
}

#[test]
fn prose_and_damaged_blocks_stay_text() {
    for text in [
        "begin 100 push-ups\nand rest at the\nend",
        "begin the tour\n#0V%T\nend",
        "begin 644 cut.txt\n#0V%T\n",
        "> begin 644 quoted.txt\n> #0V%T\n> end",
        &format!("begin 644 bomb\n{}end", "M\n".repeat(10_000)),
    ] {
        assert_eq!(with_markers(text), text);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_file_comes_back_however_zero_is_written(bytes in prop::collection::vec(prop_oneof![Just(0), any::<u8>()], 0..200)) {
        let stripped: String = encode(&bytes, ' ').lines().map(|line| line.trim_end().to_owned() + "\r\n").collect();
        for text in [encode(&bytes, '`'), encode(&bytes, ' '), stripped] {
            let found = blocks(&text);
            prop_assert_eq!((found.len(), found[0].name, &found[0].bytes), (1, "a b.bin", &bytes));
        }
    }

    #[test]
    fn any_text_has_a_marker_for_each_block(text in text_from(&["\nbegin 644 é\n", "\nend\n", "\n", "\r", "M", "`", " ", "#0V%T"])) {
        prop_assert_eq!(with_markers(&text).matches("[uuencoded").count(), blocks(&text).len());
    }
}
