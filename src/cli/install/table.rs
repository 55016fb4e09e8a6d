//! One way to edit a JSON object and a TOML table, which keeps their comments and layout.

use jsonc_parser::cst::{CstInputValue, CstObject};
use serde_json::Value;
use toml_edit::{Item, TableLike};

/// A JSON object or a TOML table. The values that are set are strings, or arrays of strings.
pub trait Table {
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
            None => {
                self.append(name, value);
            }
        }
    }

    fn get_or_add_table(&mut self, name: &str) -> Option<Box<dyn Table + '_>> {
        if Table::get(self, name) == Some(Value::Null) {
            return Some(Box::new(self.object_value_or_set(name)));
        }
        Some(Box::new(self.object_value_or_create(name)?))
    }
}

pub struct Toml<'a>(pub &'a mut dyn TableLike);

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
            None => {
                self.0.insert(name, Item::Value(value));
            }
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
    if let Some(table) = item.as_table_like() {
        return table
            .iter()
            .map(|(name, item)| (name, as_json(item)))
            .collect();
    }
    if let Some(items) = item.as_array() {
        return items.iter().map(toml_edit::Value::as_str).collect();
    }
    if let Some(switch) = item.as_bool() {
        return switch.into();
    }
    item.as_str().into()
}
