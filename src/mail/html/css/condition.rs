//! `@media` and `@supports`, answered for a desktop screen with a mouse and a light theme.

use super::number::{self, Basis, SCREEN_HEIGHT, SCREEN_WIDTH};
use super::shorthand;
use super::token::{Token, commas, keyword};

/// `None` is CSS's "unknown", which stays unknown under `not` and ends up false.
type Truth = Option<bool>;

pub fn media(queries: &[Token]) -> bool {
    queries.is_empty() || commas(queries).any(|query| media_query(query) == Some(true))
}

pub fn supports(tokens: &[Token]) -> bool {
    condition(tokens, &is_supported) == Some(true)
}

fn media_query(query: &[Token]) -> Truth {
    let (negated, typed) = match query {
        [first, rest @ ..] if first.is_any("not only") => (first.is_any("not"), rest),
        _ => (false, query),
    };
    let (medium, features) = match typed {
        [medium @ Token::Word(_)] => (medium, Some(true)),
        [medium @ Token::Word(_), and, rest @ ..] if and.is_any("and") => {
            (medium, condition(rest, &media_feature))
        }
        _ => return condition(query, &media_feature),
    };
    Some((medium.is_any("screen all") && features?) != negated)
}

fn condition(tokens: &[Token], test: &dyn Fn(&[Token]) -> Truth) -> Truth {
    let term = |token: &Token| match token {
        Token::Call(name, inner) if name.is_empty() => match inner.first() {
            Some(first)
                if first.is_any("not")
                    || matches!(first, Token::Call(name, _) if name.is_empty() || name == "selector") =>
            {
                condition(inner, test)
            }
            _ => test(inner),
        },
        Token::Call(name, _) if name == "selector" => Some(true),
        _ => None,
    };
    match tokens {
        [not, only] if not.is_any("not") => term(only).map(|truth| !truth),
        [first, rest @ ..] => rest.chunks(2).try_fold(term(first), |left, step| {
            let [joint, right] = step else { return None };
            let decisive = joint.is_any("and or").then(|| joint.is_any("or"))?;
            let right = term(right);
            Some(if left == Some(decisive) || right == Some(decisive) {
                Some(decisive)
            } else {
                left.and(right)
            })
        })?,
        [] => None,
    }
}

fn is_supported(declaration: &[Token]) -> Truth {
    let [Token::Word(name), Token::Delim(':'), value @ ..] = declaration else {
        return None;
    };
    if shorthand::targets(name).is_empty() {
        let foreign = [
            "mso-",
            "-ms-",
            "-moz-",
            "-o-",
            "-apple-",
            "-webkit-touch-callout",
            "-webkit-overflow-scrolling",
        ];
        return Some(!foreign.iter().any(|prefix| name.starts_with(prefix)));
    }
    Some(super::token::has_variable(value) || shorthand::expand(name, value).is_some())
}

fn media_feature(feature: &[Token]) -> Truth {
    match feature {
        [Token::Word(name)] => measure(name)
            .map(|value| value != 0.0)
            .or_else(|| setting(name).map(|value| !matches!(value, "none" | "no-preference"))),
        [Token::Word(name), Token::Delim(':'), value @ ..] => {
            if let Some(actual) = setting(name) {
                return Some(actual == keyword(value));
            }
            let (name, wanted) = (
                name.strip_prefix("-webkit-").unwrap_or(name),
                amount(value)?,
            );
            Some(match name.split_once('-') {
                Some(("min", name)) => measure(name)? >= wanted,
                Some(("max", name)) => measure(name)? <= wanted,
                _ => measure(name)? == wanted,
            })
        }
        _ => range(feature),
    }
}

/// `width <= 600px`, `400px < width < 700px` and the like.
fn range(feature: &[Token]) -> Truth {
    let is_sign = |token: &Token| matches!(token, Token::Delim('<' | '>' | '='));
    let runs: Vec<&[Token]> = feature
        .chunk_by(|one, other| is_sign(one) == is_sign(other))
        .collect();
    let side = |tokens: &[Token]| measure(keyword(tokens)).or_else(|| amount(tokens));
    let compare = |left: &[Token], signs: &[Token], right: &[Token]| {
        let sign = match side(left)?.partial_cmp(&side(right)?)? {
            std::cmp::Ordering::Less => '<',
            std::cmp::Ordering::Equal => '=',
            std::cmp::Ordering::Greater => '>',
        };
        Some(signs.contains(&Token::Delim(sign)))
    };
    match runs.as_slice() {
        [left, signs, right] => compare(left, signs, right),
        [left, first, middle, second, right] => {
            Some(compare(left, first, middle)? && compare(middle, second, right)?)
        }
        _ => None,
    }
}

fn amount(value: &[Token]) -> Option<f32> {
    match value {
        [
            Token::Number(above),
            Token::Delim('/'),
            Token::Number(below),
        ] => Some(above / below),
        [Token::Dimension(dots, unit)] if unit == "dpi" => Some(dots / 96.0),
        [Token::Dimension(dots, unit)] if unit == "dpcm" => Some(dots * 2.54 / 96.0),
        [Token::Dimension(dots, unit)] if unit == "dppx" || unit == "x" => Some(*dots),
        [one] => number::length(one, Basis::DEFAULT).or_else(|| number::plain(one)),
        _ => None,
    }
}

fn measure(name: &str) -> Option<f32> {
    Some(match name.strip_prefix("device-").unwrap_or(name) {
        "width" => SCREEN_WIDTH,
        "height" => SCREEN_HEIGHT,
        "aspect-ratio" => SCREEN_WIDTH / SCREEN_HEIGHT,
        "resolution" | "pixel-ratio" => 1.0,
        "color" => 8.0,
        "monochrome" | "color-index" | "grid" => 0.0,
        _ => return None,
    })
}

fn setting(name: &str) -> Option<&'static str> {
    Some(match name {
        "orientation" => "landscape",
        "hover" | "any-hover" => "hover",
        "pointer" | "any-pointer" => "fine",
        "prefers-color-scheme" => "light",
        "prefers-reduced-motion" | "prefers-contrast" | "prefers-reduced-transparency" => {
            "no-preference"
        }
        "forced-colors" | "scripting" => "none",
        "color-gamut" => "srgb",
        "dynamic-range" => "standard",
        "display-mode" => "browser",
        "update" => "fast",
        "overflow-block" | "overflow-inline" => "scroll",
        _ => return None,
    })
}
