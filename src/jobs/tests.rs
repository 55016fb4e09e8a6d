use super::text_pages::slice;

#[test]
fn parts_fit_and_join_up() {
    let text = "Größe zählt. 日本語の文章\n\nThird paragraph, somewhat longer than the others.";
    for chars in 1..40 {
        let (mut from, mut joined) = (0, String::new());
        while from < text.len() {
            let part = slice(text, from, chars).unwrap();
            assert!((1..=chars).contains(&text[part.clone()].chars().count()));
            joined.push_str(&text[part.clone()]);
            from = part.end;
        }
        assert_eq!(joined, text);
    }
    assert!(slice(text, 3, 10).is_err());
}
