//! Quoting for a POSIX shell.

/// One word that the shell takes literally. The quoting adds no backslash.
pub fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r#"'"'"'"#))
}
