//! Senders made to be taken for someone else.

use unicode_security::{MixedScript, RestrictionLevel, RestrictionLevelDetection, skeleton};

use crate::mail::address::Address;
use crate::mail::{domain, glyph};

/// Countries whose own letters can spell a word that looks like ASCII.
const OTHER_ALPHABETS: &str = "am az bg by cy ge gr il kg kz mk mn rs ru su th tj tr ua uz";

/// Whether the domain is confusable with another, or the display name holds another address.
pub fn sender_is_lookalike(sender: &Address) -> bool {
    is_confusable(sender.host()) || domain_imitates_name(sender) || names_another_address(sender)
}

fn is_confusable(host: &str) -> bool {
    let Some(ascii) = domain::ascii(host) else {
        return !host.is_ascii();
    };
    let (unicode, _) = idna::domain_to_unicode(&ascii);
    if unicode.is_ascii() {
        // Full-width and mathematical letters, which IDNA maps to ASCII.
        return !host.is_ascii();
    }
    let ending = unicode.rsplit('.').next().unwrap_or_default();
    let at_home = !ending.is_ascii() || OTHER_ALPHABETS.split(' ').any(|country| country == ending);
    unicode
        .split('.')
        .filter(|label| !label.is_ascii())
        .any(|label| {
            !label.check_restriction_level(RestrictionLevel::ModeratelyRestrictive)
                || (label.chars().all(passes_for_ascii) && !(at_home && label.is_single_script()))
        })
}

/// Accented letters do not, and nor do those of Western Europe, such as `æ` and `þ`.
fn passes_for_ascii(c: char) -> bool {
    c.is_ascii()
        || (c > 'ÿ' && c != 'œ' && skeleton(c.encode_utf8(&mut [0; 4])).all(|part| part.is_ascii()))
}

/// `Modern Bank <a@rnodernbank.example>`: the domain looks like the name, and is spelt otherwise.
fn domain_imitates_name(sender: &Address) -> bool {
    let Some(registered) = domain::registrable(sender.host()) else {
        return false;
    };
    let shape = |text: &str| skeleton(text).collect::<String>().to_lowercase();
    let name = sender.name.to_lowercase();
    let mut words: Vec<_> = name
        .split(|c: char| !c.is_alphanumeric())
        .map(str::to_owned)
        .collect();
    words.push(words.concat());
    let mut pieces = registered
        .split('.')
        .next()
        .unwrap_or_default()
        .split('-')
        .filter(|piece| piece.len() > 3);
    pieces.any(|piece| {
        !words.iter().any(|word| word == piece)
            && words.iter().any(|word| shape(word) == shape(piece))
    })
}

fn names_another_address(sender: &Address) -> bool {
    let punctuation = |c: char| {
        if c.is_alphanumeric() {
            c
        } else {
            glyph::plain(c)
        }
    };
    let name = sender
        .name
        .chars()
        .map(punctuation)
        .collect::<String>()
        .to_lowercase();
    let words = name.split(|c: char| !c.is_alphanumeric() && !"@.-_+='".contains(c));
    words
        .map(|word| word.trim_matches(['.', '\'', '-']))
        .any(|word| {
            let Some((local, host)) = word.rsplit_once('@') else {
                return false;
            };
            let ending = host.rsplit_once('.').map_or("", |(_, ending)| ending);
            let is_address =
                !local.is_empty() && ending.len() > 1 && ending.starts_with(char::is_alphabetic);
            let is_own = sender
                .email
                .strip_suffix(sender.host())
                .and_then(|own| own.strip_suffix('@'))
                == Some(local)
                && domain::ascii(host) == domain::ascii(sender.host());
            is_address && !is_own
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mail::address::parse_list;

    #[test]
    fn imitations_are_noticed() {
        for from in [
            "a@b\u{430}nk.example",
            "a@xn--bnk-6cd.example",
            "a@\u{441}\u{43E}\u{440}\u{435}.example",
            "a@sh\u{585}p.example",
            "a@ma\u{131}l.example",
            "a@ｂank.example",
            "a@b\u{430}nk.ru",
            "Modern Bank <a@rnodernbank.example>",
            "Globe Support <a@g1obe-help.example>",
            "\"Boss <boss@corp.example>\" <x@evil.example>",
            "boss＠corp.example <x@evil.example>",
            "\"boss@corp.example\" <intern@corp.example>",
        ] {
            assert!(sender_is_lookalike(&parse_list(from)[0]), "{from}");
        }
    }

    #[test]
    fn honest_senders_pass() {
        for from in [
            "Bücher <a@bücher-2.example>",
            "a@xn--bcher-kva.example",
            "a@blåbær.example",
            "a@пример.example",
            "a@\u{441}\u{43E}\u{440}\u{442}.рф",
            "a@παράδειγμα.example",
            "a@日本語ショップabc.example",
            "a@مثال.example",
            "a@kırmızı.com.tr",
            "\"'Ada@A.example'\" <ada@a.example>",
            "\"Ada @ Work, @ada.moss, 2@3.50\" <ada@a.example>",
            "Modern Bank <a@modernbank.example>",
            "Nobody",
        ] {
            assert!(!sender_is_lookalike(&parse_list(from)[0]), "{from}");
        }
    }
}
