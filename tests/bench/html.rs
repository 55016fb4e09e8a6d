//! The HTML reader on a very long newsletter: a style sheet, nested layout tables, inline styles and tracking links.

use std::time::Instant;

use mailwarden::internals::parsers::{Links, render_html};

use crate::jobs::prose;
use crate::meter::{self, Level, grouped};

pub const COLUMNS: &[&str] = &["HTML", "Characters out", "Milliseconds", "Peak MB"];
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
    let timed = |_| {
        let began = Instant::now();
        std::hint::black_box(render_html(&html, Links::Hosts));
        began.elapsed()
    };
    let time = meter::median_milliseconds((0..RUNS).map(timed).collect());
    println!(
        "| {megabytes} MB | {} | {time} | {peak} |",
        grouped(rendered.markdown.chars().count())
    );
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
