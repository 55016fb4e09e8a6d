//! Colours in the notations of CSS and of HTML's old attributes.

use std::fmt::Write;

use cssparser::color::{parse_hash_color, parse_named_color};

use super::number;
use super::token::{Token, commas, weight};
use crate::mail::contrast;

/// Channels from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    pub rgb: [f32; 3],
    pub alpha: f32,
}

impl Color {
    pub const BLACK: Self = Self {
        rgb: [0.0; 3],
        alpha: 1.0,
    };
    pub const WHITE: Self = Self {
        rgb: [1.0; 3],
        alpha: 1.0,
    };
    pub const TRANSPARENT: Self = Self {
        rgb: [0.0; 3],
        alpha: 0.0,
    };

    fn from_bytes((red, green, blue): (u8, u8, u8), alpha: f32) -> Self {
        Self {
            rgb: [red, green, blue].map(|channel| f32::from(channel) / 255.0),
            alpha,
        }
    }

    /// Whether text in one of the two opaque colours is lost on the other.
    pub fn blends_into(self, other: Self) -> bool {
        contrast::blends(self.rgb, other.rgb)
    }
}

/// `current` stands for `currentcolor`.
pub fn parse(token: &Token, current: Color) -> Option<Color> {
    match token {
        Token::Hash(digits) => parse_hash_color(digits.as_bytes())
            .ok()
            .map(|(red, green, blue, alpha)| Color::from_bytes((red, green, blue), alpha)),
        Token::Word(word) if word == "currentcolor" => Some(current),
        Token::Word(word) => named(word),
        Token::Call(name, arguments) => match name.as_str() {
            "light-dark" => parse(arguments.first()?, current),
            "color-mix" => mix(arguments, current),
            "rgb" | "rgba" | "hsl" | "hsla" | "hwb" | "lab" | "lch" | "oklab" | "oklch"
            | "color" => function(name, arguments, current),
            _ => None,
        },
        _ => None,
    }
}

fn named(word: &str) -> Option<Color> {
    let rgb = match word {
        "transparent" => return Some(Color::TRANSPARENT),
        "canvas" | "field" | "window" | "background" | "appworkspace" | "menu" | "scrollbar"
        | "infobackground" | "activecaption" | "inactivecaption" | "highlighttext"
        | "selecteditemtext" | "accentcolortext" => (255, 255, 255),
        "buttonface" | "buttonhighlight" | "buttonshadow" | "threedface" => (239, 239, 239),
        "canvastext" | "fieldtext" | "windowtext" | "buttontext" | "captiontext" | "menutext"
        | "infotext" | "marktext" | "buttonborder" | "windowframe" => (0, 0, 0),
        "graytext" | "inactivecaptiontext" => (128, 128, 128),
        "linktext" | "visitedtext" | "activetext" | "-webkit-link" | "highlight"
        | "selecteditem" | "accentcolor" => (0, 0, 238),
        "mark" => (255, 255, 0),
        _ => parse_named_color(word).ok()?,
    };
    Some(Color::from_bytes(rgb, 1.0))
}

fn function(name: &str, arguments: &[Token], current: Color) -> Option<Color> {
    if weight(arguments) > 1000 || !is_well_separated(name, arguments) {
        return None;
    }
    let mut css = format!("{name}(");
    let mut channels = arguments;
    if let [Token::Word(from), origin, rest @ ..] = arguments
        && from == "from"
    {
        let Color {
            rgb: [red, green, blue],
            alpha,
        } = parse(origin, current)?;
        let _ = write!(
            css,
            "from {} ",
            csscolorparser::Color::new(red, green, blue, alpha).to_css_hex()
        );
        channels = rest;
    }
    serialize(channels, &mut css)?;
    let parsed = csscolorparser::parse(&format!("{})", css.trim_end())).ok()?;
    let unit = |value: f32| {
        if value.is_nan() {
            0.0
        } else {
            value.clamp(0.0, 1.0)
        }
    };
    Some(Color {
        rgb: [parsed.r, parsed.g, parsed.b].map(unit),
        alpha: unit(parsed.a),
    })
}

/// csscolorparser takes any mix of commas, spaces and slashes, where a browser drops the declaration.
fn is_well_separated(name: &str, arguments: &[Token]) -> bool {
    if !arguments.contains(&Token::Delim(',')) {
        return arguments.len() != 4 || name == "color";
    }
    let channels: Vec<&[Token]> = commas(arguments).collect();
    let percents = channels
        .iter()
        .take(3)
        .filter(|channel| matches!(channel, [Token::Percent(_)]))
        .count();
    let numbers = channels
        .iter()
        .take(3)
        .filter(|channel| matches!(channel, [Token::Number(_)]))
        .count();
    let is_alike = if name.starts_with("rgb") {
        percents == 0 || numbers == 0
    } else {
        name.starts_with("hsl") && numbers < 2
    };
    is_alike && channels.iter().all(|channel| channel.len() == 1)
}

fn serialize(tokens: &[Token], css: &mut String) -> Option<()> {
    for token in tokens {
        let written = match token {
            Token::Word(word) if word == "none" => write!(css, "0 "),
            // The wide-gamut spaces agree with sRGB on white, black and grey, and nearly so elsewhere.
            Token::Word(_) if token.is_any("display-p3 a98-rgb prophoto-rgb rec2020") => {
                write!(css, "srgb ")
            }
            Token::Word(word) => write!(css, "{word} "),
            Token::Number(value) => write!(css, "{value} "),
            Token::Percent(value) => write!(css, "{}% ", value * 100.0),
            Token::Dimension(value, unit) => write!(css, "{value}{unit} "),
            Token::Delim(delim) => write!(css, "{delim} "),
            Token::Call(name, inner) => match (
                number::plain(token),
                number::fraction(token),
                number::radians(token),
            ) {
                (Some(value), ..) => write!(css, "{value} "),
                (_, Some(value), _) => write!(css, "{}% ", value * 100.0),
                (.., Some(angle)) => write!(css, "{}deg ", angle.to_degrees()),
                _ => {
                    let mut expression = String::new();
                    serialize(inner, &mut expression)?;
                    write!(css, "{name}({}) ", expression.trim_end())
                }
            },
            _ => return None,
        };
        written.ok()?;
    }
    Some(())
}

/// Mixes in sRGB whatever space is named: near enough to tell whether two colours differ.
fn mix(arguments: &[Token], current: Color) -> Option<Color> {
    let mut parts =
        commas(arguments).filter(|part| !part.first().is_some_and(|first| first.is_any("in")));
    let mut next = || {
        let part = parts.next()?;
        Some((
            part.iter().find_map(|token| parse(token, current))?,
            part.iter().find_map(number::fraction),
        ))
    };
    let ((one, one_share), (other, other_share)) = (next()?, next()?);
    let one_share = one_share
        .or(other_share.map(|share| 1.0 - share))
        .unwrap_or(0.5)
        .clamp(0.0, 1.0);
    let other_share = other_share.unwrap_or(1.0 - one_share).clamp(0.0, 1.0);
    let (first, second) = (one.alpha * one_share, other.alpha * other_share);
    if first + second == 0.0 {
        return Some(Color::TRANSPARENT);
    }
    let rgb = std::array::from_fn(|channel| {
        (one.rgb[channel] * first + other.rgb[channel] * second) / (first + second)
    });
    Some(Color {
        rgb,
        alpha: (first + second) / (one_share + other_share).max(1.0),
    })
}

/// HTML's rules for `bgcolor` and the like, by which nearly any text is some colour. Gives it as CSS.
pub fn legacy(value: &str) -> Option<String> {
    let value = value.trim_ascii().to_ascii_lowercase();
    if value.is_empty() || value == "transparent" {
        return None;
    }
    let is_short_hex = value.len() == 4
        && value
            .strip_prefix('#')
            .is_some_and(|hex| parse_hash_color(hex.as_bytes()).is_ok());
    if is_short_hex || parse_named_color(&value).is_ok() {
        return Some(value);
    }
    let hex = value.strip_prefix('#').unwrap_or(&value);
    let mut digits: Vec<u32> = hex
        .chars()
        .take(128)
        .map(|digit| digit.to_digit(16).unwrap_or(0))
        .collect();
    digits.resize(digits.len().max(1).next_multiple_of(3), 0);
    let width = digits.len() / 3;
    let is_padding = |at: usize| {
        digits
            .chunks(width)
            .all(|channel| channel.get(at) == Some(&0))
    };
    let start = (width.saturating_sub(8)..width).find(|&at| width - at <= 2 || !is_padding(at))?;
    let channels = digits.chunks(width).map(|channel| {
        channel
            .iter()
            .skip(start)
            .take(2)
            .fold(0, |sum, digit| sum * 16 + digit)
    });
    Some(channels.fold(String::from("#"), |css, channel| {
        format!("{css}{channel:02x}")
    }))
}
