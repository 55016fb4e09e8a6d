//! The cascade: which value each property that bears on visibility has for an element.

mod block;
mod budget;
pub mod color;
mod condition;
mod defaults;
mod matching;
pub mod number;
mod property;
mod selector;
mod sheet;
mod shorthand;
pub mod token;
mod transform;
mod variables;

use std::collections::HashMap;
use std::rc::Rc;

use selectors::context::SelectorCaches;

use super::tree::{Dom, Element, Id};
use block::{Block, Declarations, Value};
use budget::Budget;
use matching::Subject;
pub use property::Property;
use sheet::{Rule, Sheet};
use token::Token;
pub use transform::Transform;
use variables::Variables;

/// Mail repeats a few `style` attributes many times. This many different ones are kept parsed.
const MAX_REMEMBERED: usize = 4096;

/// The values declared for one element. An inherited property that has none keeps its parent's.
pub struct Style {
    values: Vec<Rc<[Token]>>,
    /// Where each property's value stands. Far more are looked up than are set.
    places: [u8; Property::ALL.len()],
    variables: Rc<Variables>,
    /// A rule that could not be worked out might conceal the element.
    pub is_doubtful: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self::new(Rc::default())
    }
}

impl Style {
    fn new(variables: Rc<Variables>) -> Self {
        Self {
            values: Vec::new(),
            places: [u8::MAX; Property::ALL.len()],
            variables,
            is_doubtful: false,
        }
    }

    fn set(&mut self, property: Property, tokens: Rc<[Token]>) {
        self.places[property as usize] = self.values.len() as u8;
        self.values.push(tokens);
    }

    /// Empty when there is no value.
    pub fn get(&self, property: Property) -> &[Token] {
        self.value(property).map_or(&[], |tokens| tokens)
    }

    pub fn one(&self, property: Property) -> Option<&Token> {
        self.get(property).first()
    }

    pub fn keyword(&self, property: Property) -> &str {
        token::keyword(self.get(property))
    }

    pub fn length(&self, property: Property, basis: number::Basis) -> Option<f32> {
        number::length(self.one(property)?, basis)
    }

    fn value(&self, property: Property) -> Option<&Rc<[Token]>> {
        self.values.get(usize::from(self.places[property as usize]))
    }
}

pub struct Cascade<'a> {
    dom: &'a Dom,
    sheet: Sheet,
    budget: Budget,
    caches: SelectorCaches,
    parsed: HashMap<String, Rc<Block>>,
    empty: Rc<Block>,
    link_color: Option<String>,
    skipped_a_rule: bool,
}

impl<'a> Cascade<'a> {
    pub fn new(dom: &'a Dom, markup_size: usize) -> Self {
        let budget = Budget::for_markup(markup_size);
        let body = dom.body().and_then(|body| dom.element(body));
        Self {
            dom,
            sheet: Sheet::of(dom, &budget),
            budget,
            caches: SelectorCaches::default(),
            parsed: HashMap::new(),
            empty: Rc::default(),
            link_color: body.and_then(|body| color::legacy(body.get("link")?)),
            skipped_a_rule: false,
        }
    }

    pub fn overran(&self) -> bool {
        self.skipped_a_rule || self.budget.is_spent()
    }

    pub fn style(&mut self, id: Id, element: &Element, parent: &Style) -> Style {
        let browser = self.block(defaults::browser_style(element));
        let attributes = self.block(&defaults::attribute_style(
            element,
            self.link_color.as_deref(),
        ));
        let inline = self.block(element.get("style").unwrap_or_default());
        let subject = Subject {
            dom: self.dom,
            id,
            element,
            budget: &self.budget,
            toll: 1,
            descent: 0,
        };
        let (mut rules, mut is_doubtful) = matching_rules(&self.sheet, subject, &mut self.caches);
        self.skipped_a_rule |= is_doubtful;

        rules.sort_by_key(|rule| (rule.layer, rule.selector.specificity(), rule.order));
        let mut ranked: Vec<&Declarations> = vec![&browser.normal, &attributes.normal];
        ranked.extend(
            rules
                .iter()
                .map(|rule| &rule.block.normal)
                .chain([&inline.normal]),
        );
        let first_important = ranked.len();
        // Among important declarations the layers rank the other way round.
        rules.sort_by_key(|rule| std::cmp::Reverse(rule.layer));
        ranked.extend(
            rules
                .iter()
                .map(|rule| &rule.block.important)
                .chain([&inline.important]),
        );

        let mut style = self.resolve(&ranked, &browser.normal, parent);
        if let Some(frame) = self.lasting_frame(&style) {
            self.budget.spend(frame.weight);
            ranked.insert(first_important, &frame.normal);
            style = self.resolve(&ranked, &browser.normal, parent);
        }
        if self.budget.is_spent() {
            let mut values = [&inline.normal, &inline.important]
                .into_iter()
                .flat_map(|declared| &declared.properties);
            is_doubtful |= values.any(|(_, value)| value.pending.is_some());
            is_doubtful |= self
                .sheet
                .buckets(element)
                .any(|bucket| bucket.might_conceal);
        }
        Style {
            is_doubtful,
            ..style
        }
    }

    fn block(&mut self, css: &str) -> Rc<Block> {
        if let Some(block) = if css.is_empty() {
            Some(&self.empty)
        } else {
            self.parsed.get(css)
        } {
            return block.clone();
        }
        let block = Rc::new(Block::parse(css));
        if self.parsed.len() == MAX_REMEMBERED {
            self.parsed.clear();
        }
        self.parsed.insert(css.to_owned(), block.clone());
        block
    }

    /// Where an animation ends and stays.
    fn lasting_frame(&self, style: &Style) -> Option<&Block> {
        let stays = style
            .get(Property::AnimationFill)
            .iter()
            .any(|token| token.is_any("forwards both"));
        let mut names = style
            .get(Property::AnimationName)
            .iter()
            .filter_map(Token::word);
        names
            .find_map(|name| self.sheet.keyframes.get(name))
            .filter(|_| stays)
            .map(Rc::as_ref)
    }

    /// `ranked` has the weakest declarations first.
    fn resolve(&self, ranked: &[&Declarations], browser: &Declarations, parent: &Style) -> Style {
        let own: HashMap<_, _> = ranked
            .iter()
            .flat_map(|declared| declared.variables.iter().cloned())
            .collect();
        let inherited = parent.variables.clone();
        let variables = if own.is_empty() {
            inherited
        } else {
            Rc::new(Variables {
                own,
                inherited: Some(inherited),
            })
        };
        let mut is_decided = [false; Property::ALL.len()];
        let mut style = Style::new(variables);
        for (property, value) in ranked
            .iter()
            .rev()
            .flat_map(|declared| &declared.properties)
        {
            if std::mem::replace(&mut is_decided[*property as usize], true) {
                continue;
            }
            let Some(tokens) = self.substitute(*property, value, &style.variables) else {
                continue;
            };
            let initial = property.inherited_initial();
            let tokens = match token::keyword(&tokens) {
                "inherit" if initial.is_none() => parent
                    .value(*property)
                    .filter(|value| self.budget.spend(token::weight(value)))
                    .cloned(),
                "inherit" | "unset" => None,
                "initial" => initial.map(|css| token::parse(css).into()),
                "revert" | "revert-layer" => browser
                    .properties
                    .iter()
                    .find(|(found, _)| found == property)
                    .map(|(_, value)| value.tokens.clone()),
                _ => Some(tokens),
            };
            if let Some(tokens) = tokens {
                style.set(*property, tokens);
            }
        }
        style
    }

    /// A value that turns out invalid leaves its property unset, and does not uncover a weaker declaration.
    fn substitute(
        &self,
        property: Property,
        value: &Value,
        variables: &Variables,
    ) -> Option<Rc<[Token]>> {
        let Some(name) = &value.pending else {
            return Some(value.tokens.clone());
        };
        let longhands =
            shorthand::expand(name, &variables.substitute(&value.tokens, &self.budget)?)?;
        longhands
            .into_iter()
            .find(|(found, _)| *found == property)
            .map(|(_, tokens)| tokens.into())
    }
}

/// The rules that match, and whether one that is too heavy to try might conceal the element.
fn matching_rules<'a>(
    sheet: &'a Sheet,
    subject: Subject<'a>,
    caches: &mut SelectorCaches,
) -> (Vec<&'a Rule>, bool) {
    let (mut rules, mut is_doubtful) = (Vec::new(), false);
    for rule in sheet
        .buckets(subject.element)
        .flat_map(|bucket| &bucket.rules)
    {
        if !subject.budget.spend(1) {
            return (Vec::new(), is_doubtful);
        }
        if rule.weight > selector::MAX_WEIGHT {
            is_doubtful |= rule.block.might_conceal;
        } else if matching::matches(
            &rule.selector,
            Subject {
                toll: 1 + rule.weight / 8,
                ..subject
            },
            caches,
        ) && subject.budget.spend(rule.block.weight)
        {
            rules.push(rule);
        }
    }
    (rules, is_doubtful)
}
