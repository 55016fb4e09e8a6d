//! Lengths, numbers and angles in all their units, with `calc()` and its relatives.

use super::token::{Token, commas};

pub const SCREEN_WIDTH: f32 = 1280.0;
pub const SCREEN_HEIGHT: f32 = 800.0;
pub const DEFAULT_FONT: f32 = 16.0;
/// Browsers clamp lengths near here, which keeps infinities out of the arithmetic.
const LARGEST: f32 = 3.0e7;

/// What relative lengths are relative to, in pixels.
#[derive(Clone, Copy)]
pub struct Basis {
    pub font: f32,
    pub root_font: f32,
    pub percent: f32,
}

impl Basis {
    pub const DEFAULT: Self = Self {
        font: DEFAULT_FONT,
        root_font: DEFAULT_FONT,
        percent: DEFAULT_FONT,
    };

    pub fn of(self, percent: f32) -> Self {
        Self { percent, ..self }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number,
    Length,
    Angle,
}

type Quantity = (f32, Kind);

pub fn length(token: &Token, basis: Basis) -> Option<f32> {
    match token {
        Token::Number(zero) if *zero == 0.0 => Some(0.0),
        _ => of_kind(evaluate(token, Some(basis))?, Kind::Length),
    }
}

/// A number or a percentage, where 100% is 1.
pub fn fraction(token: &Token) -> Option<f32> {
    of_kind(evaluate(token, None)?, Kind::Number)
}

/// A number that is not a percentage.
pub fn plain(token: &Token) -> Option<f32> {
    of_kind(evaluate(token, Some(Basis::DEFAULT))?, Kind::Number)
}

pub fn radians(token: &Token) -> Option<f32> {
    match token {
        Token::Number(zero) if *zero == 0.0 => Some(0.0),
        _ => of_kind(evaluate(token, None)?, Kind::Angle),
    }
}

/// The size that a `font-size` value gives, where `basis.font` is the parent's.
pub fn font_size(token: &Token, basis: Basis) -> Option<f32> {
    let Some(word) = token.word() else {
        return length(token, basis.of(basis.font)).map(|size| size.max(0.0));
    };
    Some(match word {
        "xx-small" => 9.0,
        "x-small" => 10.0,
        "small" => 13.0,
        "medium" => DEFAULT_FONT,
        "large" => 18.0,
        "x-large" => 24.0,
        "xx-large" => 32.0,
        "xxx-large" | "-webkit-xxx-large" => 48.0,
        "smaller" => basis.font / 1.2,
        "larger" => basis.font * 1.2,
        _ => return None,
    })
}

fn of_kind((value, kind): Quantity, wanted: Kind) -> Option<f32> {
    (kind == wanted).then_some(if value.is_nan() {
        0.0
    } else {
        value.clamp(-LARGEST, LARGEST)
    })
}

/// Without a basis, a percentage is a plain number.
fn evaluate(token: &Token, basis: Option<Basis>) -> Option<Quantity> {
    match token {
        Token::Number(value) => Some((*value, Kind::Number)),
        Token::Percent(value) => Some(basis.map_or((*value, Kind::Number), |basis| {
            (value * basis.percent, Kind::Length)
        })),
        Token::Dimension(value, unit) => unit_size(unit, basis.unwrap_or(Basis::DEFAULT))
            .map(|(size, kind)| (value * size, kind)),
        Token::Call(name, arguments) if !name.is_empty() => function(name, arguments, basis),
        _ => None,
    }
}

fn unit_size(unit: &str, basis: Basis) -> Option<Quantity> {
    let turn = std::f32::consts::TAU;
    let viewport = unit
        .strip_prefix(['s', 'l', 'd'])
        .unwrap_or(unit)
        .strip_prefix('v')
        .or(unit.strip_prefix("cq"));
    let pixels = match (unit, viewport) {
        ("deg", _) => return Some((turn / 360.0, Kind::Angle)),
        ("grad", _) => return Some((turn / 400.0, Kind::Angle)),
        ("rad", _) => return Some((1.0, Kind::Angle)),
        ("turn", _) => return Some((turn, Kind::Angle)),
        ("px", _) => 1.0,
        ("pt", _) => 96.0 / 72.0,
        ("pc", _) => 16.0,
        ("in", _) => 96.0,
        ("cm", _) => 96.0 / 2.54,
        ("mm", _) => 96.0 / 25.4,
        ("q", _) => 96.0 / 101.6,
        (_, Some("w" | "i" | "max")) => SCREEN_WIDTH / 100.0,
        (_, Some("h" | "b" | "min")) => SCREEN_HEIGHT / 100.0,
        _ => match unit
            .strip_prefix('r')
            .map_or((unit, basis.font), |unit| (unit, basis.root_font))
        {
            ("em" | "ic", font) => font,
            ("ex" | "ch", font) => font * 0.5,
            ("cap", font) => font * 0.7,
            ("lh", font) => font * 1.15,
            _ => return None,
        },
    };
    Some((pixels, Kind::Length))
}

fn function(name: &str, arguments: &[Token], basis: Option<Basis>) -> Option<Quantity> {
    let quantities: Vec<Quantity> = commas(arguments)
        .map(|argument| sum(argument, basis))
        .collect::<Option<_>>()?;
    let kind = quantities.first()?.1;
    let values: Vec<f32> = quantities
        .iter()
        .map(|&(value, found)| (found == kind).then_some(value))
        .collect::<Option<_>>()?;
    let value = match (name, values.as_slice()) {
        ("" | "calc" | "-webkit-calc", [value]) => *value,
        ("min", _) => values.iter().copied().reduce(f32::min)?,
        ("max", _) => values.iter().copied().reduce(f32::max)?,
        ("hypot", _) => values.iter().copied().reduce(f32::hypot)?,
        ("clamp", [low, value, high]) => value.min(*high).max(*low),
        ("abs", [value]) => value.abs(),
        ("round", [value]) => value.round(),
        ("round", [value, step]) => (value / step).round() * step,
        ("mod", [value, step]) => value - step * (value / step).floor(),
        ("rem", [value, step]) => value % step,
        ("pow", [base, exponent]) => base.powf(*exponent),
        ("sqrt", [value]) => value.sqrt(),
        ("exp", [value]) => value.exp(),
        ("log", [value]) => value.ln(),
        ("sign", [value]) => {
            return Some((
                if *value == 0.0 { 0.0 } else { value.signum() },
                Kind::Number,
            ));
        }
        ("sin", [angle]) => return Some((angle.sin(), Kind::Number)),
        ("cos", [angle]) => return Some((angle.cos(), Kind::Number)),
        ("tan", [angle]) => return Some((angle.tan(), Kind::Number)),
        _ => return None,
    };
    Some((value, kind))
}

fn sum(tokens: &[Token], basis: Option<Basis>) -> Option<Quantity> {
    let mut signs = tokens
        .iter()
        .filter(|token| matches!(token, Token::Delim('+' | '-')));
    let mut terms = tokens
        .split(|token| matches!(token, Token::Delim('+' | '-')))
        .map(|term| product(term, basis));
    let (mut total, kind) = terms.next()??;
    for term in terms {
        let (value, _) = term.filter(|(_, found)| *found == kind)?;
        total += if signs.next() == Some(&Token::Delim('-')) {
            -value
        } else {
            value
        };
    }
    Some((total, kind))
}

fn product(tokens: &[Token], basis: Option<Basis>) -> Option<Quantity> {
    let (first, rest) = tokens.split_first()?;
    rest.chunks(2)
        .try_fold(operand(first, basis)?, |(left, left_kind), step| {
            let [Token::Delim(operator), right] = step else {
                return None;
            };
            match (operator, left_kind, operand(right, basis)?) {
                ('*', kind, (right, Kind::Number)) | ('*', Kind::Number, (right, kind)) => {
                    Some((left * right, kind))
                }
                ('/', kind, (right, Kind::Number)) => Some((left / right, kind)),
                ('/', kind, (right, right_kind)) if kind == right_kind => {
                    Some((left / right, Kind::Number))
                }
                _ => None,
            }
        })
}

fn operand(token: &Token, basis: Option<Basis>) -> Option<Quantity> {
    let constant = match token {
        Token::Call(name, arguments) => return function(name, arguments, basis),
        Token::Word(word) => match word.as_str() {
            "pi" => std::f32::consts::PI,
            "e" => std::f32::consts::E,
            "infinity" => f32::INFINITY,
            "-infinity" => f32::NEG_INFINITY,
            "nan" => f32::NAN,
            _ => return None,
        },
        _ => return evaluate(token, basis),
    };
    Some((constant, Kind::Number))
}
