//! A file's type, told from its first bytes.

pub enum Signature {
    Pdf,
    Zip,
    /// Microsoft's container for Office 97 to 2003 files, and for later ones that have a password.
    Compound,
    Picture(&'static str),
    /// Known, and not read.
    Other(&'static str),
    None,
}

impl Signature {
    pub fn of(bytes: &[u8]) -> Self {
        let at = |offset: usize, magic: &[u8]| {
            bytes
                .get(offset..)
                .is_some_and(|rest| rest.starts_with(magic))
        };
        let starts = |magics: &[&[u8]]| magics.iter().any(|magic| at(0, magic));
        match () {
            () if at(0, b"\x89PNG\r\n\x1a\n") => Self::Picture("image/png"),
            () if at(0, b"\xff\xd8\xff") => Self::Picture("image/jpeg"),
            () if starts(&[b"GIF87a", b"GIF89a"]) => Self::Picture("image/gif"),
            () if at(0, b"RIFF") && at(8, b"WEBP") => Self::Picture("image/webp"),
            () if starts(&[b"PK\x03\x04", b"PK\x05\x06"]) => Self::Zip,
            () if at(0, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1") => Self::Compound,
            () if is_pdf(bytes) => Self::Pdf,
            () if at(0, b"{\\rtf") => Self::Other("an RTF document"),
            () if starts(&[b"II*\0", b"MM\0*"]) => Self::Other("a TIFF picture"),
            () if at(0, b"BM") && at(6, b"\0\0\0\0") => Self::Other("a BMP picture"),
            () if at(4, b"ftyphei") || at(4, b"ftypmif") || at(4, b"ftypavif") => {
                Self::Other("a HEIC or AVIF picture")
            }
            () if (at(0, b"\0") && at(4, b"ftyp"))
                || starts(&[b"ID3\x03", b"ID3\x04", b"OggS\0"])
                || at(8, b"WAVEfmt") =>
            {
                Self::Other("sound or video")
            }
            () if starts(&[b"\x1f\x8b", b"Rar!\x1a", b"7z\xbc\xaf", b"\xfd7zXZ"]) => {
                Self::Other("a compressed archive")
            }
            () if starts(&[b"\x7fELF", b"MZ\x90\0", b"\xcf\xfa\xed\xfe"]) => {
                Self::Other("a program")
            }
            () if at(0, b"\x78\x9f\x3e\x22") => Self::Other("Outlook's winmail.dat"),
            () => Self::None,
        }
    }
}

/// Viewers accept stray bytes before the header. A text that mentions it, or a mail that holds a PDF, is not one.
fn is_pdf(bytes: &[u8]) -> bool {
    let Some(start) = bytes
        .windows(5)
        .take(1024)
        .position(|window| window == b"%PDF-")
    else {
        return false;
    };
    let has_words_before = bytes.iter().take(start).any(u8::is_ascii_alphanumeric);
    !has_words_before || bytes.trim_ascii_end().ends_with(b"%%EOF")
}
