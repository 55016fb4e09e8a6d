//! An iCalendar file as what, when, where and who.

use icalendar::parser::{self, Component, Property};

use super::when::{self, Zones};
use crate::mail::attachment::MAX_TEXT;
use crate::mail::attachment::findings::Findings;
use crate::mail::attachment::table::blank_line;

/// The parser recurses, and a real file has three levels.
const MAX_DEPTH: usize = 10;
const MEETING_LINKS: [&str; 3] = [
    "CONFERENCE",
    "X-GOOGLE-CONFERENCE",
    "X-MICROSOFT-SKYPETEAMSMEETINGURL",
];

/// `None` for a file that is better given as it is.
pub fn read(text: &str, findings: &mut Findings) -> Option<String> {
    let source = tidy(text)?;
    let calendars = parser::read_calendar_simple(&source).ok()?;
    let mut out = String::new();
    for calendar in &calendars {
        let zones = Zones::new(calendar);
        for entry in &calendar.components {
            let kind = match entry.name.as_str() {
                _ if out.len() > MAX_TEXT => break,
                "VEVENT" => event_kind(value(calendar, "METHOD")),
                "VTODO" => "Task",
                "VJOURNAL" => "Journal entry",
                "VTIMEZONE" => continue,
                _ => {
                    findings.skip("calendar entries that are not events or tasks");
                    continue;
                }
            };
            blank_line(&mut out);
            describe(kind, entry, &zones, &mut out);
            all(entry, "ATTACH").for_each(|_| findings.skip("files attached to an event"));
        }
    }
    Some(out).filter(|out| !out.is_empty())
}

/// Unfolded, without empty lines, and with its structure in upper case, as the parser needs it.
fn tidy(text: &str) -> Option<String> {
    let mut source = String::new();
    let mut depth = 0_usize;
    for line in parser::unfold(text.trim_start())
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
    {
        let word = line
            .split_once(':')
            .map(|(word, _)| word.to_ascii_uppercase());
        let (begins, ends) = (
            word.as_deref() == Some("BEGIN"),
            word.as_deref() == Some("END"),
        );
        if depth == 0 && !begins {
            return None;
        }
        depth = (depth + usize::from(begins))
            .checked_sub(usize::from(ends))
            .filter(|depth| *depth <= MAX_DEPTH)?;
        source.push_str(&if begins || ends {
            line.to_ascii_uppercase()
        } else {
            line.to_owned()
        });
        source.push('\n');
    }
    Some(source).filter(|_| depth == 0)
}

fn event_kind(method: Option<&str>) -> &'static str {
    match method.map(str::to_ascii_uppercase).as_deref() {
        Some("REQUEST") => "Invitation",
        Some("CANCEL") => "Cancelled event",
        Some("REPLY") => "Reply to an invitation",
        Some("COUNTER") => "Proposed change",
        _ => "Event",
    }
}

fn describe(kind: &str, entry: &Component, zones: &Zones, out: &mut String) {
    let text = |name| value(entry, name).unwrap_or_default().to_owned();
    let times = |name| {
        all(entry, name)
            .map(|property| zones.list(property))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let people = |name| all(entry, name).map(person).collect::<Vec<_>>().join(", ");
    let lines = [
        (
            kind,
            value(entry, "SUMMARY").unwrap_or("(no title)").to_owned(),
        ),
        ("Status", text("STATUS").to_lowercase()),
        ("When", zones.span(entry)),
        ("Due", times("DUE")),
        (
            "Repeats",
            all(entry, "RRULE")
                .map(|rule| when::recurrence(rule.val.as_str()))
                .collect::<Vec<_>>()
                .join("; and "),
        ),
        ("Also on", times("RDATE")),
        ("Except", times("EXDATE")),
        ("For the occurrence of", times("RECURRENCE-ID")),
        ("Where", text("LOCATION")),
        (
            "Join",
            MEETING_LINKS
                .into_iter()
                .find_map(|name| value(entry, name))
                .unwrap_or_default()
                .to_owned(),
        ),
        ("Link", text("URL")),
        ("Organizer", people("ORGANIZER")),
        ("Attendees", people("ATTENDEE")),
        ("Comment", text("COMMENT")),
        ("Description", text("DESCRIPTION")),
    ];
    for (label, text) in lines.iter().filter(|(_, text)| !text.is_empty()) {
        // Indented, so that a line of a description cannot pass for one of these.
        out.push_str(&format!("{label}: {}\n", text.replace('\n', "\n  ")));
    }
}

fn person(property: &Property) -> String {
    let target = property.val.as_str().trim();
    let address = target
        .split_once(':')
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("mailto"))
        .map_or(target, |(_, rest)| rest);
    let mut person =
        match parameter(property, "CN").filter(|name| !name.is_empty() && *name != address) {
            Some(name) if name.contains(['<', '>', '@', ',']) => format!("\"{name}\" <{address}>"),
            Some(name) => format!("{name} <{address}>"),
            None => address.to_owned(),
        };
    let is_optional = parameter(property, "ROLE")
        .is_some_and(|role| role.eq_ignore_ascii_case("OPT-PARTICIPANT"));
    let answer = parameter(property, "PARTSTAT")
        .map(|answer| answer.to_lowercase().replace("needs-action", "no answer"));
    let remarks: Vec<String> = is_optional
        .then(|| "optional".to_owned())
        .into_iter()
        .chain(answer)
        .collect();
    if !remarks.is_empty() {
        person.push_str(&format!(" ({})", remarks.join(", ")));
    }
    person
}

pub fn all<'a>(component: &'a Component, name: &'a str) -> impl Iterator<Item = &'a Property<'a>> {
    component
        .properties
        .iter()
        .filter(move |property| property.name.as_str().eq_ignore_ascii_case(name))
}

pub fn value<'a>(component: &'a Component, name: &'a str) -> Option<&'a str> {
    all(component, name)
        .map(|property| property.val.as_str().trim())
        .find(|value| !value.is_empty())
}

pub fn parameter<'a>(property: &'a Property, name: &str) -> Option<&'a str> {
    let found = property
        .params
        .iter()
        .find(|parameter| parameter.key.as_str().eq_ignore_ascii_case(name))?;
    Some(found.val.as_ref()?.as_str().trim_matches('"'))
}
