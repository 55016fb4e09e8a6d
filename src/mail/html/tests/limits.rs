//! Markup that is built to exhaust the reader.

use super::read;

/// Reads `html` on a 2 MB stack, and checks that "Shown" is there, "Secret" is not, and a note has `noted`.
#[track_caller]
fn survives(html: String, noted: &str) -> String {
    let page = std::thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(move || read(&html))
        .unwrap()
        .join()
        .unwrap();
    assert!(page.markdown.contains("Shown") && !page.markdown.contains("Secret"));
    assert!(
        page.notes.concat().contains(noted) && page.notes.is_empty() == noted.is_empty(),
        "{:?}",
        page.notes
    );
    page.markdown
}

#[test]
fn depth_within_the_limit_is_not_remarked_on() {
    survives("<div>".repeat(390) + "Shown", "");
}

#[test]
fn deep_markup_is_flattened_and_still_conceals() {
    let (open, close) = ("<div>".repeat(5000), "</div>".repeat(5000));
    survives(format!("{open}<p hidden>Secret</p>Shown"), "flattened");
    survives(
        format!("<div hidden>{open}Secret{close}Secret</div>Shown"),
        "flattened",
    );
    survives(
        format!("{open}<p class=x>Secret</p>Shown<style>.x{{color:#fff}}</style>"),
        "flattened",
    );
    survives(
        format!("Shown{open}<div hidden><table><td></div>Secret"),
        "flattened",
    );
    survives(format!("Shown<p><b hidden></p>{open}Secret"), "flattened");
    survives(
        format!("{open}<script>Secret</script><p hidden>Secret<div>Shown"),
        "flattened",
    );
}

#[test]
fn nesting_does_not_multiply_the_text() {
    let markdown = survives(
        "<blockquote><ul><li>".repeat(2000) + &"Shown<br>".repeat(100),
        "flattened",
    );
    assert!(markdown.len() < 4000);
}

#[test]
fn markup_past_ten_megabytes_is_flattened_and_its_styles_still_apply() {
    let filler = "x".repeat(11 << 20);
    survives(
        format!(
            "<p class=x>Secret</p><!--{filler}--><p>Shown</p><style>.x{{display:none}}</style>"
        ),
        "10 MB",
    );
}

#[test]
fn reopened_formatting_is_bounded() {
    let unclosed: String = (0..150).map(|id| format!("<b id={id}>")).collect();
    survives(
        format!(
            "<p>{unclosed}{}<p>Shown<i hidden>Secret",
            "<p>x".repeat(3000)
        ),
        "flattened",
    );
}

#[test]
fn a_flood_of_attributes_hides_none_of_them() {
    let flood: String = (0..15_000)
        .map(|number| format!(" attribute{number}=1"))
        .collect();
    survives(
        format!("<p {flood} style=display:none>Secret</p><p {flood}>Shown"),
        "",
    );
}

#[test]
fn spans_do_not_blow_up_a_table() {
    let markdown = survives(
        format!(
            "<table>{}",
            "<tr><td colspan=999999 rowspan=65534>Shown<td>b".repeat(300)
        ),
        "",
    );
    assert!(markdown.len() < 3000);
}

#[test]
fn styles_that_are_too_much_work_withhold_only_what_they_might_conceal() {
    let rules: String = (0..3000)
        .map(|number| format!(".a{number} i{{color:red}}"))
        .collect();
    let body = "<i>Shown</i>".repeat(3000) + "<i>Last</i><p class=x>Secret</p><p hidden>Secret</p>";
    assert!(
        survives(
            format!("<style>{rules}.x{{opacity:0}}</style>{body}"),
            "too complex"
        )
        .contains("Last")
    );
}

#[test]
fn a_flood_of_rules_is_not_kept() {
    let (rules, room) = ("a{color:red}".repeat(50_001), " ".repeat(1 << 20));
    survives(
        format!("<style>{rules}.x{{opacity:0}}</style><!--{room}-->Shown<p class=x>Secret"),
        "too complex",
    );
}

#[test]
fn a_flood_of_lines_loses_none() {
    let text = "x\n".repeat(500_005) + "\nShown";
    assert!(survives(format!("<pre>{text}"), "") == text);
}

#[test]
fn runaway_selectors_and_variables_are_cut_short() {
    let chain = "i+".repeat(5000);
    survives(
        format!(
            "<style>{chain}b{{display:none}}</style>Shown{}<b>Secret",
            "<i></i>".repeat(5000)
        ),
        "too complex",
    );
    survives(
        format!(
            "<style>p:has(b){{display:none}}</style>Shown<p>{}<b>Secret",
            "<span>".repeat(5000)
        ),
        "too complex",
    );
    let doubling: String = (1..40)
        .map(|n| format!("--v{n}:var(--v{0}) var(--v{0});", n - 1))
        .collect();
    survives(
        format!("Shown<p style='--v0:a;{doubling}display:var(--v39,none)'>Secret"),
        "too complex",
    );
    survives(
        format!(
            "<style>a,b{{{}color:red</style>Shown",
            "& &,& &{".repeat(70)
        ),
        "",
    );
}

#[test]
fn deep_brackets_do_not_overflow_the_stack() {
    for opening in [
        "@media all{",
        "p{",
        ":not(",
        "p{width:calc(",
        "@supports (",
        "p{color:color-mix(",
    ] {
        let (first, rest) = (
            opening,
            opening
                .rsplit(['{'])
                .find(|part| !part.is_empty())
                .filter(|_| opening.ends_with('('))
                .unwrap_or(opening),
        );
        survives(
            format!("<style>{first}{}</style>Shown", rest.repeat(5000)),
            "",
        );
    }
}
