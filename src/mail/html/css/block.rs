//! A list of declarations, as in a rule or a `style` attribute.

use std::rc::Rc;

use cssparser::{Delimiter, ParseError, Parser};

use super::property::Property;
use super::shorthand;
use super::token::{self, Token};

#[derive(Clone, Debug)]
pub struct Value {
    pub tokens: Rc<[Token]>,
    /// Set when the value uses `var()`: the name that it was declared under, to be expanded for each element.
    pub pending: Option<Rc<str>>,
}

#[derive(Debug, Default)]
pub struct Declarations {
    pub properties: Vec<(Property, Value)>,
    pub variables: Vec<(Rc<str>, Rc<[Token]>)>,
}

#[derive(Debug, Default)]
pub struct Block {
    pub normal: Declarations,
    pub important: Declarations,
    /// What it costs to apply.
    pub weight: usize,
    pub might_conceal: bool,
}

impl Block {
    pub fn parse(css: &str) -> Self {
        let mut block = Self::default();
        block.read_all(&mut Parser::new(css));
        block
    }

    pub fn read_all(&mut self, input: &mut Parser) {
        while !input.is_exhausted() {
            self.read_declaration(input);
        }
    }

    /// Reads up to the next semicolon, and keeps what it finds if that is valid and matters.
    pub fn read_declaration(&mut self, input: &mut Parser) {
        let _ = input.parse_until_after(Delimiter::Semicolon, |input| {
            let name = token::fold_case(input.expect_ident()?);
            input.expect_colon()?;
            if name.starts_with("--") || !shorthand::targets(&name).is_empty() {
                self.declare(&name, token::read(input));
            }
            Ok::<_, ParseError<()>>(())
        });
    }

    fn declare(&mut self, name: &str, mut value: Vec<Token>) {
        let is_important =
            matches!(value.as_slice(), [.., Token::Delim('!'), last] if last.is_any("important"));
        if is_important {
            value.truncate(value.len() - 2);
        }
        if value.contains(&Token::Delim('!')) {
            return;
        }
        let declarations = if is_important {
            &mut self.important
        } else {
            &mut self.normal
        };
        let weight = token::weight(&value);
        if name.starts_with("--") {
            declarations.variables.push((name.into(), value.into()));
            self.weight += 4 + name.len() / 16;
        } else if token::has_variable(&value) {
            let value = Value {
                tokens: value.into(),
                pending: Some(name.into()),
            };
            shorthand::targets(name)
                .iter()
                .for_each(|&property| declarations.set(property, value.clone()));
            self.weight += weight;
            self.might_conceal = true;
        } else if shorthand::is_css_wide(&value) {
            let (targets, value) = (
                shorthand::targets(name),
                Value {
                    tokens: value.into(),
                    pending: None,
                },
            );
            declarations.properties.retain(|(earlier, _)| {
                targets.len() < Property::ALL.len() && !targets.contains(earlier)
            });
            declarations
                .properties
                .extend(targets.iter().map(|&property| (property, value.clone())));
            self.weight += targets.len();
            self.might_conceal |= targets
                .iter()
                .any(|property| property.might_conceal(&value.tokens));
        } else {
            for (property, tokens) in shorthand::expand(name, &value).unwrap_or_default() {
                self.weight += token::weight(&tokens);
                self.might_conceal |= property.might_conceal(&tokens);
                declarations.set(
                    property,
                    Value {
                        tokens: tokens.into(),
                        pending: None,
                    },
                );
            }
        }
    }
}

impl Declarations {
    fn set(&mut self, property: Property, value: Value) {
        self.properties.retain(|(earlier, _)| *earlier != property);
        self.properties.push((property, value));
    }
}
