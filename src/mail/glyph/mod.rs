//! What a character looks like.

use unicode_normalization::UnicodeNormalization;
use unicode_security::skeleton;

/// The ASCII character that `c` can be taken for, accents aside, or else `c`.
pub fn plain(c: char) -> char {
    if c.is_ascii() {
        return c;
    }
    // Unicode's list of confusables lacks most angle brackets and all small capitals.
    const FROM: &str = "«⟨〈〈《❬❰⧼≺»⟩〉〉》❭❱⧽≻ᴀʙᴅᴇɢʜᴊᴋʟᴍɴᴘʀᴛ";
    const TO: &str = "<<<<<<<<<>>>>>>>>>abdeghjklmnprt";
    let listed = |c: char| {
        FROM.chars()
            .zip(TO.chars())
            .find(|(from, _)| *from == c)
            .map(|(_, to)| to)
    };
    let base = std::iter::once(c).nfkd().next().unwrap_or(c);
    if base.is_ascii() {
        return base;
    }
    let prototype = skeleton(base.encode_utf8(&mut [0; 4]))
        .next()
        .unwrap_or(base);
    if prototype.is_ascii() {
        prototype
    } else {
        listed(base).or_else(|| listed(prototype)).unwrap_or(c)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn look_alikes_become_ascii_and_the_rest_stays() {
        assert_eq!(
            "＜‹〈⟨﹫＠∕о𝐮éᴛт›》日ж"
                .chars()
                .map(plain)
                .collect::<String>(),
            "<<<<@@/ouett>>日ж"
        );
    }
}
