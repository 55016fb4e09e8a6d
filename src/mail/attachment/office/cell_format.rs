//! A workbook's numbers as its cells show them.

use ssfmt::{DateSystem, FormatOptions, NumberFormat, Section};

const DAY_SECONDS: f64 = 86_400.0;
const ISO_DATE: &str = "yyyy-mm-dd";
/// Beyond this the formatter's integers overflow.
const LARGEST_FORMATTED: f64 = 1e16;

#[derive(Default)]
pub struct CellFormat {
    /// `None` for "General", and for a code that cannot be followed.
    code: Option<NumberFormat>,
    options: FormatOptions,
    /// Whether the sections for positive numbers, negative ones, zero and text are there and empty.
    blank: [bool; 4],
    is_plain_number: bool,
    /// Whether it shows a time, to the second at most.
    is_clock: bool,
    is_coloured: bool,
}

impl CellFormat {
    /// `custom` is the workbook's own code for `id`, if it has one.
    pub fn new(id: u32, custom: Option<&str>, from_1904: bool) -> Self {
        let code = match (id, custom) {
            // These follow the reader's region, so they are given in the one order that cannot be misread.
            (14, _) | (27..=31 | 34..=36 | 50..=58, None) => ISO_DATE,
            (22, _) => "yyyy-mm-dd hh:mm",
            (_, Some(code))
                if code.starts_with("[$-F800]") || code.starts_with("[$-x-sysdate]") =>
            {
                ISO_DATE
            }
            // The formatter knows no Japanese eras.
            (_, Some(code)) if code.starts_with("[$-") && code.contains("]g") => ISO_DATE,
            (_, Some(code)) => code,
            (32 | 33, None) => "h:mm:ss",
            (5 | 6 | 41 | 42, None) => "#,##0",
            (7 | 8 | 43 | 44, None) => "#,##0.00",
            (_, None) => ssfmt::format_code_from_id(id).unwrap_or("General"),
        };
        let is_general = code.is_empty() || code == "@" || code.eq_ignore_ascii_case("General");
        let date_system = if from_1904 {
            DateSystem::Date1904
        } else {
            DateSystem::Date1900
        };
        let parsed = NumberFormat::parse(code).ok().filter(|_| !is_general);
        let is_plain = |section: &Section| section.condition.is_none() && !section.has_date_parts();
        let is_blank = |index| {
            !is_general
                && code
                    .split(';')
                    .nth(index)
                    .is_some_and(|part| matches!(part.trim(), "" | "\"\""))
        };
        let is_clock = |section: &Section| {
            section.has_date_parts()
                && section.metadata.max_subsecond_precision.is_none()
                && code.contains(['h', 'H'])
        };
        Self {
            is_clock: parsed
                .as_ref()
                .and_then(|parsed| parsed.sections().first())
                .is_some_and(is_clock),
            is_coloured: parsed.as_ref().is_some_and(NumberFormat::has_color),
            is_plain_number: parsed
                .as_ref()
                .is_some_and(|parsed| parsed.sections().iter().all(is_plain)),
            code: parsed,
            options: FormatOptions {
                date_system,
                ..FormatOptions::default()
            },
            blank: [0, 1, 2, 3].map(is_blank),
        }
    }

    /// Empty where the format shows nothing for this value.
    pub fn number(&self, value: f64) -> String {
        let [positive, negative, zero, _] = self.blank;
        if (positive && value > 0.0) || (negative && value < 0.0) || (zero && value == 0.0) {
            return String::new();
        }
        match self.formatted(value) {
            // Only its colour tells a person that it is negative.
            Some(shown)
                if value < 0.0
                    && self.is_coloured
                    && self.formatted(-value).as_ref() == Some(&shown) =>
            {
                format!("-{shown}")
            }
            shown => shown.unwrap_or_else(|| general(value)),
        }
    }

    fn formatted(&self, value: f64) -> Option<String> {
        let code = self
            .code
            .as_ref()
            .filter(|_| value.abs() < LARGEST_FORMATTED)?;
        let value = match () {
            // A spreadsheet rounds a half away from zero, also where binary holds 1.005 as a shade less.
            () if self.is_plain_number && value.abs() < 1e12 => value * (1.0 + 4.0 * f64::EPSILON),
            // The formatter would round up to midnight and keep the day before.
            () if self.is_clock => (value * DAY_SECONDS).round() / DAY_SECONDS,
            () => value,
        };
        Some(
            code.try_format(value, &self.options)
                .ok()?
                .trim()
                .to_owned(),
        )
        .filter(|shown| !shown.is_empty())
    }

    pub fn hides_text(&self) -> bool {
        self.blank[3]
    }
}

/// The 15 digits that a spreadsheet keeps, without the noise of binary fractions beyond them.
pub fn general(value: f64) -> String {
    let rounded = format!("{value:.14e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-9..1e21).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:E}")
    }
}
