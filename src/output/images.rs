//! Defuses Markdown images: a client that draws one fetches its URL, which can carry data out.

/// Turns `![` into `!\[`, except in the two pieces of HTML that start that way, where they cannot be an image.
pub fn defuse(text: &str) -> String {
    if !text.contains("![") {
        return text.to_owned();
    }
    // `![endif]` is an image if a line such as `[endif]: url` defines it.
    let defines_endif = text.match_indices("]:").any(|(end, _)| {
        let label = text[..end]
            .trim_end_matches(|c: char| c.is_whitespace() || c == '>')
            .as_bytes();
        label
            .last_chunk::<5>()
            .is_some_and(|word| word.eq_ignore_ascii_case(b"endif"))
    });
    // `![CDATA[…]]` has brackets in it, so it is an image only with a target after it.
    let last_target = text.rfind("](").max(text.rfind("]["));
    let last_cdata_end = text.rfind("]]>");

    let mut defused = String::with_capacity(text.len());
    let mut copied_until = 0;
    for (index, _) in text.match_indices("![") {
        let before = &text[..index];
        let after = &text[index + "![".len()..];
        let is_endif =
            (after.starts_with("endif]-->") || after.starts_with("endif]>")) && !defines_endif;
        let is_cdata = after.starts_with("CDATA[")
            && last_target.is_none_or(|target| target < index)
            && last_cdata_end.is_some_and(|end| end > index);
        if !(before.ends_with('<') && (is_endif || is_cdata)) {
            defused.push_str(&text[copied_until..=index]);
            defused.push('\\');
            copied_until = index + 1;
        }
    }
    defused + &text[copied_until..]
}
