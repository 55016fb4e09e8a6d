//! What HTML itself says about an element, apart from its style.

use super::sight::{Bulk, Sight};
use super::tree::{Dom, Element, Id};
use crate::mail::invisible::clean;

/// Which of its children an element shows.
#[derive(Clone, Copy)]
pub enum Shown {
    All,
    Elements,
    Only(Option<Id>),
}

/// How much each node holds, by its index.
pub fn bulks(dom: &Dom) -> Vec<Bulk> {
    let mut bulks = vec![Bulk::default(); dom.len()];
    let order: Vec<Id> = dom.descendants(Id::DOCUMENT).collect();
    for &id in order.iter().rev() {
        let alt = dom
            .element(id)
            .filter(|element| element.tag() == "img")
            .and_then(|picture| picture.get("alt"));
        bulks[id.index()].chars += dom.text(id).or(alt).map_or(0, |text| count(&clean(text)));
        let Bulk { chars, elements } = bulks[id.index()];
        if let Some(parent) = dom[id].parent {
            bulks[parent.index()].chars += chars;
            bulks[parent.index()].elements += elements + usize::from(dom.element(id).is_some());
        }
    }
    bulks
}

/// Characters, with each run of white space between words as one.
pub fn count(text: &str) -> usize {
    let mut follows_space = false;
    text.trim()
        .chars()
        .filter(|c| !(std::mem::replace(&mut follows_space, c.is_whitespace()) && follows_space))
        .count()
}

pub fn shown_children(dom: &Dom, id: Id, element: &Element) -> Shown {
    let children = |tag: &'static str| {
        dom.children(id)
            .filter(move |&child| dom.element(child).is_some_and(|found| found.tag() == tag))
    };
    match element.tag() {
        "details" if !element.has("open") => Shown::Only(children("summary").next()),
        "select" if !element.has("multiple") && !element.has("size") => {
            let selected = children("option").filter(|&option| {
                dom.element(option)
                    .is_some_and(|option| option.has("selected"))
            });
            Shown::Only(
                selected
                    .last()
                    .or(children("option").next())
                    .or(children("optgroup").next()),
            )
        }
        // What these hold is a fallback for browsers that lack them.
        "iframe" | "video" | "audio" | "canvas" | "progress" | "meter" => Shown::Only(None),
        "object" if element.has("data") => Shown::Only(None),
        "svg" | "g" | "switch" if element.is_svg() => Shown::Elements,
        _ => Shown::All,
    }
}

pub fn input_text(input: &Element) -> &str {
    let is_wordless = [
        "hidden", "password", "checkbox", "radio", "range", "color", "file",
    ]
    .iter()
    .any(|kind| input.is("type", kind));
    let text = input
        .get("value")
        .filter(|value| !value.is_empty())
        .or(input.get("placeholder"));
    text.filter(|_| !is_wordless).unwrap_or_default()
}

pub fn marker(item: &Element, sight: &Sight, next_number: &mut Option<i64>) -> String {
    let own = next_number.map(|next| number(item, "value").unwrap_or(next));
    *next_number = own.map(|own| own.saturating_add(1));
    match own {
        _ if !sight.has_list_markers => String::new(),
        Some(own) => format!("{own}. "),
        None => "- ".into(),
    }
}

pub fn heading_level(tag: &str) -> Option<usize> {
    tag.strip_prefix('h')?
        .parse()
        .ok()
        .filter(|level| (1..=6).contains(level))
}

pub fn number<T: std::str::FromStr>(element: &Element, attribute: &str) -> Option<T> {
    element.get(attribute)?.trim().parse().ok()
}
