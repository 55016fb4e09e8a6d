//! Whether `clip` or `clip-path` leaves anything of a box.

use super::SLIVER;
use crate::mail::html::css::number::{self, Basis};
use crate::mail::html::css::token::{Token, commas};

/// `across.percent` is the width of the box, and `down.percent` its height.
pub fn leaves_nothing(shape: &Token, across: Basis, down: Basis) -> bool {
    let Token::Call(name, arguments) = shape else {
        return false;
    };
    let (width, height) = (across.percent, down.percent);
    let values: Vec<&Token> = arguments
        .iter()
        .take_while(|token| !token.is_any("at round"))
        .filter(|token| **token != Token::Delim(','))
        .collect();
    let x = |token: &Token, auto: f32| number::length(token, across).unwrap_or(auto);
    let y = |token: &Token, auto: f32| number::length(token, down).unwrap_or(auto);
    let (left, top, right, bottom) = match (name.as_str(), values.as_slice()) {
        ("rect", [top, right, bottom, left]) => (
            x(left, 0.0),
            y(top, 0.0),
            x(right, width),
            y(bottom, height),
        ),
        ("xywh", [left, top, wide, high]) => (
            x(left, 0.0),
            y(top, 0.0),
            x(left, 0.0) + x(wide, width),
            y(top, 0.0) + y(high, height),
        ),
        ("inset", [top, rest @ ..]) => {
            let right = rest.first().unwrap_or(top);
            let (bottom, left) = (rest.get(1).unwrap_or(top), rest.get(2).unwrap_or(right));
            (
                x(left, 0.0),
                y(top, 0.0),
                width - x(right, 0.0),
                height - y(bottom, 0.0),
            )
        }
        ("circle", [radius]) => return 2.0 * x(radius, width) <= SLIVER,
        ("ellipse", [wide, high]) => return 2.0 * x(wide, width).min(y(high, height)) <= SLIVER,
        ("polygon", _) => {
            let corner = |pair: &[Token]| {
                Some((
                    number::length(pair.first()?, across)?,
                    number::length(pair.get(1)?, down)?,
                ))
            };
            return encloses_nothing(&commas(arguments).filter_map(corner).collect::<Vec<_>>());
        }
        ("path", [.., Token::Text(path)]) => {
            let numbers = path
                .split(|c: char| !c.is_ascii_digit() && c != '.')
                .filter_map(|number| number.parse::<f32>().ok());
            return numbers.fold(0.0, f32::max) <= SLIVER;
        }
        _ => return false,
    };
    right.min(width) - left.max(0.0) <= SLIVER || bottom.min(height) - top.max(0.0) <= SLIVER
}

fn encloses_nothing(corners: &[(f32, f32)]) -> bool {
    let Some(&(x, y)) = corners.first() else {
        return false;
    };
    let triangle = |(one, other): (&(f32, f32), &(f32, f32))| {
        ((one.0 - x) * (other.1 - y) - (other.0 - x) * (one.1 - y)).abs() / 2.0
    };
    corners
        .iter()
        .zip(corners.iter().skip(1))
        .map(triangle)
        .sum::<f32>()
        <= SLIVER * SLIVER
}
