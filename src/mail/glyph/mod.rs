//! What a character looks like.

#[cfg(test)]
mod tests;

use unicode_normalization::UnicodeNormalization;
use unicode_security::skeleton;

/// The ASCII character that `c` can be taken for, accents aside, or else `c`.
pub fn plain(c: char) -> char {
    if c.is_ascii() {
        return c;
    }
    let base = std::iter::once(c).nfkd().next().unwrap_or(c);
    if base.is_ascii() {
        return base;
    }
    let prototype = skeleton(base.encode_utf8(&mut [0; 4]))
        .next()
        .unwrap_or(base);
    if prototype.is_ascii() {
        return prototype;
    }
    extra_confusable(base)
        .or_else(|| extra_confusable(prototype))
        .unwrap_or(c)
}

/// Unicode's list of confusables lacks most angle brackets and all small capitals.
fn extra_confusable(c: char) -> Option<char> {
    const FROM: &str = "«⟨〈〈《❬❰⧼≺»⟩〉〉》❭❱⧽≻ᴀʙᴅᴇɢʜᴊᴋʟᴍɴᴘʀᴛ";
    const TO: &str = "<<<<<<<<<>>>>>>>>>abdeghjklmnprt";
    let index = FROM.chars().position(|from| from == c)?;
    TO.chars().nth(index)
}
