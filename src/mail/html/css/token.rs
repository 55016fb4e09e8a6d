//! CSS values as small trees, with escapes, comments and letter case already dealt with.

use cssparser::{ParseError, Parser};

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// Lower case, unless it names a custom property.
    Word(String),
    Number(f32),
    /// 1 is 100%.
    Percent(f32),
    Dimension(f32, String),
    Hash(String),
    Text(String),
    /// A function, or plain parentheses when the name is empty.
    Call(String, Vec<Token>),
    Delim(char),
    /// Valid in no property.
    Other,
}

impl Token {
    pub fn word(&self) -> Option<&str> {
        match self {
            Self::Word(word) => Some(word),
            _ => None,
        }
    }

    /// Whether this is one of the space-separated `words`.
    pub fn is_any(&self, words: &str) -> bool {
        self.word().is_some_and(|word| {
            words
                .as_bytes()
                .split(|byte| *byte == b' ')
                .any(|known| known == word.as_bytes())
        })
    }
}

/// Reads to the end of `input`. cssparser limits the nesting.
pub fn read(input: &mut Parser) -> Vec<Token> {
    use cssparser::Token as Raw;
    let mut tokens = Vec::new();
    while let Ok(raw) = input.next() {
        tokens.push(match raw.clone() {
            Raw::Ident(name) => Token::Word(fold_case(&name)),
            Raw::Number { value, .. } => Token::Number(value),
            Raw::Percentage { unit_value, .. } => Token::Percent(unit_value),
            Raw::Dimension { value, unit, .. } => {
                Token::Dimension(value, unit.to_ascii_lowercase())
            }
            Raw::Hash(digits) | Raw::IDHash(digits) => Token::Hash(digits.to_string()),
            Raw::QuotedString(text) => Token::Text(text.to_string()),
            Raw::UnquotedUrl(url) => Token::Call("url".into(), vec![Token::Text(url.to_string())]),
            Raw::Function(name) => call(name.to_ascii_lowercase(), input),
            Raw::ParenthesisBlock => call(String::new(), input),
            Raw::Delim(delim) => Token::Delim(delim),
            Raw::Comma => Token::Delim(','),
            Raw::Colon => Token::Delim(':'),
            _ => Token::Other,
        });
    }
    tokens
}

fn call(name: String, input: &mut Parser) -> Token {
    nested(input, read).map_or(Token::Other, |arguments| Token::Call(name, arguments))
}

/// Runs `read` on the block that `input` has just opened.
pub fn nested<'i, T>(input: &mut Parser<'i>, read: impl FnOnce(&mut Parser<'i>) -> T) -> Option<T> {
    let parsed = input.parse_nested_block(|inner| {
        let value = read(inner);
        while inner.next().is_ok() {}
        Ok::<_, ParseError<()>>(value)
    });
    parsed.ok()
}

pub fn parse(css: &str) -> Vec<Token> {
    read(&mut Parser::new(css))
}

pub fn fold_case(name: &str) -> String {
    if name.starts_with("--") {
        name.to_owned()
    } else {
        name.to_ascii_lowercase()
    }
}

pub fn commas(tokens: &[Token]) -> impl DoubleEndedIterator<Item = &[Token]> {
    tokens.split(|token| *token == Token::Delim(','))
}

/// The keyword that a value consists of, or nothing.
pub fn keyword(tokens: &[Token]) -> &str {
    match tokens {
        [Token::Word(word)] => word,
        _ => "",
    }
}

/// What it costs to copy or read the tokens.
pub fn weight(tokens: &[Token]) -> usize {
    let one = |token: &Token| match token {
        Token::Call(name, arguments) => name.len() / 16 + weight(arguments),
        Token::Word(text) | Token::Text(text) | Token::Hash(text) | Token::Dimension(_, text) => {
            text.len() / 16
        }
        _ => 0,
    };
    tokens.iter().map(|token| 1 + one(token)).sum()
}

pub fn has_variable(tokens: &[Token]) -> bool {
    tokens
        .iter()
        .any(|token| matches!(token, Token::Call(name, inner) if name == "var" || name == "env" || has_variable(inner)))
}
