//! Reads Takeout's `X-Gmail-Labels`, which names system labels in the language of the account.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use crate::mail::words;

const LANGUAGES: &str = include_str!("takeout-labels.txt");

/// The names in one header, as they are written.
pub fn label_names(header: &str) -> Vec<String> {
    let list = words::decode(header);
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_reader(list.as_bytes());
    let mut names = Vec::new();
    for record in reader.into_records().flatten() {
        for name in record.iter().map(str::trim) {
            if !name.is_empty() {
                names.push(name.to_owned());
            }
        }
    }
    names
}

/// The names of the system labels, in one language or several.
#[derive(Default)]
pub struct Vocabulary {
    /// From a folded name to the label's id, or to `None` for a state that has no label in the API.
    system_labels: HashMap<String, Option<&'static str>>,
    /// The folded names for "opened" and "unread". Takeout puts one on nearly every message.
    read_states: HashSet<String>,
}

impl Vocabulary {
    /// The languages that an export with these label names is in.
    ///
    /// Not all languages at once, so that a label which an English account has named "Wichtig" stays the user's own.
    pub fn detect(names: &HashSet<&str>) -> Self {
        let names: HashSet<String> = names.iter().map(|name| folded(name)).collect();
        let mut languages = languages();
        let english = languages.remove(0);
        let is_mainly_english = languages
            .iter()
            .all(|language| language.fit(&names) <= english.fit(&names));
        languages.sort_by_cached_key(|language| Reverse(language.fit(&names)));

        // Takeout may leave a name in English, whatever the account's language.
        let mut known = english;
        if !is_mainly_english {
            known
                .system_labels
                .extend(languages.remove(0).system_labels);
        }
        // A folder may hold the exports of several accounts. A further language needs more evidence than one word.
        for language in languages {
            let is_new = |name: &&String| language.knows(name) && !known.knows(name);
            let new: Vec<&String> = names.iter().filter(is_new).collect();
            if new.len() >= 2 && new.iter().any(|name| language.read_states.contains(*name)) {
                known.system_labels.extend(language.system_labels);
            }
        }
        known
    }

    fn knows(&self, folded_name: &str) -> bool {
        self.system_labels.contains_key(folded_name)
    }

    /// How well these folded names fit. The inbox counts most, because users seldom name a label so.
    fn fit(&self, names: &HashSet<String>) -> usize {
        let weight = |name| match self.system_labels.get(name) {
            Some(Some("INBOX")) => 10,
            Some(_) => 1,
            None => 0,
        };
        names.iter().map(weight).sum()
    }

    /// Turns the system's names into their ids, and keeps the user's own.
    pub fn translate(&self, names: &[String]) -> Vec<String> {
        let mut labels = Vec::new();
        for name in names {
            match self.system_labels.get(&folded(name)) {
                Some(Some(id)) => labels.push((*id).to_owned()),
                Some(None) => {}
                None => labels.push(name.clone()),
            }
        }
        if labels
            .iter()
            .any(|label| label == "TRASH" || label == "SPAM")
        {
            labels.retain(|label| label != "INBOX");
        }
        labels
    }

    fn parse(lines: &[&'static str]) -> Self {
        let mut language = Self::default();
        let mut words_for_category = Vec::new();
        for (meaning, names) in lines.iter().filter_map(|line| line.split_once(": ")) {
            let names = names.split(',').map(folded);
            if meaning == "category" {
                words_for_category = names.collect();
                continue;
            }
            let id = match meaning {
                "opened" | "archived" | "CATEGORY_other" => None,
                id => Some(id),
            };
            for name in names {
                if matches!(meaning, "opened" | "UNREAD") {
                    language.read_states.insert(name.clone());
                }
                if !meaning.starts_with("CATEGORY_") {
                    language.system_labels.insert(name, id);
                    continue;
                }
                for category in &words_for_category {
                    language
                        .system_labels
                        .insert(format!("{category}{name}"), id);
                    language
                        .system_labels
                        .insert(format!("{name}{category}"), id);
                }
            }
        }
        language
    }
}

/// English comes first.
fn languages() -> Vec<Vocabulary> {
    let lines: Vec<&str> = LANGUAGES
        .lines()
        .filter(|line| !line.starts_with('#'))
        .collect();
    let blocks = lines
        .split(|line| line.is_empty())
        .filter(|block| !block.is_empty());
    blocks.map(Vocabulary::parse).collect()
}

/// Languages put different spaces, colons and quotes round a category, as in `Catégorie : Promotions`. Other marks
/// are kept, so that a user's `Inbox!` or `Category/Social` is not taken for the system's.
fn folded(name: &str) -> String {
    let is_kept = |c: &char| !c.is_whitespace() && !":\"“”„«»「」".contains(*c);
    name.nfkc()
        .filter(is_kept)
        .collect::<String>()
        .to_lowercase()
}
