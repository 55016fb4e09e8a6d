//! Builds CMS values. Their signatures are left out, since nothing reads them.

use super::PKCS;

pub fn definite(tag: u8, contents: &[u8]) -> Vec<u8> {
    [
        &[tag, 0x84][..],
        &(contents.len() as u32).to_be_bytes(),
        contents,
    ]
    .concat()
}

pub fn indefinite(tag: u8, contents: &[u8]) -> Vec<u8> {
    [&[tag, 0x80], contents, &[0, 0]].concat()
}

/// The object identifier of a PKCS #7 content type.
pub fn content_type(number: u8) -> Vec<u8> {
    definite(0x06, &[PKCS, &[7, number]].concat())
}

/// `wrap` encodes the constructed values. `content` is the encoded octet string, if there is one.
pub fn signed_data(wrap: fn(u8, &[u8]) -> Vec<u8>, content: Option<&[u8]>) -> Vec<u8> {
    let content = content
        .map(|content| wrap(0xA0, content))
        .unwrap_or_default();
    let fields = [
        definite(0x02, &[1]),
        wrap(0x31, &wrap(0x30, &content_type(0))),
        wrap(0x30, &[content_type(1), content].concat()),
        wrap(0xA0, &definite(0x04, b"certificates")),
    ];
    wrap(
        0x30,
        &[content_type(2), wrap(0xA0, &wrap(0x30, &fields.concat()))].concat(),
    )
}

pub fn signed(content: impl AsRef<[u8]>) -> Vec<u8> {
    signed_data(definite, Some(&definite(0x04, content.as_ref())))
}

pub fn encrypted() -> Vec<u8> {
    indefinite(
        0x30,
        &[content_type(3), definite(0xA0, b"ciphertext")].concat(),
    )
}
