//! Rules that hold for the source as a whole, checked by reading it.

use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const VOCABULARY: &[&str] = &[
    "error", "id", "tier", "config", "call", "cursor", "distinct",
];
/// A module may import from the layers before its own.
const LAYERS: &[&[&str]] = &[
    VOCABULARY,
    &["mail"],
    &["output"],
    &["egress"],
    &["auth", "optout", "download", "extractor"],
    &["upstream"],
    &["reader"],
    &["changes"],
    &["jobs"],
    &["tools"],
    &["server"],
    &["demo"],
    &["cli"],
    &["internals"],
    &["lib", "main", "tests"],
];

struct File {
    /// Below the folder that was read.
    path: PathBuf,
    text: String,
}

impl File {
    fn module(&self) -> &str {
        self.path
            .iter()
            .next()
            .and_then(|name| name.to_str())
            .unwrap()
            .trim_end_matches(".rs")
    }

    /// The word after each occurrence of `prefix`.
    fn words_after(&self, prefix: &str) -> impl Iterator<Item = &str> {
        self.text.split(prefix).skip(1).filter_map(|rest| {
            rest.split(|c: char| !c.is_alphanumeric() && c != '_')
                .next()
        })
    }
}

fn rust_files(folder: &str) -> Vec<File> {
    let top = Path::new(ROOT).join(folder);
    let (mut open, mut files) = (vec![top.clone()], Vec::new());
    while let Some(path) = open.pop() {
        if path.is_dir() {
            open.extend(
                fs::read_dir(path)
                    .unwrap()
                    .map(|entry| entry.unwrap().path()),
            );
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(File {
                text: fs::read_to_string(&path).unwrap(),
                path: path.strip_prefix(&top).unwrap().into(),
            });
        }
    }
    assert!(!files.is_empty());
    files
}

#[test]
fn each_layer_imports_only_from_those_before_it() {
    for file in rust_files("src") {
        let (module, path) = (file.module(), file.path.display());
        let layer = |name: &str| {
            let found = LAYERS.iter().position(|layer| layer.contains(&name));
            found.unwrap_or_else(|| panic!("{path}: {name:?} is in no layer"))
        };
        for import in file
            .words_after("crate::")
            .filter(|import| *import != module)
        {
            // The stand-in for Google shares nothing with the client, so that it cannot share its mistakes.
            let ceiling = layer(if module == "demo" { "output" } else { module });
            assert!(
                VOCABULARY.contains(&import) || layer(import) < ceiling,
                "{path} imports {import}"
            );
        }
        let depth = file.path.iter().count() - usize::from(file.path.ends_with("mod.rs"));
        let climbs_out = file
            .words_after(&"super::".repeat(depth))
            .find(|name| LAYERS.concat().contains(name));
        assert_eq!(climbs_out, None, "{path} reaches another layer by super");
    }
}

#[test]
fn jobs_know_neither_mcp_nor_their_upstream() {
    for file in rust_files("src/jobs") {
        for name in ["rmcp", "UpstreamKind"] {
            assert!(
                !file.text.contains(name),
                "{} names {name}",
                file.path.display()
            );
        }
    }
}

#[test]
fn only_config_reads_the_environment() {
    // These tell where the program is and how it was called, and read no variable.
    let harmless = ["current_exe", "args_os", "consts"];
    for file in rust_files("src")
        .iter()
        .filter(|file| file.module() != "config")
    {
        assert_eq!(
            file.words_after("env::")
                .find(|name| !harmless.contains(name)),
            None,
            "{}",
            file.path.display()
        );
    }
}

#[test]
fn every_test_that_the_security_page_names_exists() {
    let files: Vec<_> = ["src", "tests"].into_iter().flat_map(rust_files).collect();
    let after_marks = files.iter().flat_map(|file| {
        file.text
            .split("#[")
            .filter(|rest| rest.starts_with("test]") || rest.starts_with("tokio::test"))
    });
    let tests: Vec<_> = after_marks
        .filter_map(|rest| Some(rest.split_once("fn ")?.1.split_once('(')?.0))
        .collect();
    let is_a_sentence = |code: &&str| {
        code.split('_').count() >= 4
            && code
                .chars()
                .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
    };
    let page = fs::read_to_string(Path::new(ROOT).join("SECURITY.md")).unwrap();
    let named: Vec<_> = page.split('`').filter(is_a_sentence).collect();
    assert!(
        named.len() >= 20,
        "SECURITY.md names only {} tests",
        named.len()
    );
    let missing: Vec<_> = named
        .into_iter()
        .filter(|name| !tests.contains(name))
        .collect();
    assert!(
        missing.is_empty(),
        "SECURITY.md names tests that do not exist: {missing:?}"
    );
}
