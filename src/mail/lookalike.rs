//! Senders made to be taken for someone else.

use unicode_security::{MixedScript, RestrictionLevel, RestrictionLevelDetection, skeleton};

use crate::mail::address::Address;
use crate::mail::{domain, glyph};

/// Countries whose own letters can spell a word that looks like ASCII.
const COUNTRIES_WITH_OTHER_ALPHABETS: &str =
    "am az bg by cy ge gr il kg kz mk mn rs ru su th tj tr ua uz";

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
    let allows_other_alphabets = !ending.is_ascii()
        || COUNTRIES_WITH_OTHER_ALPHABETS
            .split(' ')
            .any(|country| country == ending);
    for label in unicode.split('.').filter(|label| !label.is_ascii()) {
        let mixes_scripts = !label.check_restriction_level(RestrictionLevel::ModeratelyRestrictive);
        let is_native_word = allows_other_alphabets && label.is_single_script();
        if mixes_scripts || (label.chars().all(passes_for_ascii) && !is_native_word) {
            return true;
        }
    }
    false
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
    let label = registered.split('.').next().unwrap_or_default();
    for piece in label.split('-') {
        // Short words look alike by chance.
        if piece.len() <= 3 || words.iter().any(|word| word == piece) {
            continue;
        }
        if words.iter().any(|word| shape(word) == shape(piece)) {
            return true;
        }
    }
    false
}

fn names_another_address(sender: &Address) -> bool {
    let with_plain_punctuation = |c: char| {
        if c.is_alphanumeric() {
            c
        } else {
            glyph::plain(c)
        }
    };
    let name: String = sender.name.chars().map(with_plain_punctuation).collect();
    let name = name.to_lowercase();
    let mut words = name.split(|c: char| !c.is_alphanumeric() && !"@.-_+='".contains(c));
    words.any(|word| is_another_address(word.trim_matches(['.', '\'', '-']), sender))
}

fn is_another_address(word: &str, sender: &Address) -> bool {
    let Some((local, host)) = word.rsplit_once('@') else {
        return false;
    };
    let ending = host.rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_address =
        !local.is_empty() && ending.len() > 1 && ending.starts_with(char::is_alphabetic);
    let is_own = sender
        .email
        .rsplit_once('@')
        .is_some_and(|(own_local, own_host)| {
            local == own_local && domain::ascii(host) == domain::ascii(own_host)
        });
    is_address && !is_own
}
