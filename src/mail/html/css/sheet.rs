//! The rules of a document's style sheets that apply on a desktop screen, filed by what they can match.

use std::collections::HashMap;
use std::rc::Rc;

use cssparser::{Delimiter, Delimiters, ParseError, Parser, Token as Raw};
use selectors::parser::Component;

use super::block::Block;
use super::budget::Budget;
use super::condition;
use super::selector::{self, MAX_WEIGHT, Selector, SelectorList};
use super::token::{self, Token, commas};
use crate::mail::html::tree::{Dom, Element, Id};

/// Rules outside any `@layer` outrank all that are in one.
pub const UNLAYERED: usize = usize::MAX;

/// A longer list of selectors takes too much memory to parse.
const LONGEST_PRELUDE: usize = 1 << 20;
/// A parsed block takes many times the memory of its text.
const MAX_BLOCKS: usize = 50_000;

pub struct Rule {
    pub selector: Selector,
    pub weight: usize,
    pub block: Rc<Block>,
    pub layer: usize,
    pub order: usize,
}

#[derive(Default)]
pub struct Bucket {
    pub rules: Vec<Rule>,
    pub might_conceal: bool,
}

#[derive(Default)]
pub struct Sheet {
    by_id: HashMap<String, Bucket>,
    by_class: HashMap<String, Bucket>,
    by_attribute: HashMap<String, Bucket>,
    by_tag: HashMap<String, Bucket>,
    universal: Bucket,
    /// The last frame of each animation.
    pub keyframes: HashMap<String, Rc<Block>>,
    layers: HashMap<String, usize>,
    blocks: usize,
}

#[derive(Clone, Copy)]
struct Scope<'a> {
    selectors: Option<&'a SelectorList>,
    /// Whether these selectors may have been filed before.
    is_nested: bool,
    layer: usize,
    budget: &'a Budget,
}

impl Sheet {
    pub fn of(dom: &Dom, budget: &Budget) -> Self {
        let mut sheet = Self::default();
        for id in dom
            .descendants(Id::DOCUMENT)
            .filter(|&id| dom.element(id).is_some_and(is_active_style))
        {
            let css: String = dom
                .children(id)
                .filter_map(|child| dom.text(child))
                .collect();
            sheet.read_items(
                &mut Parser::new(&css),
                Scope {
                    selectors: None,
                    is_nested: false,
                    layer: UNLAYERED,
                    budget,
                },
            );
        }
        sheet
    }

    /// Every rule that can match `element` is in one of these.
    pub fn buckets<'a>(&'a self, element: &'a Element) -> impl Iterator<Item = &'a Bucket> {
        let classes = element
            .get("class")
            .unwrap_or_default()
            .split_ascii_whitespace();
        (element
            .get("id")
            .and_then(|id| self.by_id.get(id))
            .into_iter())
        .chain(classes.filter_map(|class| self.by_class.get(class)))
        .chain(
            element
                .attributes
                .iter()
                .filter_map(|attribute| self.by_attribute.get(&*attribute.name.local)),
        )
        .chain(self.by_tag.get(element.tag()))
        .chain([&self.universal])
    }

    /// Reads rules and, inside a style rule, declarations.
    fn read_items(&mut self, input: &mut Parser, mut scope: Scope) {
        let mut block = Block::default();
        loop {
            let start = input.state();
            match input.next().cloned() {
                Err(_) => return self.file(block, scope),
                Ok(Raw::CDO | Raw::CDC) => {}
                Ok(Raw::AtKeyword(name)) => {
                    self.file(std::mem::take(&mut block), scope);
                    scope.is_nested = scope.selectors.is_some();
                    self.read_at_rule(&name.to_ascii_lowercase(), input, scope);
                }
                Ok(first) => {
                    let is_variable = matches!(first, Raw::Ident(name) if name.starts_with("--"));
                    input.reset(&start);
                    if scope.selectors.is_some() && (is_variable || !opens_block(input)) {
                        block.read_declaration(input);
                    } else {
                        self.file(std::mem::take(&mut block), scope);
                        scope.is_nested = scope.selectors.is_some();
                        self.read_style_rule(input, scope);
                    }
                }
            }
        }
    }

    fn read_style_rule(&mut self, input: &mut Parser, scope: Scope) {
        input.skip_whitespace();
        let start = input.position();
        skip_until(Delimiter::CurlyBracketBlock, input);
        let prelude = input.slice_from(start);
        if !matches!(input.next(), Ok(Raw::CurlyBracketBlock)) {
            return;
        }
        // Nesting lets a short sheet use a long list of selectors many times over.
        let nesting = scope.selectors.map(|parent| parent.len() * prelude.len());
        if prelude.len() > LONGEST_PRELUDE || nesting.is_some_and(|cost| !scope.budget.spend(cost))
        {
            scope.budget.exhaust();
            self.universal.might_conceal = true;
        } else if let Some(selectors) = selector::parse(&mut Parser::new(prelude), scope.selectors)
        {
            token::nested(input, |input| {
                self.read_items(
                    input,
                    Scope {
                        selectors: Some(&selectors),
                        is_nested: nesting.is_some(),
                        ..scope
                    },
                )
            });
        }
    }

    fn read_at_rule(&mut self, name: &str, input: &mut Parser, scope: Scope) {
        let prelude = read_prelude(input);
        let has_block = matches!(input.next(), Ok(Raw::CurlyBracketBlock));
        let scope = match name {
            "media" if condition::media(&prelude) => scope,
            "supports" if condition::supports(&prelude) => scope,
            "layer" => Scope {
                layer: commas(&prelude)
                    .map(|name| self.layer(name))
                    .fold(0, usize::max),
                ..scope
            },
            "keyframes" | "-webkit-keyframes" if has_block => {
                if let ([Token::Word(name)], Some(last)) =
                    (prelude.as_slice(), token::nested(input, last_frame))
                {
                    self.keyframes.insert(name.clone(), Rc::new(last));
                }
                return;
            }
            _ => return,
        };
        if has_block {
            token::nested(input, |input| self.read_items(input, scope));
        }
    }

    /// Layers rank in the order of their first mention.
    fn layer(&mut self, name: &[Token]) -> usize {
        let next = self.layers.len();
        let key = if name.is_empty() {
            next.to_string()
        } else {
            format!("{name:?}")
        };
        *self.layers.entry(key).or_insert(next)
    }

    fn file(&mut self, block: Block, scope: Scope) {
        let Some(selectors) = scope.selectors.filter(|_| block.weight > 0) else {
            return;
        };
        if !scope.budget.spend(8 * selectors.len()) && scope.is_nested {
            self.universal.might_conceal |= block.might_conceal;
            return;
        }
        scope.budget.spend(8 * block.weight);
        self.blocks += 1;
        if self.blocks > MAX_BLOCKS {
            scope.budget.exhaust();
        }
        let (block, order) = (Rc::new(block), self.blocks);
        for selector in selectors
            .slice()
            .iter()
            .filter(|selector| !selector.has_pseudo_element())
        {
            let bucket = self.bucket_for(selector);
            bucket.might_conceal |= block.might_conceal;
            if scope.budget.is_spent() {
                continue;
            }
            let weight = selector::weight(selector);
            scope.budget.spend(weight);
            bucket.rules.push(Rule {
                selector: selector.clone(),
                weight,
                block: block.clone(),
                layer: scope.layer,
                order,
            });
        }
    }

    /// By the rarest thing that the selector asks of its subject.
    fn bucket_for(&mut self, selector: &Selector) -> &mut Bucket {
        let keys = selector
            .iter()
            .take(MAX_WEIGHT)
            .filter_map(|component| match component {
                Component::ID(id) => Some((0, id)),
                Component::Class(class) => Some((1, class)),
                Component::AttributeInNoNamespace { local_name, .. } => Some((2, local_name)),
                Component::AttributeInNoNamespaceExists {
                    local_name_lower, ..
                } => Some((2, local_name_lower)),
                Component::LocalName(tag) => Some((3, &tag.lower_name)),
                _ => None,
            });
        let (map, name) = match keys.min_by_key(|(rank, _)| *rank) {
            Some((0, name)) => (&mut self.by_id, name),
            Some((1, name)) => (&mut self.by_class, name),
            Some((2, name)) => (&mut self.by_attribute, name),
            Some((_, name)) => (&mut self.by_tag, name),
            None => return &mut self.universal,
        };
        map.entry(name.0.clone()).or_default()
    }
}

fn is_active_style(element: &Element) -> bool {
    element.tag() == "style"
        && element
            .get("type")
            .is_none_or(|kind| kind.is_empty() || kind.eq_ignore_ascii_case("text/css"))
        && condition::media(&token::parse(element.get("media").unwrap_or_default()))
}

/// Whether a nested rule comes next, rather than a declaration.
fn opens_block(input: &mut Parser) -> bool {
    let start = input.state();
    skip_until(Delimiter::Semicolon | Delimiter::CurlyBracketBlock, input);
    let opens = matches!(input.next(), Ok(Raw::CurlyBracketBlock));
    input.reset(&start);
    opens
}

fn skip_until(stop: Delimiters, input: &mut Parser) {
    let _ = input.parse_until_before(stop, |_| Ok::<_, ParseError<()>>(()));
}

fn read_prelude(input: &mut Parser) -> Vec<Token> {
    let stop = Delimiter::Semicolon | Delimiter::CurlyBracketBlock;
    input
        .parse_until_before(stop, |input| Ok::<_, ParseError<()>>(token::read(input)))
        .unwrap_or_default()
}

fn last_frame(input: &mut Parser) -> Block {
    let mut block = Block::default();
    while !input.is_exhausted() {
        let is_last = read_prelude(input)
            .iter()
            .any(|offset| offset.is_any("to") || *offset == Token::Percent(1.0));
        if matches!(input.next(), Ok(Raw::CurlyBracketBlock)) && is_last {
            token::nested(input, |input| block.read_all(input));
        }
    }
    block
}
