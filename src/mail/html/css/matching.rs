//! Shows the tree to the selector matcher, charging for every step, so that no selector can run away.

use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::bloom::BloomFilter;
use selectors::context::{
    MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode,
    SelectorCaches,
};
use selectors::matching::{ElementSelectorFlags, matches_selector};
use selectors::{Element as _, OpaqueElement};

use super::budget::Budget;
use super::selector::{Dialect, Name, Selector};
use crate::mail::html::tree::{Dom, Element, Id};

/// `:has()` recurses as it descends.
const MAX_DESCENT: usize = 400;

/// The answer means nothing if the budget runs out meanwhile.
pub fn matches(selector: &Selector, subject: Subject, caches: &mut SelectorCaches) -> bool {
    let (flags, invalidation) = (NeedsSelectorFlags::No, MatchingForInvalidation::No);
    let mut context = MatchingContext::new(
        MatchingMode::Normal,
        None,
        caches,
        QuirksMode::NoQuirks,
        flags,
        invalidation,
    );
    subject.budget.spend(subject.toll)
        && matches_selector(selector, 0, None, &subject, &mut context)
}

#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    pub dom: &'a Dom,
    pub id: Id,
    pub element: &'a Element,
    pub budget: &'a Budget,
    /// The price of moving to another node, which is higher for a heavier selector.
    pub toll: usize,
    pub descent: usize,
}

impl<'a> Subject<'a> {
    fn seek(&self, start: Option<Id>, step: impl Fn(Id) -> Option<Id>) -> Option<Self> {
        std::iter::successors(start, |&id| step(id))
            .take_while(|_| self.budget.spend(self.toll))
            .find_map(|id| {
                Some(Self {
                    id,
                    element: self.dom.element(id)?,
                    ..*self
                })
            })
    }

    fn attribute(&self, name: &str) -> Option<&'a str> {
        let value = self
            .budget
            .spend(1 + self.element.attributes.len() / 4)
            .then(|| self.element.get(name))??;
        self.budget.spend(value.len() / 16).then_some(value)
    }

    fn inherited(&self, name: &str) -> Option<String> {
        std::iter::successors(Some(*self), Self::parent_element)
            .find_map(|subject| subject.attribute(name))
            .map(str::to_ascii_lowercase)
    }
}

impl selectors::Element for Subject<'_> {
    type Impl = Dialect;

    fn opaque(&self) -> OpaqueElement {
        OpaqueElement::new(self.element)
    }

    fn parent_element(&self) -> Option<Self> {
        self.seek(self.dom[self.id].parent, |_| None)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.seek(self.dom[self.id].previous, |id| self.dom[id].previous)
    }

    fn next_sibling_element(&self) -> Option<Self> {
        self.seek(self.dom[self.id].next, |id| self.dom[id].next)
    }

    fn first_element_child(&self) -> Option<Self> {
        if self.descent > MAX_DESCENT {
            self.budget.exhaust();
        }
        let first = self.dom[self.id]
            .first
            .filter(|_| !self.element.is_machinery());
        self.seek(first, |id| self.dom[id].next).map(|child| Self {
            descent: self.descent + 1,
            ..child
        })
    }

    fn has_local_name(&self, name: &Name) -> bool {
        self.element.tag().eq_ignore_ascii_case(&name.0)
    }

    fn is_same_type(&self, other: &Self) -> bool {
        self.element.name == other.element.name
    }

    fn attr_matches(
        &self,
        _: &NamespaceConstraint<&Name>,
        name: &Name,
        test: &AttrSelectorOperation<&Name>,
    ) -> bool {
        self.attribute(&name.0)
            .is_some_and(|value| test.eval_str(value))
    }

    fn has_id(&self, id: &Name, _: CaseSensitivity) -> bool {
        self.attribute("id") == Some(&id.0)
    }

    fn has_class(&self, class: &Name, _: CaseSensitivity) -> bool {
        self.attribute("class").is_some_and(|classes| {
            classes
                .split_ascii_whitespace()
                .any(|found| found == class.0)
        })
    }

    fn match_non_ts_pseudo_class(&self, class: &Name, _: &mut MatchingContext<Dialect>) -> bool {
        let is_control = matches!(
            self.element.tag(),
            "input" | "button" | "select" | "textarea" | "option"
        );
        let has = |name| self.attribute(name).is_some();
        let is_editable = || {
            matches!(self.element.tag(), "input" | "textarea")
                && !has("readonly")
                && !has("disabled")
        };
        match class.0.split_once('=').unwrap_or((&class.0, "")) {
            ("link" | "any-link" | "-webkit-any-link", _) => self.is_link(),
            ("checked" | "default", _) => is_control && (has("checked") || has("selected")),
            ("enabled", _) => is_control && !has("disabled"),
            ("optional", _) => is_control && !has("required"),
            (state @ ("disabled" | "required"), _) => is_control && has(state),
            ("open", _) => has("open"),
            ("defined", _) => !self.element.tag().contains('-'),
            ("read-write", _) => is_editable(),
            ("read-only", _) => !is_editable(),
            ("dir", wanted) => self.inherited("dir").as_deref().unwrap_or("ltr") == wanted,
            ("lang", wanted) => (self.inherited("lang")).is_some_and(|found| {
                found
                    .strip_prefix(wanted)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
            }),
            _ => false,
        }
    }

    fn is_link(&self) -> bool {
        self.element.tag() == "a" && self.attribute("href").is_some()
    }

    fn is_empty(&self) -> bool {
        self.dom[self.id].first.is_none()
    }

    fn is_root(&self) -> bool {
        self.dom[self.id].parent == Some(Id::DOCUMENT)
    }

    fn is_html_element_in_html_document(&self) -> bool {
        true
    }

    // Mail has no namespaces, shadow trees or custom states, and pseudo-elements are never subjects.

    fn has_namespace(&self, _: &Name) -> bool {
        false
    }

    fn parent_node_is_shadow_root(&self) -> bool {
        false
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        None
    }

    fn is_pseudo_element(&self) -> bool {
        false
    }

    fn match_pseudo_element(&self, _: &Name, _: &mut MatchingContext<Dialect>) -> bool {
        false
    }

    fn apply_selector_flags(&self, _: ElementSelectorFlags) {}

    fn is_html_slot_element(&self) -> bool {
        false
    }

    fn has_custom_state(&self, _: &Name) -> bool {
        false
    }

    fn imported_part(&self, _: &Name) -> Option<Name> {
        None
    }

    fn is_part(&self, _: &Name) -> bool {
        false
    }

    fn add_element_unique_hashes(&self, _: &mut BloomFilter) -> bool {
        false
    }
}
