//! The form of what is shown.

use proptest::prelude::*;

use super::read;
use crate::mail::html::{Links, render, shorten_urls};
use crate::mail::invisible::clean;
use crate::mail::testing::{seeded, text_from};

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let found: Vec<_> = cases.iter().map(|(html, _)| read(html).markdown).collect();
    assert_eq!(
        found,
        cases
            .iter()
            .map(|(_, markdown)| *markdown)
            .collect::<Vec<_>>()
    );
}

#[test]
fn blocks_keep_their_shape() {
    check(&[
        (
            "<h2><b>News</b></h2><p>One\n two<br>three<p>Four<hr>Five",
            "## News\n\nOne two\nthree\n\nFour\n\n---\nFive",
        ),
        (
            "<div>a</div><div><br></div><div><br></div><div>b</div><div>c</div>",
            "a\n\nb\nc",
        ),
        (
            "<style>p{margin:0}</style><p>a<p>b<p>&nbsp;<p>c",
            "a\nb\n\nc",
        ),
        (
            "<ol start=9><li>a<ul><li>b<br>c</ul><li>d</ol>e",
            "9. a\n   - b\n     c\n10. d\n\ne",
        ),
        (
            "a<blockquote><p>b<blockquote>c</blockquote>d</blockquote>e",
            "a\n\n> b\n>\n> > c\n>\n> d\n\ne",
        ),
        ("<pre>if a:\n    b\n\nc</pre>", "if a:\n    b\n\nc"),
        (
            "<b>Total: </b>5 <i>now</i>, <s>9</s> in<b>voi</b>ce 10<sup>3</sup>",
            "**Total:** 5 *now*, ~~9~~ invoice 10^3",
        ),
        (
            "<span style=display:block>a</span><div style=display:inline>b</div>c",
            "a\nbc",
        ),
    ]);
}

#[test]
fn data_tables_stay_tables_and_layout_becomes_text() {
    check(&[
        (
            "<table><caption>Bill</caption><tr><th>Item<th>Qty<th><th>Sum<tr><td rowspan=2>a|b<td>1<td><td>2<tr><td>3<td><td>4\
             <tr><td colspan=3>Total<td>6</table>End",
            "Bill\n\n| Item | Qty | Sum |\n|---|---|---|\n| a\\|b | 1 | 2 |\n|  | 3 | 4 |\n| Total |  | 6 |\n\nEnd",
        ),
        (
            "<table role=presentation><tr><td>Tea<td>3.00<tr><td>Jam<td>4.00</table>",
            "Tea 3.00\nJam 4.00",
        ),
        (
            "<table><tr><td>Top<tr><td><table><tr><td>a<td>b<tr><td>c<td>d</table></table>",
            "Top\n\n| a | b |\n|---|---|\n| c | d |",
        ),
        (
            "<table><tr><td><h1>A</h1>b<td><p>c<p>d<tr><td>e<td>f</table>",
            "# A\n\nb\n\nc\n\nd\n\ne f",
        ),
    ]);
}

#[test]
fn punctuation_is_escaped_only_where_it_would_be_markup() {
    let plain = "2 * 3, snake_case_name, **** 1234, #1 [sic] (C:\\dir) 1. a < b > c ~5 ~6 <ada@a.example> a|b!";
    assert_eq!(read(&plain.replace('<', "&lt;")).markdown, plain);
    check(&[
        ("# a", "\\# a"),
        ("*a* _b_ `c` ~~d~~", "\\*a* \\_b_ \\`c` \\~\\~d~~"),
        ("[a](b) &lt;b&gt;", "[a]\\(b) \\<b>"),
        ("![a][b] !<i></i>&#x200b;[c]", "!\\[a][b] !\\[c]"),
    ]);
}

#[test]
fn a_link_is_its_text_and_its_host() {
    check(&[
        (
            "Now!<a href='https://u:p@A.example/x?y'> Pay [it] </a>soon",
            "Now! [Pay \\[it\\]](a.example) soon",
        ),
        (
            "<a href='https://a.example/x'>https://a.example/x</a>",
            "https://a.example/x",
        ),
        (
            "<a href='mailto:a@a.example'>a@a.example</a> <a href='mailto:a@a.example?body=b'>Ada</a>",
            "a@a.example [Ada](mailto:a@a.example)",
        ),
        (
            "<a href='#top'>Up</a> <a href='javascript:go()'>Go</a>",
            "Up [Go](javascript:)",
        ),
        (
            "<base href='https://b.example'><a href='x'>X</a> <a href='//аpple.example'>Y</a>",
            "[X](b.example) [Y](xn--pple-43d.example)",
        ),
        (
            "<a href='https://a.example'><p>One</p><p>Two</p></a>",
            "[One](a.example)\n\nTwo",
        ),
    ]);
    assert_eq!(
        render("<a href='https://a.example/x(1)'>X</a>", Links::Full).markdown,
        "[X](https://a.example/x%281%29)"
    );
}

#[test]
fn a_picture_is_its_short_description_and_never_its_url() {
    let linked = "<a href='https://a.example'><img src='https://i.example/p.png'></a>";
    check(&[
        (
            "Hi!<img src='https://i.example' alt='A [cat] https://i.example'><img src=x>",
            "Hi! [image: A cat]",
        ),
        (
            &format!("<img alt='{}'>", "x".repeat(99)),
            &format!("[image: {}…]", "x".repeat(60)),
        ),
        (&format!("{linked}<br>{linked}"), "[image](a.example)"),
    ]);
}

#[test]
fn only_long_bare_urls_shrink() {
    let text = format!(
        "See <https://a.example/{0}>, (https://b.example/?{0}). https://c.example/short",
        "x".repeat(80)
    );
    assert_eq!(
        shorten_urls(&text, Links::Hosts),
        "See <https://a.example/…>, (https://b.example/…). https://c.example/short"
    );
    assert_eq!(shorten_urls(&text, Links::Full), text);
}

#[test]
fn a_link_is_deceptive_when_its_text_names_another_site() {
    let is_deceptive = |text: &str| {
        read(&format!(
            "<a href='https://click.shop.example/x'>{text}</a>"
        ))
        .deceptive_link
    };
    for text in [
        "https://bank.example/a",
        "www.bank.example",
        "Log in at PayPal.com",
        "bank.<b>com</b>",
        "https://bank.com@shop.example",
        "bank.com/shop.example",
    ] {
        assert!(is_deceptive(text), "{text}");
    }
    for text in [
        "Read more",
        "www.Shop.example/sale",
        "report.pdf",
        "Node.js",
        "README.md",
        "v1.2",
        "Done.Now go",
        "Why we all left booking.com this year",
    ] {
        assert!(!is_deceptive(text), "{text}");
    }
}

#[rustfmt::skip]
const MARKUP: &[&str] = &[
    "<p>", "</p>", "<div ", "<b>", "</b>", "<a href=//a.example>", "</a>", "<img alt=", "<table>", "<tr>", "<td ", "<th>", "</table>",
    "colspan=9", "rowspan=0", "<ol>", "<li>", "<blockquote>", "<pre>", "<svg>", "<math>", "<template>", "<select>", "<frameset>",
    "<style>", "</style>", "<textarea>", "<h1>", "<br>", "<!--", ">", ">", " ", "\n", "\0", "!", "!", "[", "[", "](", ")", "\\", "*",
    "&lt;", "img ", "word", "é", "&#x200b;", "\u{200d}", "\u{fe0f}", "&#x202e;", "&#xe0041;", "❤", "https://",
];
#[rustfmt::skip]
const CSS: &[&str] = &[
    "p{", "}", ";", ";", "@media ", "@layer ", "@supports ", "(", ")", ")", ",", " ", "/", "&", ":has(", ":nth-child(", "--a:", "var(--a",
    "color:", "font:", "background:", "transform:", "clip-path:", "margin:", "filter:", "height:", "rotate:", "calc(", "rgb(", "from ",
    "color-mix(", "linear-gradient(", "polygon(", "scale(", "red ", "0 ", "1e39px ", "-5% ", "nan", "#é", "\\", "!important",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_markup_lets_an_invisible_character_or_an_image_through(html in text_from(MARKUP)) {
        let markdown = read(&html).markdown;
        prop_assert_eq!(clean(&markdown), markdown.as_str());
        prop_assert!(!markdown.contains("![") && !markdown.replace("\\\\", "").replace("\\<", "").contains("<img "), "{}", markdown);
    }

    #[test]
    fn under_any_styles_text_is_either_shown_or_counted(css in text_from(CSS)) {
        let page = read(&format!("<style>{css}</style><p style=\"{}\">word</p>", css.replace('"', "")));
        prop_assert_eq!(page.markdown.contains("word"), page.hidden_chars == 0);
    }
}
