//! The tokens of a structured header (RFC 5322, section 3.2).

/// Each holds its text as written, delimiters included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Atom(&'a str),
    Quoted(&'a str),
    Comment(&'a str),
    /// Also a quote or a parenthesis that has no partner, so that it swallows nothing.
    Special(&'a str),
    Space,
}

impl<'a> Token<'a> {
    pub fn written(self) -> &'a str {
        match self {
            Self::Atom(text) | Self::Quoted(text) | Self::Comment(text) | Self::Special(text) => {
                text
            }
            Self::Space => " ",
        }
    }

    /// Without its delimiters and backslashes.
    pub fn content(self) -> String {
        let (Self::Quoted(text) | Self::Comment(text)) = self else {
            return self.written().to_owned();
        };
        let mut content = String::new();
        let mut inside = text[1..text.len() - 1].chars();
        while let Some(c) = inside.next() {
            if c != '\\' {
                content.push(c);
            } else if let Some(escaped) = inside.next() {
                content.push(escaped);
            }
        }
        content
    }
}

pub fn is_special(c: char) -> bool {
    matches!(
        c,
        '(' | ')' | '<' | '>' | '[' | ']' | ':' | ';' | '@' | '\\' | ',' | '"'
    )
}

pub fn tokens(header: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    // Once a quote or a parenthesis has found no partner, no later one is searched for: that would take quadratic time.
    let mut unmatched = Vec::new();
    let mut rest = header;
    while let Some(first) = rest.chars().next() {
        if first.is_whitespace() {
            tokens.push(Token::Space);
            rest = rest.trim_start();
            continue;
        }
        let token = if matches!(first, '"' | '(') && !unmatched.contains(&first) {
            quoted_or_comment(rest).unwrap_or_else(|| {
                unmatched.push(first);
                Token::Special(&rest[..1])
            })
        } else if is_special(first) {
            Token::Special(&rest[..1])
        } else {
            let end = rest.find(|c: char| is_special(c) || c.is_whitespace());
            Token::Atom(&rest[..end.unwrap_or(rest.len())])
        };
        rest = &rest[token.written().len()..];
        tokens.push(token);
    }
    tokens
}

fn quoted_or_comment(text: &str) -> Option<Token<'_>> {
    if text.starts_with('"') {
        enclosed(text, b'"').map(Token::Quoted)
    } else {
        enclosed(text, b')').map(Token::Comment)
    }
}

/// The start of `text` up to the `close` that matches its first character.
fn enclosed(text: &str, close: u8) -> Option<&str> {
    let mut depth = 1_usize;
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b'\\' => {
                bytes.next();
            }
            b'(' if close == b')' => depth += 1,
            _ if byte == close && depth == 1 => return Some(&text[..=index]),
            _ if byte == close => depth -= 1,
            _ => {}
        }
    }
    None
}
