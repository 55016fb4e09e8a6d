//! A calendar's times and rules of recurrence, in words. What is not understood is given as it was written.

use icalendar::parser::{Component, Property};
use jiff::civil::{Date, DateTime, Weekday};

use super::calendar::{all, parameter, value};

const DAYS: [(&str, &str); 7] = [
    ("MO", "Monday"),
    ("TU", "Tuesday"),
    ("WE", "Wednesday"),
    ("TH", "Thursday"),
    ("FR", "Friday"),
    ("SA", "Saturday"),
    ("SU", "Sunday"),
];
const DAY: &str = "%a %Y-%m-%d";

/// The zones that a calendar defines. Their names are often Outlook's own, so offsets come from the definitions.
pub struct Zones<'a>(Vec<&'a Component<'a>>);

impl<'a> Zones<'a> {
    pub fn new(calendar: &'a Component) -> Self {
        Self(
            calendar
                .components
                .iter()
                .filter(|component| component.name == "VTIMEZONE")
                .collect(),
        )
    }

    pub fn span(&self, entry: &Component) -> String {
        let Some(start) = all(entry, "DTSTART").next() else {
            return String::new();
        };
        let end = all(entry, "DTEND").next();
        let length = value(entry, "DURATION").map(|length| {
            format!(
                ", for {}",
                length
                    .parse::<jiff::Span>()
                    .map_or_else(|_| length.to_owned(), |span| format!("{span:#}"))
            )
        });
        let length = length.unwrap_or_default();
        if let Some(first) = date(start.val.as_str()) {
            // The end is the day after the last.
            let last = end
                .and_then(|end| date(end.val.as_str())?.yesterday().ok())
                .filter(|last| *last > first);
            let until = last
                .map(|last| format!(" to {}", last.strftime(DAY)))
                .unwrap_or_default();
            return format!("{}{until}, all day{length}", first.strftime(DAY));
        }
        let parts =
            |property: &Property| self.moment(property.val.as_str(), parameter(property, "TZID"));
        match (parts(start), end.and_then(parts), end) {
            (Some((from, zone)), Some((to, same)), _)
                if zone == same && from.date() == to.date() =>
            {
                format!("{} to {} {zone}", stamp(from), to.strftime("%H:%M"))
            }
            (.., Some(end)) => format!("{} to {}", self.list(start), self.list(end)),
            (.., None) => self.list(start) + &length,
        }
    }

    pub fn list(&self, property: &Property) -> String {
        let times = property
            .val
            .as_str()
            .split(',')
            .map(|time| self.one(time, parameter(property, "TZID")));
        times.collect::<Vec<_>>().join(", ")
    }

    fn one(&self, written: &str, zone: Option<&str>) -> String {
        let timed = self
            .moment(written, zone)
            .map(|(time, zone)| format!("{} {zone}", stamp(time)));
        timed
            .or_else(|| Some(date(written)?.strftime(DAY).to_string()))
            .unwrap_or_else(|| written.to_owned())
    }

    fn moment(&self, written: &str, zone: Option<&str>) -> Option<(DateTime, String)> {
        let time = date_time(written)?;
        let zone = match zone {
            _ if written.ends_with(['Z', 'z']) => "UTC".to_owned(),
            None => "(local time, no zone given)".to_owned(),
            Some(name) => self.offset(name, time).map_or_else(
                || format!("({name})"),
                |offset| format!("({name}, UTC{offset})"),
            ),
        };
        Some((time, zone))
    }

    /// That of the zone's latest change before `time`, as `+01:00`.
    fn offset(&self, name: &str, time: DateTime) -> Option<String> {
        let zone = self
            .0
            .iter()
            .find(|zone| value(zone, "TZID") == Some(name))?;
        let changes = zone
            .components
            .iter()
            .map(|period| Some((last_change(period, time)?, period)));
        let (_, period) = changes
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .max_by_key(|(change, _)| *change)
            .filter(|(change, _)| change.is_some())?;
        let offset = value(period, "TZOFFSETTO")?;
        Some(format!("{}:{}", offset.get(..3)?, offset.get(3..5)?))
    }
}

/// When summer or winter time last began, if it has. `None` for a rule other than "the nth weekday of a month".
fn last_change(period: &Component, time: DateTime) -> Option<Option<DateTime>> {
    let first = date_time(value(period, "DTSTART")?)?;
    let mut changes = vec![first];
    changes.extend(
        all(period, "RDATE")
            .flat_map(|dates| dates.val.as_str().split(','))
            .filter_map(date_time),
    );
    if let Some(rule) = value(period, "RRULE") {
        let part = |name| {
            parts(rule)
                .find(|(key, _)| *key == name)
                .map(|(_, value)| value)
        };
        let (nth, day) = weekday(part("BYDAY")?)?;
        let day = Weekday::from_monday_zero_offset(i8::try_from(day).ok()?).ok()?;
        let last_year = part("UNTIL")
            .and_then(date_time)
            .map_or(time.year(), |until| until.year().min(time.year()));
        for year in [last_year - 1, last_year] {
            let month = Date::new(year, part("BYMONTH")?.parse().ok()?, 1).ok()?;
            changes.push(
                month
                    .nth_weekday_of_month(nth?, day)
                    .ok()?
                    .to_datetime(first.time())
                    .max(first),
            );
        }
    }
    Some(changes.into_iter().filter(|change| *change <= time).max())
}

pub fn recurrence(rule: &str) -> String {
    let rule = rule.to_ascii_uppercase();
    let part = |name| {
        parts(&rule)
            .find(|(key, _)| *key == name)
            .map(|(_, value)| value)
    };
    let unit = match part("FREQ") {
        Some("HOURLY") => "hour",
        Some("DAILY") => "day",
        Some("WEEKLY") => "week",
        Some("MONTHLY") => "month",
        Some("YEARLY") => "year",
        _ => return rule,
    };
    let mut words = vec![match part("INTERVAL") {
        None | Some("1") => format!("every {unit}"),
        Some(interval) => format!("every {interval} {unit}s"),
    }];
    words.extend(parts(&rule).filter_map(|(key, value)| {
        Some(match key {
            "FREQ" | "INTERVAL" | "WKST" => return None,
            "COUNT" => format!("{value} times"),
            "UNTIL" => format!("until {}", Zones(Vec::new()).one(value, None)),
            "BYDAY" => format!(
                "on {}",
                value
                    .split(',')
                    .map(day_in_words)
                    .collect::<Vec<_>>()
                    .join(" and ")
            ),
            "BYMONTHDAY" if value == "-1" => "on the last day".to_owned(),
            "BYMONTHDAY" => format!("on day {value}"),
            "BYMONTH" => format!("in month {value}"),
            "BYSETPOS" => format!(
                "only the {} of those",
                value.parse().map_or_else(|_| value.to_owned(), ordinal)
            ),
            _ => format!("{key}={value}"),
        })
    }));
    words.join(", ")
}

fn parts(rule: &str) -> impl Iterator<Item = (&str, &str)> {
    rule.split(';').filter_map(|part| part.split_once('='))
}

/// The likes of `-1SU`, as which one in the month and the days after Monday.
fn weekday(code: &str) -> Option<(Option<i8>, usize)> {
    let (index, nth) = DAYS
        .iter()
        .enumerate()
        .find_map(|(index, (short, _))| Some((index, code.strip_suffix(short)?)))?;
    Some((
        if nth.is_empty() {
            None
        } else {
            Some(nth.parse().ok()?)
        },
        index,
    ))
}

fn day_in_words(code: &str) -> String {
    match weekday(code).and_then(|(nth, index)| Some((nth, DAYS.get(index)?.1))) {
        Some((Some(nth), name)) => format!("the {} {name}", ordinal(nth)),
        Some((None, name)) => name.to_owned(),
        None => code.to_owned(),
    }
}

fn ordinal(nth: i8) -> String {
    let count = nth.unsigned_abs();
    let suffix = match count % 10 {
        _ if (11..=13).contains(&(count % 100)) => "th",
        1 => "st",
        2 => "nd",
        3 => "rd",
        _ => "th",
    };
    match nth {
        -1 => "last".to_owned(),
        ..0 => format!("{count}{suffix} last"),
        _ => format!("{count}{suffix}"),
    }
}

fn date(written: &str) -> Option<Date> {
    Date::strptime("%Y%m%d", written).ok()
}

fn date_time(written: &str) -> Option<DateTime> {
    DateTime::strptime(
        "%Y%m%dT%H%M%S",
        written.to_ascii_uppercase().trim_end_matches('Z'),
    )
    .ok()
}

fn stamp(time: DateTime) -> String {
    format!("{} {}", time.strftime(DAY), time.strftime("%H:%M"))
}
