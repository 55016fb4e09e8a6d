//! Nothing inside a concealed element is shown, plain text is never withheld, and no picture can be fetched.
#![no_main]

mod markdown;

use mailwarden::internals::parsers::{Links, remove_invisible, render_html};

/// No descendant and no style sheet can undo these.
const CONCEALED: [&str; 2] = ["display:none!important", "opacity:0!important"];

libfuzzer_sys::fuzz_target!(|html: &str| {
    let lower = html.to_ascii_lowercase();
    let links = if html.len().is_multiple_of(3) {
        Links::Full
    } else {
        Links::Hosts
    };
    let shown = render_html(&format!("<p>Visible</p>{html}"), links).markdown;
    assert_eq!(remove_invisible(&shown), shown);
    assert!(!markdown::has_image(&shown), "{shown:?}");
    // Only a style sheet, or an attribute given to the root or the body, reaches back to an earlier paragraph.
    if !["<style", "<html", "<body"]
        .iter()
        .any(|tag| lower.contains(tag))
    {
        assert!(shown.starts_with("Visible"), "{shown:?}");
    }
    if !lower.contains("</section") {
        let style = CONCEALED[html.len() % CONCEALED.len()];
        assert_eq!(
            render_html(&format!("<section style='{style}'>{html}"), links).markdown,
            ""
        );
    }
});
