use proptest::prelude::*;

use super::*;
use crate::mail::testing::{seeded, text_from};

#[test]
fn words_are_decoded_and_the_rest_is_kept() {
    for (header, text) in [
        (
            "Re: =?ISO-8859-1*de?q?K=F6ln_am?= Rhein",
            "Re: Köln am Rhein",
        ),
        (
            "=?utf-8?Q?K=C3?=\r\n =?UTF-8?B?tmxu?= =?latin1?Q?=E9?=",
            "Kölné",
        ),
        (
            "=?iso-2022-jp?B?GyRCRnwbKEI=?= =?iso-2022-jp?B?GyRCS1wbKEI=?=",
            "日本",
        ),
        ("=?utf-8?B?YWI?=", "ab"),
        ("=?utf-8?Q?one=0D=0Atwo?=", "one two"),
        ("2+2=? or =?utf-8?X?a?=", "2+2=? or =?utf-8?X?a?="),
    ] {
        assert_eq!(decode(header), text);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_header_becomes_one_line(header in text_from(&[
        "=?utf-8?q?", "=?utf-7?b?", "=?", "?=", "?", "=", "=0A", "=E2=80=A8", "Cg", " ", "\r\n", "é",
    ])) {
        let line_ends = ['\r', '\n', '\u{2028}'];
        prop_assert!(!decode(&header).contains(line_ends));
    }
}
