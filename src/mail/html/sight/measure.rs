//! The size, padding, clip and transform of one box, from its own style.

use super::{Bulk, Display, SLIVER, Sight, clip};
use crate::mail::html::css::number::{self, Basis, SCREEN_HEIGHT};
use crate::mail::html::css::token::Token;
use crate::mail::html::css::{Property, Property::*, Style, Transform as Matrix};

/// Smaller steps to the right are ordinary indentation, which never adds up to a way off the screen.
pub const INDENTATION: f32 = 200.0;
/// The most that a character takes of a line, in ems.
const CHAR_WIDTH: f32 = 0.6;

/// The size of a box where its style sets one.
pub struct Size {
    pub width: Option<f32>,
    pub height: Option<f32>,
}

impl Size {
    pub fn of(style: &Style, sight: &Sight, available: f32) -> Self {
        // Inline boxes have no size of their own, and tables grow to fit what they hold.
        if !matches!(
            sight.display,
            Display::Block | Display::InlineBlock | Display::ListItem
        ) {
            return Self {
                width: None,
                height: None,
            };
        }
        let across = |property| style.length(property, sight.basis.of(available));
        // A height in percent is of a box whose own height is rarely known, so only a zero says anything.
        let down = |property| {
            let [low, high] =
                [0.0, SCREEN_HEIGHT].map(|percent| style.length(property, sight.basis.of(percent)));
            high.filter(|_| low == high)
        };
        let is_emptied = style
            .get(Contain)
            .iter()
            .any(|kind| kind.is_any("size strict"));
        let height = down(Height).or(is_emptied.then_some(0.0));
        let least_height = style.length(MinHeight, sight.basis.of(SCREEN_HEIGHT));
        Self {
            width: constrain(across(Width), across(MaxWidth), across(MinWidth)),
            height: constrain(height, down(MaxHeight), least_height),
        }
    }

    pub fn is_collapsed(&self, style: &Style, sight: &Sight) -> bool {
        self.height
            .is_some_and(|height| height + vertical_padding(style, sight) <= SLIVER)
    }
}

/// Whether the box may have a height whatever it holds.
pub fn is_propped(style: &Style, sight: &Sight) -> bool {
    style.one(Height).or(style.one(MinHeight)).is_some() || vertical_padding(style, sight) > SLIVER
}

pub fn text_width(bulk: Bulk, sight: &Sight) -> f32 {
    bulk.chars as f32 * CHAR_WIDTH * sight.basis.font
}

fn constrain(size: Option<f32>, most: Option<f32>, least: Option<f32>) -> Option<f32> {
    size.into_iter()
        .chain(most)
        .reduce(f32::min)
        .map(|size| size.max(least.unwrap_or(0.0)).max(0.0))
}

/// Percentages are taken of a narrow box, since only a bound on the real width is known.
pub fn padding(style: &Style, side: Property, sight: &Sight) -> f32 {
    let applies = !matches!(sight.display, Display::Row | Display::RowGroup);
    style
        .length(side, sight.basis.of(INDENTATION))
        .filter(|_| applies)
        .unwrap_or(0.0)
        .max(0.0)
}

pub fn vertical_padding(style: &Style, sight: &Sight) -> f32 {
    padding(style, PaddingTop, sight) + padding(style, PaddingBottom, sight)
}

pub fn is_clipped_away(style: &Style, basis: Basis, size: &Size) -> bool {
    let clip = style
        .one(Clip)
        .filter(|_| matches!(style.keyword(Position), "absolute" | "fixed"));
    let (across, down) = (
        basis.of(size
            .width
            .map_or(basis.percent, |width| width.max(INDENTATION))),
        basis.of(SCREEN_HEIGHT),
    );
    clip.into_iter()
        .chain(style.get(ClipPath))
        .any(|shape| clip::leaves_nothing(shape, across, down))
}

pub fn transform(style: &Style, basis: Basis, height: f32) -> Matrix {
    let offset = |index: usize, basis| {
        style
            .get(Translate)
            .get(index)
            .and_then(|token| number::length(token, basis))
            .unwrap_or(0.0)
    };
    let mut matrix = Matrix::translate(offset(0, basis), offset(1, basis.of(height)));
    if let [axis @ .., angle] = style.get(Rotate) {
        let axis = match axis {
            [Token::Number(x), Token::Number(y), Token::Number(z)] => [*x, *y, *z],
            [named] => ["x", "y", "z"].map(|name| f32::from(named.is_any(name))),
            _ => [0.0, 0.0, 1.0],
        };
        matrix = matrix.after(Matrix::rotate(axis, number::radians(angle).unwrap_or(0.0)));
    }
    let mut factors = style.get(Scale).iter().filter_map(number::fraction);
    if let Some(x) = factors.next() {
        matrix = matrix.after(Matrix::scale(x, factors.next().unwrap_or(x)));
    }
    style
        .get(Transform)
        .iter()
        .filter_map(|function| Matrix::function(function, basis, height))
        .fold(matrix, Matrix::after)
}
