//! What a browser applies before any style sheet: its own styles, and HTML's presentational attributes.

use std::fmt::Write;

use super::color;
use crate::mail::html::tree::Element;

pub fn browser_style(element: &Element) -> &'static str {
    if element.is_svg() {
        return match element.tag() {
            "svg" | "foreignObject" | "text" => "display:block",
            "g" | "a" | "tspan" | "textPath" | "switch" => "",
            _ => "display:none",
        };
    }
    if element.has("hidden") || element.has("popover") {
        return "display:none";
    }
    match element.tag() {
        "head" | "datalist" | "noembed" | "noframes" | "rp" | "area" | "base" | "link" | "meta"
        | "param" => "display:none",
        "annotation" | "annotation-xml" | "mphantom" => "display:none",
        "dialog" if !element.has("open") => "display:none",
        "dialog" => "display:block;color:black;background-color:white",
        "html" | "body" | "div" | "article" | "aside" | "section" | "header" | "footer"
        | "main" | "nav" | "address" | "form" | "fieldset" | "legend" | "figure" | "figcaption"
        | "details" | "summary" | "hgroup" | "search" | "dt" | "dd" | "hr" | "p" | "blockquote"
        | "dl" | "option" | "optgroup" => "display:block",
        "center" => "display:block;text-align:center",
        "ul" | "ol" | "menu" | "dir" => "display:block;list-style-type:disc;padding-left:40px",
        "li" => "display:list-item",
        "pre" | "xmp" | "listing" | "plaintext" => "display:block;white-space:pre",
        "h1" => "display:block;font-size:2em",
        "h2" => "display:block;font-size:1.5em",
        "h3" => "display:block;font-size:1.17em",
        "h4" => "display:block",
        "h5" => "display:block;font-size:.83em",
        "h6" => "display:block;font-size:.67em",
        "table" => "display:table;text-indent:0",
        "caption" => "display:table-caption",
        "thead" | "tbody" | "tfoot" => "display:table-row-group",
        "tr" => "display:table-row",
        "td" | "th" => "display:table-cell",
        "col" | "colgroup" => "display:table-column",
        "b" | "strong" => "font-weight:bold",
        "i" | "em" => "font-style:italic",
        "s" | "strike" | "del" => "text-decoration:line-through",
        "small" | "sub" | "sup" => "font-size:smaller",
        "big" => "font-size:larger",
        "rt" => "font-size:50%",
        "nobr" => "white-space:nowrap",
        "mark" => "color:black;background-color:yellow",
        "a" if element.has("href") => "color:#00e",
        "button" => {
            "display:inline-block;font-size:13.3px;line-height:normal;text-indent:0;color:black;background-color:#efefef"
        }
        "input" | "select" => {
            "display:inline-block;font-size:13.3px;line-height:normal;text-indent:0;color:black;background-color:white"
        }
        "textarea" => {
            "display:inline-block;font-size:13.3px;white-space:pre-wrap;color:black;background-color:white"
        }
        "marquee" => "display:inline-block;overflow:hidden",
        _ => "",
    }
}

/// `link_color` is the `link` attribute of the body.
pub fn attribute_style(element: &Element, link_color: Option<&str>) -> String {
    let mut css = String::new();
    let tag = element.tag();
    let has_background = matches!(
        tag,
        "body" | "table" | "thead" | "tbody" | "tfoot" | "tr" | "td" | "th" | "marquee"
    );
    for attribute in &element.attributes {
        let value = &*attribute.value;
        let (property, value) = match (&*attribute.name.local, tag) {
            (name, _) if element.is_svg() => match name {
                _ if value.contains([';', '!', '{', '(']) && name != "fill" => continue,
                "fill" => ("-webkit-text-fill-color", svg_fill(value)),
                "fill-opacity" | "opacity" => ("opacity", Some(value.to_owned())),
                "display" | "visibility" | "color" => (name, Some(value.to_owned())),
                "font-size" | "width" | "height" => (
                    name,
                    Some(
                        value
                            .parse::<f32>()
                            .map_or(value.into(), |size| format!("{size}px")),
                    ),
                ),
                "x" => (
                    "margin-left",
                    value
                        .parse::<f32>()
                        .ok()
                        .filter(|x| *x < 0.0)
                        .map(|x| format!("{x}px")),
                ),
                _ => continue,
            },
            ("bgcolor", _) if has_background => ("background-color", color::legacy(value)),
            ("background", _) if has_background && !value.trim().is_empty() => {
                ("background-image", Some("url(picture)".into()))
            }
            ("color", "font") | ("text", "body") => ("color", color::legacy(value)),
            ("href", "a") => ("color", link_color.map(str::to_owned)),
            ("size", "font") => ("font-size", font_size(value).map(str::to_owned)),
            (name @ ("width" | "height"), "img" | "marquee" | "object") => (name, dimension(value)),
            ("align", _) if !value.eq_ignore_ascii_case("left") => {
                ("text-align", Some("center".into()))
            }
            ("dir", _) if value.eq_ignore_ascii_case("rtl") => ("text-align", Some("right".into())),
            _ => continue,
        };
        if let Some(value) = value {
            let _ = write!(css, "{property}:{value};");
        }
    }
    if element.is_svg() && tag == "svg" {
        css.push_str("overflow:hidden");
    }
    css
}

fn svg_fill(value: &str) -> Option<String> {
    let value = if value.trim() == "none" {
        "transparent"
    } else {
        value
    };
    (!value.contains([';', '!'])).then(|| value.to_owned())
}

fn leading_number(value: &str) -> Option<(u32, &str)> {
    let (digits, rest) = value.split_at(
        value
            .find(|c: char| !c.is_ascii_digit())
            .unwrap_or(value.len()),
    );
    Some((digits.parse().ok()?, rest))
}

fn dimension(value: &str) -> Option<String> {
    let (number, rest) = leading_number(value.trim())?;
    Some(format!(
        "{number}{}",
        if rest.ends_with('%') { "%" } else { "px" }
    ))
}

fn font_size(value: &str) -> Option<&'static str> {
    let value = value.trim();
    let (number, _) = leading_number(value.strip_prefix(['+', '-']).unwrap_or(value))?;
    let size = match value.chars().next()? {
        '+' => number.saturating_add(3),
        '-' => 3u32.saturating_sub(number),
        _ => number,
    };
    let names = [
        "x-small",
        "small",
        "medium",
        "large",
        "x-large",
        "xx-large",
        "xxx-large",
    ];
    names.get(size.clamp(1, 7) as usize - 1).copied()
}
