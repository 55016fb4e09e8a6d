//! Tells the parts that hold a whole message in signed or encrypted form.

use crate::mail::cms;
use crate::mail::part::Part;

/// The `Version: 1` part of PGP/MIME is this small. An attached `.gpg` file, which may have the
/// same type, is not.
const MAX_PGP_VERSION_BYTES: u64 = 64;

/// Whether the part is an S/MIME message. A signed file such as `invoice.xml.p7m` is only an
/// attachment.
pub fn is_smime(part: &Part) -> bool {
    let has_smime_type = matches!(
        part.mime_type.as_str(),
        "application/pkcs7-mime" | "application/x-pkcs7-mime"
    );
    let is_root = part.id.is_empty();
    part.filename.eq_ignore_ascii_case("smime.p7m")
        || (has_smime_type && (part.filename.is_empty() || is_root))
}

/// Whether the part is a signed message whose content has become the body.
pub fn is_opened_envelope(part: &Part) -> bool {
    is_smime(part) && !part.children.is_empty()
}

pub fn is_encrypted(part: &Part) -> bool {
    if is_smime(part) {
        // Outlook often leaves the parameter out, and then only the bytes tell.
        return match part.bytes().and_then(cms::kind) {
            Some(kind) => kind == cms::Kind::Encrypted,
            None => {
                let declared = part
                    .headers
                    .parameter("Content-Type", "smime-type")
                    .unwrap_or_default();
                declared.to_ascii_lowercase().ends_with("enveloped-data")
            }
        };
    }
    match part.mime_type.as_str() {
        "multipart/encrypted" | "application/x-microsoft-rpmsg-message" => true,
        // Exchange turns `multipart/encrypted` into `multipart/mixed`, and leaves this part in it.
        "application/pgp-encrypted" => part.size <= MAX_PGP_VERSION_BYTES,
        _ => false,
    }
}
