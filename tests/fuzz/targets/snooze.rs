//! A snooze never ends in the past, and comes back the same from its label and from the way that it is shown.
#![no_main]

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use mailwarden::internals::parsers::Until;

/// Clocks that never change, that change by an hour, by half an hour, and at midnight; and the two ends of the day.
const ZONES: [&str; 6] = [
    "UTC",
    "America/New_York",
    "Australia/Lord_Howe",
    "America/Santiago",
    "Pacific/Kiritimati",
    "Pacific/Pago_Pago",
];

// Five bytes choose the zone and the present moment, and the rest is what was asked for.
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some(([zone, seconds @ ..], text)) = data.split_first_chunk::<5>() else {
        return;
    };
    let zone = TimeZone::get(ZONES[usize::from(*zone) % ZONES.len()]).unwrap();
    let now = Timestamp::from_second(u32::from_be_bytes(*seconds).into())
        .unwrap()
        .to_zoned_datetime(zone);
    let text = String::from_utf8_lossy(text);

    if let Some(stored) = Until::from_key(&text) {
        assert_eq!(stored.key(), text);
        let later = now.checked_add(SignedDuration::from_mins(20)).unwrap();
        assert!(
            stored.is_due(&later) || !stored.is_due(&now),
            "it stopped being due"
        );
    }
    match Until::parse(&text, &now) {
        Ok(until) => {
            assert!(until.date >= now.date());
            assert!(
                !until.is_due(&now) || until.key() == now.date().to_string(),
                "{until} is past at {now}"
            );
            assert_eq!(Until::from_key(&until.key()), Some(until));
            assert_eq!(Until::parse(&until.to_string(), &now).ok(), Some(until));
        }
        Err(error) => assert!(!error.message.contains('\n') && error.message.len() < 2_000),
    }
});
