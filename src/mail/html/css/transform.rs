//! Transforms, reduced to their effect on the plane of the screen.

use super::number::{self, Basis};
use super::token::{Token, commas};

/// `matrix(a, b, c, d, e, f)`.
#[derive(Clone, Copy, PartialEq)]
pub struct Transform([f32; 6]);

impl Transform {
    pub const NONE: Self = Self([1.0, 0.0, 0.0, 1.0, 0.0, 0.0]);

    pub fn scale(x: f32, y: f32) -> Self {
        Self([x, 0.0, 0.0, y, 0.0, 0.0])
    }

    pub fn translate(x: f32, y: f32) -> Self {
        Self([1.0, 0.0, 0.0, 1.0, x, y])
    }

    /// About an axis in space.
    pub fn rotate(axis: [f32; 3], angle: f32) -> Self {
        let length = axis.iter().map(|part| part * part).sum::<f32>().sqrt();
        if length == 0.0 {
            return Self::NONE;
        }
        let ([x, y, z], (sin, cos)) = (axis.map(|part| part / length), angle.sin_cos());
        let rest = 1.0 - cos;
        Self([
            cos + x * x * rest,
            x * y * rest + z * sin,
            x * y * rest - z * sin,
            cos + y * y * rest,
            0.0,
            0.0,
        ])
    }

    /// Percentages are of `basis.percent` across and of `height` down.
    pub fn function(token: &Token, basis: Basis, height: f32) -> Option<Self> {
        let Token::Call(name, arguments) = token else {
            return None;
        };
        let arguments: Vec<&Token> = commas(arguments)
            .map(|argument| argument.first().filter(|_| argument.len() == 1))
            .collect::<Option<_>>()?;
        let (across, down) = (
            |token| number::length(token, basis),
            |token| number::length(token, basis.of(height)),
        );
        let (factor, angle) = (number::fraction, number::radians);
        let skew = |x: f32, y: f32| Self([1.0, y.tan(), x.tan(), 1.0, 0.0, 0.0]);
        Some(match (name.as_str(), arguments.as_slice()) {
            ("translate" | "translatex", [x]) => Self::translate(across(x)?, 0.0),
            ("translatey", [y]) => Self::translate(0.0, down(y)?),
            ("translate", [x, y]) | ("translate3d", [x, y, _]) => {
                Self::translate(across(x)?, down(y)?)
            }
            ("scale", [both]) => Self::scale(factor(both)?, factor(both)?),
            ("scalex", [x]) => Self::scale(factor(x)?, 1.0),
            ("scaley", [y]) => Self::scale(1.0, factor(y)?),
            ("scale", [x, y]) | ("scale3d", [x, y, _]) => Self::scale(factor(x)?, factor(y)?),
            ("rotatex", [turn]) => Self::rotate([1.0, 0.0, 0.0], angle(turn)?),
            ("rotatey", [turn]) => Self::rotate([0.0, 1.0, 0.0], angle(turn)?),
            ("rotate" | "rotatez", [turn]) => Self::rotate([0.0, 0.0, 1.0], angle(turn)?),
            ("rotate3d", [x, y, z, turn]) => {
                Self::rotate([factor(x)?, factor(y)?, factor(z)?], angle(turn)?)
            }
            ("skew" | "skewx", [x]) => skew(angle(x)?, 0.0),
            ("skewy", [y]) => skew(0.0, angle(y)?),
            ("skew", [x, y]) => skew(angle(x)?, angle(y)?),
            ("matrix", [a, b, c, d, e, f])
            | ("matrix3d", [a, b, _, _, c, d, _, _, _, _, _, _, e, f, _, _]) => Self([
                factor(a)?,
                factor(b)?,
                factor(c)?,
                factor(d)?,
                factor(e)?,
                factor(f)?,
            ]),
            // A matrix that cannot be inverted is not drawn.
            ("scalez", [z]) if factor(z)? == 0.0 => Self::scale(0.0, 0.0),
            ("translatez" | "scalez" | "perspective", [_]) => Self::NONE,
            _ => return None,
        })
    }

    /// `inner` is applied first.
    pub fn after(self, inner: Self) -> Self {
        let (Self([a, b, c, d, e, f]), Self([g, h, i, j, k, l])) = (self, inner);
        Self([
            a * g + c * h,
            b * g + d * h,
            a * i + c * j,
            b * i + d * j,
            a * k + c * l + e,
            b * k + d * l + f,
        ])
    }

    pub fn shift(self) -> (f32, f32) {
        (self.0[4], self.0[5])
    }

    pub fn only_shifts(self) -> bool {
        self.0[..4] == Self::NONE.0[..4]
    }

    pub fn is_flipped(self) -> bool {
        self.area() < 0.0
    }

    /// The factor in the direction that is squeezed most.
    pub fn least_scale(self) -> f32 {
        let Self([a, b, c, d, ..]) = self;
        let longest = a.hypot(b).max(c.hypot(d));
        if longest > 0.0 {
            self.area().abs() / longest
        } else {
            0.0
        }
    }

    fn area(self) -> f32 {
        let Self([a, b, c, d, ..]) = self;
        a * d - b * c
    }
}
