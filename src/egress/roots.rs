//! The root certificates to trust: the system's, or those that `SSL_CERT_FILE` and `SSL_CERT_DIR` name.

use std::path::Path;

use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use crate::error::{Code, Error, Result};
use crate::mail::charset::saved_text;

/// Blocks. `file` is `SSL_CERT_FILE`.
pub fn load(file: Option<&Path>) -> Result<RootCertStore> {
    let mut found = rustls_native_certs::load_native_certs();
    // That has read the file too, but finds nothing in UTF-16, and misses the certificate after a byte order mark.
    let mut saved = file
        .and_then(|file| std::fs::read(file).ok())
        .map_or(Vec::new(), |bytes| certificates_in(&bytes));
    saved.retain(|certificate| !found.certs.contains(certificate));
    found.certs.extend(saved);

    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(found.certs);
    if roots.is_empty() {
        let place = file
            .map(|file| format!(" in {}", file.display()))
            .unwrap_or_default();
        let cause = found
            .errors
            .first()
            .map(|cause| format!(" ({cause})"))
            .unwrap_or_default();
        let fix =
            "Install your system's CA certificates, or point SSL_CERT_FILE at a PEM file of them.";
        let message = format!("No root certificate was found{place}{cause}. {fix}");
        return Err(Error::new(Code::NetworkError, message).lasting());
    }
    Ok(roots)
}

fn certificates_in(pem: &[u8]) -> Vec<CertificateDer<'static>> {
    CertificateDer::pem_slice_iter(saved_text(pem).as_bytes())
        .flatten()
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_certificate_is_found_however_the_file_was_saved() {
        let block = |base64| {
            format!("-----BEGIN CERTIFICATE-----\r\n{base64}\r\n-----END CERTIFICATE-----\r\n")
        };
        let text = format!("\u{FEFF}{}{}", block("b25l"), block("dHdv"));
        for saved in [
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            text.into_bytes(),
        ] {
            assert_eq!(
                certificates_in(&saved),
                [b"one", b"two"].map(|der| CertificateDer::from(der.to_vec()))
            );
        }
    }
}
