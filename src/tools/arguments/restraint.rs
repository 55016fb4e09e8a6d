//! Tells whether the caller may count on an unknown argument to hold a change back.
//!
//! Ignoring `preview: true` or `limit: 2` would make the very change that the caller wanted to
//! avoid. A needless refusal costs only one more call, so the lists are generous. They must not
//! match what clients add to every call, such as `sessionId` or `wait_for_previous`.

use serde_json::Value;

use super::coerce;
use super::names::{lookalike, words};

// An entry matches one word of a name, or two that follow each other. With `*` it is a prefix.

/// These ask for a preview unless they are false.
const PREVIEWING: &str = "preview* dry dryrun* simulat* pretend* rehears* whatif noop test testing testonly \
    testrun testmode trial sandbox* mock fake estimate* validate* readonly checkonly countonly listonly \
    planonly reportonly showonly verifyonly nochange* nowrite* noapply noexecute nocommit safemode";
/// These ask for a preview unless they are true.
const APPLYING: &str =
    "apply execute commit perform proceed really forreal doit confirmed approved";
/// Either value may mean that someone is to be asked first.
const CONFIRMING: &str = "confirm confirmation approval ask askfirst interactive";
/// As a whole name these ask for a preview. Within a longer one, as in `crossCheck` or `planId`, they do not.
const PREVIEWING_ALONE: &str = "check plan";

const LIMITING: &str = "limit* max* min minimum cap count n num numberof howmany amount top first last \
    oldest newest latest recent upto atmost take sample* batch* page pages pagesize pagetoken offset threshold budget";
const SPARING: &str = "exclu* except* exempt* skip* keep* spare* sparing protect* preserv* retain* ignor* omit* \
    leave avoid* unless without not dont whitelist* allowlist* safelist* blacklist* denylist* blocklist*";
const SELECTING: &str = "only* just includ* select* filter* where if match* criteri* condition* restrict* \
    scope subset range query* queries q search* keyword* contain* pattern* regex* ids steps \
    messageid* msgid* messages threadid* threads emailid* emails mailid* \
    from sender* to recipient* cc subject* domain* listid \
    label labels labelid* labelname* categor* folder* mailbox* inbox unread* read starred important \
    has attachment* filename* filetype* extension* mime* size larger* bigger* smaller* \
    older* newer* younger* before after since until between within cutoff age date dates \
    starttime endtime hours day days week weeks month months year years";
/// As a whole name these select mail. Within a longer one, as in `sessionId`, they do not.
const SELECTING_ALONE: &str = "id in start end step thread account";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Restraint {
    /// The caller may expect less to change: it limits, spares or selects.
    Narrowing,
    /// The caller may expect nothing to change.
    Preview,
}

impl Restraint {
    pub fn of(name: &str, value: &Value) -> Option<Self> {
        let mut strongest = Self::of_name(name, value);
        // Models wrap arguments, as in `options: {dryRun: true}`. Clients mark their own wrappers.
        let is_a_clients_own = name.starts_with('_') || name.to_lowercase().ends_with("context");
        if let Some(members) = value.as_object()
            && !is_a_clients_own
        {
            for (name, value) in members {
                strongest = strongest.max(Self::of_name(name, value));
            }
        }
        strongest
    }

    fn of_name(name: &str, value: &Value) -> Option<Self> {
        // Some clients send an empty string for a value that is unset.
        if value.is_null() || value == "" {
            return None;
        }
        let switch = coerce::boolean(value);
        let is_mode =
            is_one_of(name, "mode") && has_word(value.as_str().unwrap_or_default(), PREVIEWING);
        if is_mode || has_word(name, CONFIRMING) {
            return Some(Self::Preview);
        }
        if has_word(name, PREVIEWING)
            || is_one_of(name, PREVIEWING_ALONE)
            || lookalike(name, &["dryRun", "preview"]).is_some()
        {
            return match switch {
                Some(false) => None,
                _ => Some(Self::Preview),
            };
        }
        if has_word(name, APPLYING) && switch != Some(true) {
            return Some(Self::Preview);
        }
        let narrows = [LIMITING, SPARING, SELECTING]
            .iter()
            .any(|list| has_word(name, list));
        if narrows || is_one_of(name, SELECTING_ALONE) {
            return Some(Self::Narrowing);
        }
        None
    }
}

fn has_word(name: &str, list: &str) -> bool {
    let mut candidates = words(name);
    let pairs: Vec<_> = candidates.windows(2).map(|pair| pair.concat()).collect();
    candidates.extend(pairs);
    candidates.iter().any(|word| is_listed(word, list))
}

fn is_one_of(name: &str, list: &str) -> bool {
    is_listed(&words(name).concat(), list)
}

fn is_listed(word: &str, list: &str) -> bool {
    let word = word.trim_end_matches(|c: char| c.is_ascii_digit());
    list.split_whitespace()
        .any(|entry| match entry.strip_suffix('*') {
            Some(prefix) => word.starts_with(prefix),
            None => word == entry,
        })
}
