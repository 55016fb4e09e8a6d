//! The HTML reader on a very long newsletter: a style sheet, nested layout tables, inline styles and tracking links.

use std::hint::black_box;
use std::time::{Duration, Instant};

use mailwarden::internals::parsers::{Links, Mask, Masker, render_html};

use crate::jobs::prose;
use crate::meter::{self, Level, grouped};

pub const COLUMNS: &[&str] = &[
    "HTML",
    "Characters out",
    "Milliseconds",
    "Peak MB",
    "Masking adds",
    "With full links",
];
const RUNS: usize = 5;

const HEAD: &str = "<!doctype html><style>body{margin:0;background:#f4f4f4} .card td{font-family:Arial,sans-serif} \
    .card h2{color:#123} a.more{color:#06c} .phone{display:none} \
    @media (max-width:600px){.phone{display:block} .card{width:100%!important}}</style>";

pub fn measure(megabytes: usize) {
    let html = newsletter(megabytes * 1_000_000);
    let level = Level::now();
    let rendered = render_html(&html, Links::Hosts);
    let peak = level.peak_above();
    assert!(
        rendered.notes.is_empty(),
        "a limit was reached: {:?}",
        rendered.notes
    );
    let time = meter::median_milliseconds(timed(|| render_html(&html, Links::Hosts)));
    println!(
        "| {megabytes} MB | {} | {time} | {peak} | {:.0}% | {:.0}% |",
        grouped(rendered.markdown.chars().count()),
        masking_percent(&html, Links::Hosts),
        masking_percent(&html, Links::Full)
    );
}

/// The time that masking every kind takes, as a share of the time to read the HTML.
fn masking_percent(html: &str, links: Links) -> f64 {
    let mask = Mask {
        codes: true,
        links: true,
        numbers: true,
    };
    let markdown = render_html(html, links).markdown;
    let reading = timed(|| render_html(html, links));
    let masking = timed(|| Masker::new(mask, "This week").mask_text(markdown.clone()));
    100.0 * masking[RUNS / 2].div_duration_f64(reading[RUNS / 2])
}

/// The shortest first.
fn timed<T>(work: impl Fn() -> T) -> Vec<Duration> {
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let began = Instant::now();
        black_box(work());
        times.push(began.elapsed());
    }
    times.sort();
    times
}

fn newsletter(bytes: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut html = HEAD.to_owned();
    while html.len() < bytes {
        let (title, text, link) = (prose(&mut rng, 5), prose(&mut rng, 40), rng.u128(..));
        html += &format!(
            "<table class=card width=600 cellpadding=0 cellspacing=0 style='background-color:#ffffff;border:0'><tr>\
             <td style='padding:24px 32px;font-size:0'><table width=100%><tr><td style='font-size:16px;color:#333333'>\
             <img src='https://img.daily.example/{link:x}.png' width=536 alt='' style='display:block'>\
             <h2 style='margin:0 0 12px;font-size:22px;line-height:28px'>{title}</h2>\
             <p style='margin:0;line-height:24px'>{text}</p><div class=phone>{title}</div>\
             <a class=more href='https://click.daily.example/{link:x}?utm_source=mail'>Read on</a>\
             </td></tr></table></td></tr></table>\n"
        );
    }
    html
}
