//! The numbers of Word's lists and clauses, which the file does not store as text.

use std::collections::{HashMap, HashSet};

use crate::mail::attachment::xml::Element;

const LEVELS: usize = 9;
/// A label is a number with a word or two, and not a place for prose.
const MAX_LABEL_CHARS: usize = 40;

pub struct Numbering<'a> {
    lists: HashMap<u32, &'a Element>,
    definitions: HashMap<u32, &'a Element>,
    /// By definition: lists that share one go on counting from each other.
    counters: HashMap<u32, [Option<u32>; LEVELS]>,
    begun: HashSet<(u32, usize)>,
}

impl<'a> Numbering<'a> {
    pub fn new(part: &'a Element) -> Self {
        let index = |name, id| {
            part.all(name)
                .filter_map(|found| Some((found.number(id)?, found)))
                .collect()
        };
        Self {
            lists: index("num", "numId"),
            definitions: index("abstractNum", "abstractNumId"),
            counters: HashMap::new(),
            begun: HashSet::new(),
        }
    }

    /// Counts one more item of a list, and gives what stands before it.
    pub fn next(&mut self, list_id: u32, depth: usize) -> Option<String> {
        let list = *self.lists.get(&list_id)?;
        let definition_id = list.child("abstractNumId")?.number("val")?;
        let definition = *self.definitions.get(&definition_id)?;
        let at = |parent: &'a Element, name, depth| {
            parent
                .all(name)
                .find(|found| found.number("ilvl") == Some(depth))
        };
        let level = |depth: usize| {
            at(list, "lvlOverride", depth)
                .and_then(|own| own.child("lvl"))
                .or_else(|| at(definition, "lvl", depth))
        };
        let start = |depth| {
            level(depth)
                .and_then(|level| level.child("start")?.number("val"))
                .unwrap_or(1)
        };

        let restart = at(list, "lvlOverride", depth)
            .and_then(|own| own.child("startOverride")?.number("val"));
        let restart = restart.filter(|_| self.begun.insert((list_id, depth)));
        let counters = self.counters.entry(definition_id).or_default();
        let (counter, deeper) = counters.get_mut(depth..)?.split_first_mut()?;
        *counter = restart
            .or(counter.map(|last| last.saturating_add(1)))
            .or_else(|| Some(start(depth)));
        deeper.fill(None);

        let indent = "  ".repeat(depth);
        let own = level(depth)?;
        if own.value("numFmt").as_deref() == Some("bullet") {
            return Some(format!("{indent}- "));
        }
        let mut label: String = own
            .value("lvlText")?
            .chars()
            .take(MAX_LABEL_CHARS)
            .collect();
        for (depth, counter) in counters.iter().enumerate() {
            let format = level(depth)
                .and_then(|level| level.value("numFmt"))
                .filter(|_| own.child("isLgl").is_none());
            let number = spell(
                counter.unwrap_or_else(|| start(depth)),
                format.as_deref().unwrap_or("decimal"),
            );
            label = label.replace(&format!("%{}", depth + 1), &number);
        }
        (!label.is_empty()).then(|| format!("{indent}{label} "))
    }
}

fn spell(number: u32, format: &str) -> String {
    match (format, number) {
        ("none", _) => String::new(),
        ("decimalZero", _) => format!("{number:02}"),
        ("lowerLetter", 1..=260) => char::from(b'a' + ((number - 1) % 26) as u8)
            .to_string()
            .repeat(number.div_ceil(26) as usize),
        ("upperLetter", _) => spell(number, "lowerLetter").to_uppercase(),
        ("lowerRoman", 1..=99) => {
            let tens = ["", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"];
            let ones = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
            [tens[number as usize / 10], ones[number as usize % 10]].concat()
        }
        ("upperRoman", _) => spell(number, "lowerRoman").to_uppercase(),
        _ => number.to_string(),
    }
}
