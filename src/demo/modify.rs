//! Gmail's rules for changing the labels of mail. Drafts take labels like any other message.

use super::failure::{Failure, Outcome};
use super::labels::{DRAFT, INBOX, SENT, SPAM, TRASH};
use super::store::{Slot, Store};

const MAX_LABELS_PER_CALL: usize = 100;

impl Store {
    /// Labels go by id. A request that breaks a rule changes nothing.
    pub fn modify(&mut self, messages: &[Slot], add: &[&str], remove: &[&str]) -> Outcome<()> {
        if add.len().max(remove.len()) > MAX_LABELS_PER_CALL {
            return Err(Failure::invalid("Too many labels in one request"));
        }
        let add = self.labels.keys(add)?;
        let mut remove = self.labels.keys(remove)?;

        if add.is_empty() && remove.is_empty() {
            return Err(Failure::invalid("No label add or removes specified"));
        }
        if let Some(key) = add
            .iter()
            .chain(&remove)
            .find(|key| matches!(**key, SENT | DRAFT))
        {
            return Err(Failure::invalid(format!(
                "Invalid label: {}",
                self.labels.get(*key)?.id
            )));
        }
        if add.iter().any(|key| remove.contains(key)) {
            return Err(Failure::invalid(
                "Cannot both add and remove the same label",
            ));
        }
        let places = [INBOX, TRASH, SPAM];
        if places.iter().filter(|place| add.contains(place)).count() > 1 {
            return Err(Failure::invalid(
                "Only one of INBOX, TRASH and SPAM can be added",
            ));
        }
        if add.contains(&TRASH) || add.contains(&SPAM) {
            remove.push(INBOX);
        }

        for &slot in messages {
            self.relabel(slot, &add, &remove);
        }
        Ok(())
    }
}
