//! Gmail's rules for filters. They are kept and listed, and never run on arriving mail.

use serde_json::{Value, json};

use super::failure::{Failure, Outcome};
use super::labels::{FIRST_USER, SPAM};
use super::store::Store;
use super::wire::{pruned, strings};

const MAX_FILTERS: usize = 1_000;

impl Store {
    pub fn create_filter(&mut self, fields: &Value) -> Outcome<Value> {
        let [criteria, action] = ["criteria", "action"].map(|name| pruned(fields[name].clone()));
        for (part, name) in [(&criteria, "criteria"), (&action, "actions")] {
            if part.as_object().is_none_or(|members| members.is_empty()) {
                return Err(Failure::invalid(format!("Filter doesn't have any {name}")));
            }
        }
        for key in self.labels.keys(&strings(&action["removeLabelIds"]))? {
            if key >= FIRST_USER {
                let id = &self.labels.get(key)?.id;
                return Err(Failure::invalid(format!(
                    "Invalid label {id} in RemoveLabelIds"
                )));
            }
        }
        let added = self.labels.keys(&strings(&action["addLabelIds"]))?;
        if added.contains(&SPAM) {
            return Err(Failure::invalid("Invalid label SPAM in AddLabelIds"));
        }
        if added.iter().filter(|key| **key >= FIRST_USER).count() > 1 {
            return Err(Failure::invalid("Too many user labels in filter"));
        }
        if self
            .filters
            .iter()
            .any(|filter| filter["criteria"] == criteria && filter["action"] == action)
        {
            return Err(Failure::new(
                400,
                "failedPrecondition",
                "Filter already exists",
            ));
        }
        if self.filters.len() >= MAX_FILTERS {
            return Err(Failure::invalid("Too many filters"));
        }
        Ok(self.insert_filter(criteria, action))
    }

    pub fn insert_filter(&mut self, criteria: Value, action: Value) -> Value {
        self.filters_made += 1;
        let filter = json!({"id": format!("ANe1Bmj{:08}", self.filters_made), "criteria": criteria, "action": action});
        self.filters.push(filter.clone());
        filter
    }

    pub fn find_filter(&self, id: &str) -> Outcome<usize> {
        self.filters
            .iter()
            .position(|filter| filter["id"] == id)
            .ok_or_else(Failure::not_found)
    }
}
