//! Puts an entry into the text of a JSON or TOML configuration, and leaves the rest as it was written.
//!
//! A fault is a clause that repeats no value from the file, since other servers keep their secrets there.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, TableLike};

use super::client::Client;
use super::earlier;
use super::entry::Entry;

/// JSON with comments and trailing commas: the most that any client reads.
const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// JavaScript writes half an emoji as a lone `\ud83d`, which the parser refuses. So it is shown a harmless escape and a
/// noncharacter instead, which are as long, and the original is put back.
const SURROGATE: (&str, &str) = ("\\ud", "\\/\u{FDD0}");

pub struct Merged {
    pub text: String,
    /// Sentences about what the file said before.
    pub notes: Vec<String>,
}

pub fn merged(client: Client, text: &str, entry: &Entry) -> Result<Merged, String> {
    if client == Client::Codex {
        merged_toml(client, text, entry)
    } else {
        merged_json(client, text, entry)
    }
}

fn merged_json(client: Client, text: &str, entry: &Entry) -> Result<Merged, String> {
    let (written, shown) = if text.contains(SURROGATE.1) {
        (SURROGATE.0, SURROGATE.0)
    } else {
        SURROGATE
    };
    let root = CstRootNode::parse(&text.replace(written, shown), &JSONC).map_err(|cause| {
        format!(
            "it is not valid JSON (line {}, column {})",
            cause.line_display(),
            cause.column_display()
        )
    })?;
    let notes = merge(
        client,
        &mut root
            .object_value_or_create()
            .ok_or("it is not a JSON object")?,
        entry,
    )?;
    Ok(Merged {
        text: root.to_string().replace(shown, written),
        notes,
    })
}

fn merged_toml(client: Client, text: &str, entry: &Entry) -> Result<Merged, String> {
    let mut document: DocumentMut = text.parse().map_err(|cause: toml_edit::TomlError| {
        let before = cause
            .span()
            .and_then(|span| text.get(..span.start))
            .unwrap_or_default();
        format!(
            "it is not valid TOML (line {})",
            before.matches('\n').count() + 1
        )
    })?;
    let last_comments = document
        .trailing()
        .as_str()
        .unwrap_or_default()
        .replace("\r\n", "\n");
    document.set_trailing("");
    let before = document.to_string();
    let notes = merge(client, &mut Toml(document.as_table_mut()), entry)?;
    let after = document.to_string();
    // A setting that is commented out at the end belongs to the table before it, and not to a new one.
    let edited = match after.strip_prefix(&before) {
        Some(added) if !added.is_empty() && last_comments.contains('#') => {
            format!(
                "{before}{}\n\n{}",
                last_comments.trim_end(),
                added.trim_start()
            )
        }
        _ => after + &last_comments,
    };
    // toml_edit writes every line end as a bare newline.
    let text = if text.contains("\r\n") {
        edited.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        edited
    };
    Ok(Merged { text, notes })
}

/// Gives the notes.
fn merge(client: Client, root: &mut dyn Table, entry: &Entry) -> Result<Vec<String>, String> {
    let before = root.get(client.servers_key()).unwrap_or_default();
    let mut servers = root.child(client.servers_key())?;
    let mut server = servers.child(&entry.name)?;
    if server
        .names()
        .iter()
        .any(|name| matches!(name.as_str(), "url" | "httpUrl"))
    {
        return Err(format!(
            "its \"{}\" entry connects to a URL, and has to be renamed or removed",
            entry.name
        ));
    }
    let mut args = entry.args.clone();
    args.extend(
        earlier::account(&before, entry)
            .into_iter()
            .flat_map(|name| ["--account".to_owned(), name]),
    );
    if client.names_the_transport() {
        server.update("type", "stdio".into())?;
    }
    server.update("command", entry.command.as_str().into())?;
    server.update("args", args.into())?;
    for setting in &entry.settings {
        if !setting.is_default || before[&entry.name]["env"].get(setting.variable).is_some() {
            server
                .child("env")?
                .update(setting.variable, setting.value.as_str().into())?;
        }
    }
    Ok(earlier::notes(&before, entry))
}

/// A JSON object or a TOML table. The values that are set are strings, or arrays of strings.
trait Table {
    fn names(&self) -> Vec<String>;
    fn get(&self, name: &str) -> Option<Value>;
    fn set(&mut self, name: &str, value: &Value);
    fn get_or_add_table(&mut self, name: &str) -> Option<Box<dyn Table + '_>>;

    fn child(&mut self, name: &str) -> Result<Box<dyn Table + '_>, String> {
        self.check_unique(name)?;
        self.get_or_add_table(name)
            .ok_or_else(|| format!("its \"{name}\" is not a set of keys and values"))
    }

    /// A value that is already right keeps its spelling and its comments.
    fn update(&mut self, name: &str, value: Value) -> Result<(), String> {
        self.check_unique(name)?;
        if self.get(name).as_ref() != Some(&value) {
            self.set(name, &value);
        }
        Ok(())
    }

    /// Of a repeated JSON key, this would edit one and the client would read the other.
    fn check_unique(&self, name: &str) -> Result<(), String> {
        let count = self.names().iter().filter(|found| *found == name).count();
        if count > 1 {
            Err(format!("it has \"{name}\" twice"))
        } else {
            Ok(())
        }
    }
}

impl Table for CstObject {
    fn names(&self) -> Vec<String> {
        self.properties()
            .iter()
            .filter_map(|property| property.decoded_name())
            .collect()
    }

    fn get(&self, name: &str) -> Option<Value> {
        CstObject::get(self, name)?.value()?.to_serde_value()
    }

    fn set(&mut self, name: &str, value: &Value) {
        let value: CstInputValue = match value.as_array() {
            Some(items) => items
                .iter()
                .filter_map(Value::as_str)
                .collect::<Vec<_>>()
                .into(),
            None => value.as_str().unwrap_or_default().into(),
        };
        match CstObject::get(self, name) {
            Some(property) => property.set_value(value),
            None => _ = self.append(name, value),
        }
    }

    fn get_or_add_table(&mut self, name: &str) -> Option<Box<dyn Table + '_>> {
        let is_null = Table::get(self, name) == Some(Value::Null);
        Some(Box::new(if is_null {
            self.object_value_or_set(name)
        } else {
            self.object_value_or_create(name)?
        }))
    }
}

struct Toml<'a>(&'a mut dyn TableLike);

impl Table for Toml<'_> {
    fn names(&self) -> Vec<String> {
        self.0.iter().map(|(name, _)| name.to_owned()).collect()
    }

    fn get(&self, name: &str) -> Option<Value> {
        self.0.get(name).map(as_json)
    }

    fn set(&mut self, name: &str, value: &Value) {
        let mut value: toml_edit::Value = match value.as_array() {
            Some(items) => items.iter().filter_map(Value::as_str).collect(),
            None => value.as_str().unwrap_or_default().into(),
        };
        match self.0.get_mut(name).and_then(Item::as_value_mut) {
            Some(earlier) => {
                // The decor is the comment at the end of the line.
                *value.decor_mut() = earlier.decor().clone();
                *earlier = value;
            }
            None => _ = self.0.insert(name, Item::Value(value)),
        }
    }

    fn get_or_add_table(&mut self, name: &str) -> Option<Box<dyn Table + '_>> {
        if !self.0.contains_key(name) {
            let mut table = toml_edit::Table::new();
            table.set_implicit(true);
            self.0.insert(name, Item::Table(table));
        }
        Some(Box::new(Toml(self.0.get_mut(name)?.as_table_like_mut()?)))
    }
}

/// Null stands for what is never looked at: numbers, dates, and anything but a string in an array.
fn as_json(item: &Item) -> Value {
    match (item.as_table_like(), item.as_array(), item.as_bool()) {
        (Some(table), ..) => table
            .iter()
            .map(|(name, item)| (name, as_json(item)))
            .collect(),
        (_, Some(items), _) => items.iter().map(toml_edit::Value::as_str).collect(),
        (.., Some(switch)) => switch.into(),
        _ => item.as_str().into(),
    }
}
