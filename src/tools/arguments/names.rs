//! Compares the names of arguments, whatever their style.

/// Only this much of a name is looked at, since comparing takes quadratic time.
const MAX_NAME_CHARS: usize = 64;
const MAX_EDITS: usize = 2;

/// The real name that `name` is a misspelling or another style of, or that starts with the same words.
pub fn lookalike<'a>(name: &str, real_names: &[&'a str]) -> Option<&'a str> {
    let given = words(name);
    if given.is_empty() {
        return None;
    }
    let given_letters = given.concat();
    let mut candidates = Vec::new();
    for real_name in real_names {
        let real = words(real_name);
        let real_letters = real.concat();
        let edits = strsim::damerau_levenshtein(&given_letters, &real_letters);
        let allowed_edits = MAX_EDITS.min(given_letters.len().min(real_letters.len()) / 4);
        if edits <= allowed_edits || given.starts_with(&real) || real.starts_with(&given) {
            candidates.push((edits, *real_name));
        }
    }
    candidates.into_iter().min().map(|(_, real_name)| real_name)
}

/// The lower-case words of `camelCase`, `snake_case`, `kebab-case` and the like.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower_case = false;
    for c in name.chars().take(MAX_NAME_CHARS) {
        if !c.is_alphanumeric() || (c.is_uppercase() && after_lower_case) {
            spaced.push(' ');
        }
        if c.is_alphanumeric() {
            spaced.extend(c.to_lowercase());
        }
        after_lower_case = c.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
