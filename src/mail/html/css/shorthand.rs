//! Turns a declaration into the single properties that it sets.

use super::property::{BOXES, Property, Property::*, is_color, is_image, is_length};
use super::token::{Token, commas};

pub type Longhands = Vec<(Property, Vec<Token>)>;

/// The properties that `name` sets. Empty when none of them matters here.
pub fn targets(name: &str) -> &'static [Property] {
    match unprefixed(name) {
        "all" => Property::ALL,
        "font" => &[FontSize, LineHeight, FontWeight, FontStyle],
        "background" => &[
            BackgroundColor,
            BackgroundImage,
            BackgroundClip,
            BackgroundSize,
        ],
        "margin" => &[MarginTop, MarginRight, MarginBottom, MarginLeft],
        "padding" => &[PaddingTop, PaddingRight, PaddingBottom, PaddingLeft],
        "inset" => &[Top, Right, Bottom, Left],
        "overflow" => &[OverflowX, OverflowY],
        "margin-inline" => &[MarginLeft, MarginRight],
        "margin-block" => &[MarginTop, MarginBottom],
        "padding-inline" => &[PaddingLeft, PaddingRight],
        "padding-block" => &[PaddingTop, PaddingBottom],
        "inset-inline" => &[Left, Right],
        "inset-block" => &[Top, Bottom],
        "text-stroke" => &[StrokeWidth, StrokeColor],
        "animation" => &[AnimationName, AnimationFill],
        "mask" => &[MaskImage],
        "list-style" => &[ListStyle],
        "text-decoration" => &[TextDecoration],
        "margin-inline-start" => &[MarginLeft],
        "margin-block-start" => &[MarginTop],
        "padding-inline-start" => &[PaddingLeft],
        "padding-block-start" => &[PaddingTop],
        "inset-inline-start" => &[Left],
        "inset-inline-end" => &[Right],
        "inset-block-start" => &[Top],
        "inset-block-end" => &[Bottom],
        "inline-size" => &[Width],
        "min-inline-size" => &[MinWidth],
        "max-inline-size" => &[MaxWidth],
        "block-size" => &[Height],
        "min-block-size" => &[MinHeight],
        "max-block-size" => &[MaxHeight],
        "overflow-inline" => &[OverflowX],
        "overflow-block" => &[OverflowY],
        single => Property::named(single).map_or(&[], |property| {
            std::slice::from_ref(&Property::ALL[property as usize])
        }),
    }
}

/// Drops `-webkit-` where browsers honour it.
fn unprefixed(name: &str) -> &str {
    let needs_prefix =
        |name: &str| name.starts_with("text-fill") || name.starts_with("text-stroke");
    match name.strip_prefix("-webkit-") {
        Some(
            rest @ ("opacity" | "transform" | "filter" | "clip-path" | "background-clip"
            | "background-size"),
        ) => rest,
        Some(rest @ ("mask" | "mask-image" | "backface-visibility")) => rest,
        Some(rest) if needs_prefix(rest) || rest.starts_with("animation") => rest,
        None if needs_prefix(name) => "",
        _ => name,
    }
}

/// Whether the value is a keyword that every property takes.
pub fn is_css_wide(value: &[Token]) -> bool {
    matches!(value, [only] if only.is_any("inherit initial unset revert revert-layer"))
}

/// `None` for a value that a browser would ignore.
pub fn expand(name: &str, value: &[Token]) -> Option<Longhands> {
    let targets = targets(name);
    let values = match (unprefixed(name), value) {
        _ if is_css_wide(value) => {
            return Some(
                targets
                    .iter()
                    .map(|&target| (target, value.to_vec()))
                    .collect(),
            );
        }
        ("all", _) | (_, []) => return None,
        ("font", _) => font(value)?,
        ("background", _) => background(value)?,
        ("mask", _) => vec![images(value)],
        ("list-style", _) => vec![word(if value.iter().any(|token| token.is_any("none")) {
            "none"
        } else {
            "disc"
        })],
        ("animation", _) => vec![value.to_vec(); 2],
        ("text-stroke", _) => {
            let (colors, widths): (Vec<Token>, Vec<Token>) =
                value.iter().cloned().partition(is_color);
            vec![
                or(widths, vec![Token::Number(0.0)]),
                or(colors, word("currentcolor")),
            ]
        }
        _ if targets.len() == 1 => vec![value.to_vec()],
        _ if value.len() > targets.len() => return None,
        // A side that is left out copies the opposite one, or else the first.
        _ => (0..targets.len())
            .map(|side| {
                value
                    .get(side)
                    .or(value.get(side % 2))
                    .or(value.first())
                    .cloned()
                    .into_iter()
                    .collect()
            })
            .collect(),
    };
    targets
        .iter()
        .zip(values)
        .map(|(&target, value)| target.accepts(&value).then_some((target, value)))
        .collect()
}

fn font(value: &[Token]) -> Option<Vec<Vec<Token>>> {
    if matches!(value, [system] if system.is_any("caption icon menu message-box small-caption status-bar"))
    {
        return Some(vec![
            word("small"),
            word("normal"),
            word("normal"),
            word("normal"),
        ]);
    }
    let (before, rest) = value.split_at(
        value
            .iter()
            .position(|token| FontSize.accepts(std::slice::from_ref(token)))?,
    );
    let (size, line, family) = match rest {
        [size, Token::Delim('/'), line, family @ ..] => (size, vec![line.clone()], family),
        [size, family @ ..] => (size, word("normal"), family),
        [] => return None,
    };
    let is_name = |name: &[Token]| {
        matches!(name, [Token::Text(_)])
            || !name.is_empty() && name.iter().all(|part| part.word().is_some())
    };
    let is_weight = |token: &Token| FontWeight.accepts(std::slice::from_ref(token));
    let is_variant = |token: &Token| {
        token.is_any("italic oblique small-caps")
            || token
                .word()
                .is_some_and(|word| word.ends_with("condensed") || word.ends_with("expanded"))
    };
    if !commas(family).all(is_name)
        || !before
            .iter()
            .all(|token| is_weight(token) || is_variant(token))
    {
        return None;
    }
    let weight = before
        .iter()
        .rfind(|token| is_weight(token) && !token.is_any("normal"))
        .cloned();
    let style = if before.iter().any(|token| token.is_any("italic oblique")) {
        "italic"
    } else {
        "normal"
    };
    Some(vec![
        vec![size.clone()],
        line,
        or(weight.into_iter().collect(), word("normal")),
        word(style),
    ])
}

fn background(value: &[Token]) -> Option<Vec<Vec<Token>>> {
    let placing = "left right top bottom center repeat repeat-x repeat-y no-repeat space round scroll fixed local cover contain auto text";
    let is_placing = |token: &Token| {
        token.is_any(placing)
            || token.is_any(BOXES)
            || is_length(token)
            || matches!(token, Token::Delim('/' | ','))
    };
    if !value
        .iter()
        .all(|token| is_placing(token) || is_color(token) || is_image(token))
    {
        return None;
    }
    let colors = value
        .iter()
        .filter(|token| is_color(token))
        .cloned()
        .collect();
    let clip = if value.iter().any(|token| token.is_any("text")) {
        "text"
    } else {
        "border-box"
    };
    let size = value
        .iter()
        .skip_while(|token| **token != Token::Delim('/'))
        .skip(1)
        .take_while(|token| is_length(token));
    Some(vec![
        or(colors, word("transparent")),
        images(value),
        word(clip),
        or(size.cloned().collect(), word("auto")),
    ])
}

fn images(value: &[Token]) -> Vec<Token> {
    let images: Vec<Vec<Token>> = value
        .iter()
        .filter(|token| is_image(token))
        .map(|image| vec![image.clone()])
        .collect();
    or(images.join(&Token::Delim(',')), word("none"))
}

fn word(word: &str) -> Vec<Token> {
    vec![Token::Word(word.into())]
}

fn or(value: Vec<Token>, fallback: Vec<Token>) -> Vec<Token> {
    if value.is_empty() { fallback } else { value }
}
