//! Custom properties and `var()`.

use std::collections::HashMap;
use std::rc::Rc;

use super::budget::Budget;
use super::token::{self, Token, keyword};

/// Of references and brackets together, which keeps the recursion and the values that it builds shallow.
const MAX_DEPTH: usize = 64;
/// Copying a token allocates, so it costs more than a step of selector matching.
const COPY: usize = 8;

/// The custom properties that one element sets, over those that it inherits.
#[derive(Debug, Default)]
pub struct Variables {
    pub own: HashMap<Rc<str>, Rc<[Token]>>,
    pub inherited: Option<Rc<Variables>>,
}

enum Failure {
    Undefined,
    /// The reference leads back to the variable at this place in the chain, which undoes every one since.
    Cycle(usize),
}

impl Variables {
    /// `None` when a reference has no value, or the budget ran out.
    pub fn substitute(&self, tokens: &[Token], budget: &Budget) -> Option<Vec<Token>> {
        Substitution {
            budget,
            chain: Vec::new(),
        }
        .all(tokens, self, 0)
        .ok()
    }

    fn find(&self, name: &str, budget: &Budget) -> Option<(&Rc<[Token]>, &Self)> {
        std::iter::successors(Some(self), |scope| scope.inherited.as_deref())
            .take_while(|_| budget.spend(1 + name.len() / 16))
            .filter_map(|scope| Some((scope.own.get(name)?, scope)))
            .find(|(value, _)| !matches!(keyword(value), "inherit" | "unset" | "revert"))
            .filter(|(value, _)| keyword(value) != "initial")
    }
}

struct Substitution<'a> {
    budget: &'a Budget,
    /// The variables being resolved, outermost first.
    chain: Vec<(&'a str, &'a Variables)>,
}

impl<'a> Substitution<'a> {
    fn all(
        &mut self,
        tokens: &'a [Token],
        scope: &'a Variables,
        depth: usize,
    ) -> Result<Vec<Token>, Failure> {
        if depth > MAX_DEPTH {
            self.budget.exhaust();
        }
        if !self.budget.spend(COPY * token::weight(tokens)) {
            return Err(Failure::Undefined);
        }
        let mut result = Vec::new();
        for token in tokens {
            match token {
                Token::Call(name, inner) if name == "var" || name == "env" => {
                    result.extend(self.reference(inner, scope, depth + 1)?)
                }
                Token::Call(name, inner) => result.push(Token::Call(
                    name.clone(),
                    self.all(inner, scope, depth + 1)?,
                )),
                _ => result.push(token.clone()),
            }
        }
        Ok(result)
    }

    fn reference(
        &mut self,
        arguments: &'a [Token],
        scope: &'a Variables,
        depth: usize,
    ) -> Result<Vec<Token>, Failure> {
        let [Token::Word(name), rest @ ..] = arguments else {
            return Err(Failure::Undefined);
        };
        if let Some((value, owner)) = scope.find(name, self.budget) {
            if let Some(start) = self
                .chain
                .iter()
                .position(|(open, its)| open == name && std::ptr::eq(*its, owner))
            {
                return Err(Failure::Cycle(start));
            }
            self.chain.push((name, owner));
            let resolved = self.all(value, owner, depth);
            self.chain.pop();
            match resolved {
                Err(Failure::Cycle(start)) if start < self.chain.len() => return resolved,
                Err(_) => {}
                Ok(_) => return resolved,
            }
        }
        match rest {
            [Token::Delim(','), fallback @ ..] => self.all(fallback, scope, depth),
            _ => Err(Failure::Undefined),
        }
    }
}
