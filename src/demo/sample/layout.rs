//! Dresses text in the nested tables of commercial mail.

use html_escape::encode_text;

const STYLE: &str = "body{margin:0;padding:0}table{border-collapse:collapse}.narrow{display:none}\
    @media only screen and (max-width:620px){.card{width:100%!important}.narrow{display:block!important}}";
const FONT: &str = "font-family:Helvetica,Arial,sans-serif;mso-line-height-rule:exactly";
const TABLE: &str = r#"table role="presentation" cellpadding="0" cellspacing="0" border="0""#;

/// The paragraphs of `text` are the sender's name, a headline, the story, `label: URL` for the button, and a footer.
pub fn newsletter(text: &str) -> String {
    let escaped = encode_text(text);
    let paragraphs: Vec<&str> = escaped.split("\n\n").collect();
    let [name, headline, story @ .., button, footer] = paragraphs.as_slice() else {
        return escaped.into_owned();
    };
    let (label, url) = button.split_once(": ").unwrap_or_default();
    let mut rows = row(
        "background-color:#16324f;color:#ffffff;font-size:20px;font-weight:bold",
        name,
    );
    rows += &row(
        "font-size:0",
        &format!(r#"<img src="{url}/banner.png" width="536" alt="" style="border:0">"#),
    );
    rows += &row(
        "color:#16324f",
        &format!(r#"<h1 style="margin:0;font-size:26px">{headline}</h1>"#),
    );
    rows.extend(
        story
            .iter()
            .map(|paragraph| row("color:#333333;font-size:16px;line-height:24px", paragraph)),
    );
    let link = "background-color:#c8402b;color:#ffffff;padding:12px 28px;border-radius:4px;text-decoration:none";
    rows += &row(
        "font-size:16px",
        &format!(r#"<a href="{url}?utm_medium=email" style="{link}">{label}</a>"#),
    );
    rows += &row(
        "background-color:#f4f4f4;color:#666666;font-size:12px",
        footer,
    );
    format!(
        r##"<!DOCTYPE html><html><head><meta name="viewport" content="width=device-width"><style>{STYLE}</style></head>
<body bgcolor="#eceff1"><div style="display:none;max-height:0;overflow:hidden">{headline}</div>
<{TABLE} width="100%"><tr><td align="center"><!--[if mso]><table width="600"><tr><td><![endif]-->
<{TABLE} class="card" width="600" bgcolor="#ffffff">{rows}</table>
<!--[if mso]></td></tr></table><![endif]--></td></tr></table>
<img src="{url}/open.gif" width="1" height="1" alt=""></body></html>"##
    )
}

fn row(style: &str, content: &str) -> String {
    format!(
        r#"<tr><td><{TABLE} width="100%"><tr>
<td align="left" valign="top" style="padding:16px 32px;{FONT};{style}">{content}</td></tr></table></td></tr>"#
    )
}
