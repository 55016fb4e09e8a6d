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
        let mut inside = text[1..text.len() - 1].chars();
        std::iter::from_fn(|| {
            inside
                .next()
                .and_then(|c| if c == '\\' { inside.next() } else { Some(c) })
        })
        .collect()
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
    // After one search has run to the end in vain, no other is made: they would take quadratic time.
    let (mut quotes_close, mut comments_close) = (true, true);
    let mut rest = header;
    while let Some(first) = rest.chars().next() {
        let token = match first {
            '"' if quotes_close => enclosed(rest, b'"').map(Token::Quoted),
            '(' if comments_close => enclosed(rest, b')').map(Token::Comment),
            _ if is_special(first) => None,
            _ if first.is_whitespace() => {
                tokens.push(Token::Space);
                rest = rest.trim_start();
                continue;
            }
            _ => rest
                .split(|c: char| is_special(c) || c.is_whitespace())
                .next()
                .map(Token::Atom),
        };
        quotes_close &= token.is_some() || first != '"';
        comments_close &= token.is_some() || first != '(';
        let token = token.unwrap_or_else(|| Token::Special(&rest[..1]));
        rest = &rest[token.written().len()..];
        tokens.push(token);
    }
    tokens
}

/// The start of `text` up to the `close` that matches its first character.
fn enclosed(text: &str, close: u8) -> Option<&str> {
    let mut depth = 1_usize;
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'(' if close == b')' => depth += 1,
            _ if byte == close && depth == 1 => return Some(&text[..=index]),
            _ if byte == close => depth -= 1,
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::Token::*;
    use super::*;

    #[test]
    fn quotes_and_nested_comments_are_single_tokens() {
        let found = tokens(r#""a\"(" (b (c\)))d@"#);
        assert_eq!(
            found,
            [
                Quoted(r#""a\"(""#),
                Space,
                Comment(r"(b (c\)))"),
                Atom("d"),
                Special("@")
            ]
        );
        assert_eq!(found[0].content(), "a\"(");
    }

    #[test]
    fn an_unclosed_quote_or_comment_swallows_nothing() {
        assert_eq!(
            tokens("\"a(é"),
            [Special("\""), Atom("a"), Special("("), Atom("é")]
        );
    }
}
