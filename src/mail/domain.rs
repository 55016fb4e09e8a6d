//! Which hosts belong to one owner.

use std::net::Ipv4Addr;

/// The domain that someone registered, in lower-case ASCII: `example.co.uk` for `Mail.Example.co.uk`.
///
/// `None` for an IP address, a bare public suffix, and whatever is not a host name.
pub fn registrable(host: &str) -> Option<String> {
    psl::domain_str(&ascii(host)?).map(str::to_owned)
}

/// Whether two hosts are under one registrable domain or, where they have none, are the same host.
pub fn same_owner(one: &str, other: &str) -> bool {
    let owner =
        |host: &str| registrable(host).unwrap_or_else(|| host.trim_end_matches('.').to_lowercase());
    owner(one) == owner(other)
}

/// A host name as DNS has it: lower case, in Punycode, without the final dot.
pub fn ascii(host: &str) -> Option<String> {
    let host = idna::domain_to_ascii_cow(host.trim().as_bytes(), idna::AsciiDenyList::URL).ok()?;
    let host = host.strip_suffix('.').unwrap_or(&host);
    let fits_dns = host.len() <= 253 && !host.split('.').any(str::is_empty);
    (fits_dns && host.parse::<Ipv4Addr>().is_err()).then(|| host.to_owned())
}
