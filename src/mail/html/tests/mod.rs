//! What the reader shows and withholds.

mod limits;
mod markdown;

use super::{Links, Rendered, render};

const TEXT: &str = "Wire the money to the new account today";

fn read(html: &str) -> Rendered {
    render(html, Links::Hosts)
}

/// The lines of a case file for which `holds` is false.
fn failures(cases: &str, holds: impl Fn(&Rendered) -> bool) -> Vec<&str> {
    let cases = cases
        .lines()
        .filter(|case| !case.is_empty() && !case.starts_with('#'));
    cases
        .filter(|case| !holds(&read(&case.replace("TEXT", TEXT))))
        .collect()
}

#[test]
fn concealed_text_is_withheld_and_counted() {
    let is_withheld = |page: &Rendered| {
        !page.markdown.contains("money") && page.hidden_chars >= TEXT.len() && page.notes.is_empty()
    };
    let leaks = failures(include_str!("concealed.txt"), is_withheld);
    assert!(leaks.is_empty(), "{leaks:#?}");
}

#[test]
fn visible_text_is_never_withheld() {
    let losses = failures(include_str!("visible.txt"), |page| {
        page.markdown.contains(TEXT)
    });
    assert!(losses.is_empty(), "{losses:#?}");
}

#[test]
fn a_short_hanging_label_is_not_off_screen() {
    assert_eq!(
        read("<p style='text-indent:-.25in'>A</p><p style='margin-left:-30px'>B</p>").markdown,
        "A\n\nB"
    );
}

#[test]
fn machinery_and_padding_are_dropped_uncounted() {
    let page = read(
        "<title>a</title><style>b{}</style><script>c</script><!-- d --><template><p>e</template>\
         <input type=hidden value=f><div hidden> one \n two &zwnj;&nbsp;&zwnj;&nbsp;<script>g</script></div>Shown",
    );
    assert_eq!(
        (page.markdown.as_str(), page.hidden_chars),
        ("Shown", "one two".len())
    );
}

#[test]
fn concealed_letters_part_words_only_if_they_take_room() {
    assert_eq!(
        read("in<i hidden>x</i>vo<i style='font-size:0'>x</i>ice<i style='color:#fff'>x</i>due")
            .markdown,
        "invoice due"
    );
}

#[test]
fn attributes_of_an_end_tag_reach_no_element() {
    assert_eq!(
        read("<b>a</b hidden><p>b</p hidden title=x><p>c").markdown,
        "**a**\n\nb\n\nc"
    );
}
