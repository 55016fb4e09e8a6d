//! When a snooze ends: as a person says it, and as it is written in a label's name.

use std::fmt;

use jiff::civil::{Date, Time, Weekday, time};
use jiff::tz::AmbiguousOffset;
use jiff::{SignedDuration, Span, Timestamp, ZonedDateTime};

use crate::error::{Error, Result, quoted};

const WEEKDAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];
const EVENING: Time = time(18, 0, 0, 0);

/// A local date, and perhaps a time to the minute. Without a time it falls due as the day begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Until {
    pub date: Date,
    time: Option<Time>,
}

impl Until {
    pub fn parse(text: &str, now: &ZonedDateTime) -> Result<Self> {
        let until = read(&text.trim().to_lowercase(), now).ok_or_else(|| {
            Error::invalid(format!(
                "{} is not a date that can be snoozed to. Use YYYY-MM-DD, today, tonight, tomorrow, weekend, next week, a \
                 weekday, or in N hours, days or weeks; a day may be followed by a time such as 9am or 17:00.",
                quoted(text)
            ))
        })?;
        if until.date < now.date() || (until.time.is_some() && until.is_due(now)) {
            let now = now.strftime("%Y-%m-%d %H:%M");
            return Err(Error::invalid(format!(
                "{until} is in the past: it is {now} here. Give a later time."
            )));
        }
        Ok(until)
    }

    /// `None` for any other name, which is then a label of the user's own.
    pub fn from_key(key: &str) -> Option<Self> {
        let (date, clock) = key
            .split_once('T')
            .map_or((key, None), |(date, clock)| (date, Some(clock)));
        let time = match clock {
            Some(clock) => Some(Time::strptime("%H%M", clock).ok()?),
            None => None,
        };
        Some(Self {
            date: date.parse().ok()?,
            time,
        })
        .filter(|until| until.key() == key)
    }

    /// Stored data: `YYYY-MM-DD` or `YYYY-MM-DDTHHMM`.
    pub fn key(&self) -> String {
        format!(
            "{}{}",
            self.date,
            self.time
                .map(|time| time.strftime("T%H%M").to_string())
                .unwrap_or_default()
        )
    }

    /// A time that the clocks pass twice is due the first time, and stays due when they go back.
    pub fn is_due(&self, now: &ZonedDateTime) -> bool {
        let start = self.date.to_datetime(self.time.unwrap_or_default());
        start
            .to_zoned_datetime(now.time_zone().clone())
            .map_or(self.date <= now.date(), |start| start <= *now)
    }

    fn at(moment: &ZonedDateTime) -> Option<Self> {
        let mut civil = moment.datetime();
        // The second pass of a repeated hour has no name of its own. Its end is the nearest that is not early.
        if let AmbiguousOffset::Fold { after, .. } =
            moment.time_zone().to_ambiguous_timestamp(civil).offset()
            && after == moment.offset()
        {
            let went_back = moment
                .time_zone()
                .preceding(moment.timestamp() + SignedDuration::from_secs(1))
                .next()?
                .timestamp();
            civil = moment
                .time_zone()
                .to_offset(went_back - SignedDuration::from_secs(1))
                .to_datetime(went_back);
        }
        Some(Self {
            date: civil.date(),
            time: Some(time(civil.hour(), civil.minute(), 0, 0)),
        })
    }
}

impl fmt::Display for Until {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.date)?;
        self.time
            .map_or(Ok(()), |time| write!(f, " {}", time.strftime("%H:%M")))
    }
}

fn read(text: &str, now: &ZonedDateTime) -> Option<Until> {
    if let Ok(instant) = text.to_uppercase().parse::<Timestamp>() {
        return Until::at(&instant.to_zoned_datetime(now.time_zone().clone()));
    }
    if let Some((date, clock)) = text.split_at_checked(10)
        && let Some(date) = Until::from_key(date).map(|until| until.date)
    {
        let clock = clock
            .strip_prefix(['t', ' ', '_', '-'])
            .or(clock.is_empty().then_some(""))?;
        return on(date, &words(clock), now);
    }
    // Hyphens separate words, so a minus sign has to be refused before they are split.
    if [" -", "--", "_-"].iter().any(|minus| text.contains(minus)) {
        return None;
    }
    let today = now.date();
    let next = |weekday| today.nth_weekday(1, weekday).ok();
    match words(text).as_slice() {
        ["today", clock @ ..] => on(today, clock, now),
        ["tonight"] => on(today, &[&EVENING.to_string()], now),
        ["tomorrow", clock @ ..] => on(today.tomorrow().ok()?, clock, now),
        ["weekend", clock @ ..] | ["this" | "next", "weekend", clock @ ..] => {
            on(next(Weekday::Saturday)?, clock, now)
        }
        ["next", "week", clock @ ..] => on(next(Weekday::Monday)?, clock, now),
        ["in", count, unit, clock @ ..] => {
            let count: u32 = count.parse().ok()?;
            match unit.strip_suffix('s').unwrap_or(unit) {
                "hour" if clock.is_empty() => Until::at(
                    &now.checked_add(SignedDuration::from_hours(count.into()))
                        .ok()?,
                ),
                "day" => on(
                    today.checked_add(Span::new().try_days(count).ok()?).ok()?,
                    clock,
                    now,
                ),
                "week" => on(
                    today.checked_add(Span::new().try_weeks(count).ok()?).ok()?,
                    clock,
                    now,
                ),
                _ => None,
            }
        }
        ["next", day, clock @ ..] | [day, clock @ ..] => {
            let index = WEEKDAYS
                .iter()
                .position(|name| day.len() >= 3 && name.starts_with(day))?;
            on(
                next(Weekday::from_monday_zero_offset(index as i8).ok()?)?,
                clock,
                now,
            )
        }
        [] => None,
    }
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| c.is_whitespace() || c == '-' || c == '_')
        .filter(|word| !word.is_empty())
        .collect()
}

fn on(date: Date, clock: &[&str], now: &ZonedDateTime) -> Option<Until> {
    if clock.is_empty() {
        return Some(Until { date, time: None });
    }
    let time = time_of_day(&clock.strip_prefix(&["at"]).unwrap_or(clock).join(" "))?;
    // A time that the clocks skip moves on with them.
    let civil = date
        .to_datetime(time)
        .to_zoned_datetime(now.time_zone().clone())
        .map_or(date.to_datetime(time), |moment| moment.datetime());
    Some(Until {
        date: civil.date(),
        time: Some(civil.time()),
    })
}

/// `9am`, `9:30 pm`, `17:00`, `17:00:00` or `0900`. A bare `9` could be morning or evening.
fn time_of_day(text: &str) -> Option<Time> {
    let half = [("am", 0), ("pm", 12)]
        .into_iter()
        .find_map(|(suffix, offset)| Some((text.strip_suffix(suffix)?.trim_end(), offset)));
    let digits = half.map_or(text, |(digits, _)| digits);
    let fields: Vec<_> = digits.split(':').collect();
    if !fields
        .iter()
        .all(|field| !field.is_empty() && field.bytes().all(|byte| byte.is_ascii_digit()))
    {
        return None;
    }
    let (hour, minute) = match fields[..] {
        [hour] if half.is_some() => (hour, "00"),
        [compact] if compact.len() == 4 => compact.split_at(2),
        [hour, minute] | [hour, minute, _] if minute.len() == 2 => (hour, minute),
        _ => return None,
    };
    let hour = match (hour.parse::<i8>().ok()?, half) {
        (hour, None) => hour,
        (hour @ 1..=12, Some((_, offset))) => hour % 12 + offset,
        _ => return None,
    };
    Time::new(hour, minute.parse().ok()?, 0, 0).ok()
}

#[cfg(test)]
mod tests {
    use jiff::civil::DateTime;
    use jiff::tz::TimeZone;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn new_york(civil: &str) -> ZonedDateTime {
        civil
            .parse::<DateTime>()
            .unwrap()
            .to_zoned_datetime(TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap())
            .unwrap()
    }

    fn until(text: &str, now: &str) -> Option<String> {
        Until::parse(text, &new_york(now))
            .ok()
            .map(|until| until.to_string())
    }

    #[test]
    fn every_documented_form_is_read() {
        let cases = [
            ("2027-02-01", "2027-02-01"),
            ("2027-02-01 9am", "2027-02-01 09:00"),
            ("2027-02-01T17:00", "2027-02-01 17:00"),
            ("2027-02-01T0900", "2027-02-01 09:00"),
            ("2027-02-01T14:00:00Z", "2027-02-01 09:00"),
            ("today", "2027-01-16"),
            ("Tonight", "2027-01-16 18:00"),
            ("tomorrow at 9:30 PM", "2027-01-17 21:30"),
            ("tomorrow 12am", "2027-01-17 00:00"),
            ("weekend", "2027-01-23"),
            ("next_week 12pm", "2027-01-18 12:00"),
            ("saturday", "2027-01-23"),
            ("next-tue", "2027-01-19"),
            ("in-3-days", "2027-01-19"),
            ("in 1 week 8am", "2027-01-23 08:00"),
            ("in 15 hours", "2027-01-17 01:20"),
        ];
        for (text, expected) in cases {
            assert_eq!(
                until(text, "2027-01-16T10:20").as_deref(),
                Some(expected),
                "{text}"
            );
        }
    }

    #[test]
    fn the_past_and_the_impossible_are_refused() {
        let refused = [
            "2020-01-01",
            "2031-02-30",
            "today 9am",
            "in -1 days",
            "in--1-days",
            "in 999999999 days",
            "in 0 hours",
            "tomorrow 9",
            "tomorrow 13pm",
            "tomorrow 24:00",
            "10000-01-01",
            "timeout",
            "month",
            "",
        ];
        for text in refused {
            assert_eq!(until(text, "2027-01-16T10:20"), None, "{text}");
        }
    }

    #[test]
    fn days_follow_the_calendar_and_hours_the_clock_across_a_change() {
        assert_eq!(
            until("in 1 day 9am", "2027-03-13T23:30").unwrap(),
            "2027-03-14 09:00"
        );
        assert_eq!(
            until("in 3 hours", "2027-03-14T00:30").unwrap(),
            "2027-03-14 04:30"
        );
        assert_eq!(
            until("tomorrow 2:30", "2027-03-13T12:00").unwrap(),
            "2027-03-14 03:30"
        );
        assert_eq!(
            until("in 3 hours", "2027-11-07T00:30").unwrap(),
            "2027-11-07 02:30"
        );
        assert_eq!(
            until("in 1 hour", "2027-11-07T01:30").unwrap(),
            "2027-11-07 02:00"
        );
        let gone_back = new_york("2027-11-07T01:10") + SignedDuration::from_hours(1);
        assert!(
            Until::from_key("2027-11-07T0145")
                .unwrap()
                .is_due(&gone_back)
        );
    }

    #[test]
    fn only_exact_keys_are_snoozes() {
        assert_eq!(
            Until::from_key("2027-02-01T0930").unwrap().to_string(),
            "2027-02-01 09:30"
        );
        for name in [
            "Ideas",
            "2027-02-30",
            "20270201",
            "2027-02-01T930",
            "2027-02-01T2460",
            "2027-02-01/x",
        ] {
            assert_eq!(Until::from_key(name), None, "{name}");
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..Config::default() })]

        #[test]
        fn whatever_is_accepted_makes_a_key_that_reads_back(text in "((in|next|today|fri|hours|days|9999-12-31|2028-02-29|am|pm|é|[0-9]{1,9}|:|T)[ _-]?){1,5}") {
            if let Ok(until) = Until::parse(&text, &new_york("2027-01-16T10:20")) {
                prop_assert_eq!(Until::from_key(&until.key()), Some(until));
            }
        }
    }
}
