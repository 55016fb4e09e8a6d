//! Finds OpenPGP's armoured ciphertext in a text. It says nothing to a reader, and takes much room.

#[cfg(test)]
mod tests;

const BEGIN: &str = "BEGIN PGP MESSAGE";
const END: &str = "END PGP MESSAGE";
const MARKER: &str = "[encrypted text]";
const ARMOUR_HEADERS: [&str; 5] = ["Version:", "Comment:", "Charset:", "Hash:", "MessageID:"];
/// A shorter word may be prose. Armour has lines of 64 or 76 characters.
const MIN_DATA_LINE: usize = 40;

#[derive(Debug, PartialEq, Eq)]
pub struct Stripped {
    pub text: String,
    /// Whether any of the ciphertext is the text's own, and not quoted from another mail.
    pub is_encrypted: bool,
}

/// The text with a marker in the place of each armoured message. `None` if it has none.
pub fn strip_armour(text: &str) -> Option<Stripped> {
    if !text.contains(BEGIN) {
        return None;
    }
    let lines: Vec<&str> = text.lines().collect();
    let mut rest = lines.as_slice();
    let mut stripped = Stripped {
        text: String::new(),
        is_encrypted: false,
    };
    let mut has_armour = false;
    while let Some(line) = rest.first() {
        if let Some(length) = armour_length(rest) {
            let is_quoted = line.trim_start().starts_with('>');
            if is_quoted {
                stripped.text.push_str("> ");
            }
            stripped.text.push_str(MARKER);
            stripped.is_encrypted |= !is_quoted;
            has_armour = true;
            rest = &rest[length..];
        } else {
            stripped.text.push_str(line);
            rest = &rest[1..];
        }
        if !rest.is_empty() {
            stripped.text.push('\n');
        }
    }
    if has_armour { Some(stripped) } else { None }
}

/// How many lines the armoured message that `lines` opens with has. Its last line may be missing.
fn armour_length(lines: &[&str]) -> Option<usize> {
    if !is_boundary(lines.first()?, BEGIN) {
        return None;
    }
    let mut length = None;
    for (index, line) in lines.iter().enumerate().skip(1) {
        if is_boundary(line, END) && length.is_some() {
            return Some(index + 1);
        }
        let content = content(line);
        // Markdown made from HTML may have escapes in it.
        let is_base64 = content
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+/=\\".contains(&byte));
        let is_header =
            length.is_none() && ARMOUR_HEADERS.iter().any(|name| content.starts_with(name));
        if is_base64 && content.len() >= MIN_DATA_LINE {
            length = Some(index + 1);
        } else if !is_base64 && !is_header {
            break;
        }
    }
    length
}

fn is_boundary(line: &str, words: &str) -> bool {
    let content = content(line);
    content.ends_with('-') && content.trim_matches(['-', '\\']) == words
}

fn content(line: &str) -> &str {
    line.trim_start_matches(['>', ' ', '\t']).trim_end()
}
