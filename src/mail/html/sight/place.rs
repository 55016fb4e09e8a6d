//! Where text ends up, as far as that can be told without laying the page out.
//!
//! Positions are lower bounds and sizes upper bounds, so that text is out of view only when it surely is.

use super::hug::{Hug, is_plain_block};
use super::measure::{
    INDENTATION, Size, is_clipped_away, is_propped, padding, text_width, transform,
    vertical_padding,
};
use super::{Bulk, Display, Flow, SLIVER, Sight};
use crate::mail::html::css::number::{self, SCREEN_HEIGHT, SCREEN_WIDTH};
use crate::mail::html::css::{Property::*, Style, Transform as Matrix};
use crate::mail::html::tree::Element;

/// Moved this far up or left, text is out of view wherever the layout had put it.
const FAR: f32 = 1000.0;
/// The room that a mail client leaves to the left of a message, where a hanging indent still shows.
const GUTTER: f32 = 48.0;
/// Nobody scrolls through this much blank page.
const ABYSS: f32 = 3000.0;
/// A taller box is taken for the frame of the whole message, which a mail client grows to fit.
const TALLEST_CLIP: f32 = 600.0;
/// The part of a letter that has to show for it to be read, in ems.
const LEAST_SHOWN: f32 = 0.4;

/// The part of the page that shows through the boxes that clip.
#[derive(Clone, Copy)]
struct Window {
    left: f32,
    top: f32,
    right: f32,
    bottom: f32,
}

/// A box that absolutely positioned elements are placed in.
#[derive(Clone, Copy)]
struct Frame {
    left: f32,
    top: f32,
    width: f32,
    window: Window,
    /// Whether its place in the window is known exactly.
    is_exact: bool,
}

#[derive(Clone, Copy)]
pub struct Place {
    /// By how much transforms and zoom shrink the text.
    pub scale: f32,
    left: f32,
    /// From where the flow would put a line.
    down: f32,
    /// The part of `down` that is not ordinary spacing.
    thrown: f32,
    width: f32,
    /// Whether `left` is the very place, and not just a bound.
    is_exact: bool,
    /// The whole box lies just beside or above the window.
    is_outside: bool,
    /// Inside a clipping box that only its lines give any height.
    is_squeezed: bool,
    indent: f32,
    hug: Hug,
    bulk: Bulk,
    window: Window,
    frame: Frame,
}

/// What painting has to know about a box.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub is_clipped_away: bool,
    /// Too small for its background to lie behind its text.
    pub is_collapsed: bool,
    /// Moved, so that it may lie over something else than its parent.
    pub is_displaced: bool,
}

const SCREEN: Frame = Frame {
    left: 0.0,
    top: 0.0,
    width: SCREEN_WIDTH,
    window: Window {
        left: -GUTTER,
        top: 0.0,
        right: SCREEN_WIDTH,
        bottom: f32::INFINITY,
    },
    is_exact: true,
};

impl Place {
    pub const PAGE: Self = Self {
        scale: 1.0,
        left: 0.0,
        down: 0.0,
        thrown: 0.0,
        width: SCREEN_WIDTH,
        is_exact: true,
        is_outside: false,
        is_squeezed: false,
        indent: 0.0,
        hug: Hug::Loose,
        bulk: Bulk {
            chars: 0,
            elements: 0,
        },
        window: SCREEN.window,
        frame: SCREEN,
    };

    pub fn line_top(&self, flow: &Flow) -> f32 {
        flow.top + self.down
    }

    pub fn shows_box(&self, flow: &Flow) -> bool {
        self.shows_from(self.left, SLIVER, flow)
    }

    pub fn shows(&self, sight: &Sight, flow: &Flow) -> bool {
        // An indent to the right only pushes out the first word, unless the line cannot wrap.
        let is_indented =
            !flow.is_past_first_line && (self.indent < 0.0 || !sight.wraps || self.indent > ABYSS);
        let left = self.left + if is_indented { self.indent } else { 0.0 };
        let least =
            (sight.basis.font.min(sight.line_height()) * LEAST_SHOWN).clamp(SLIVER, 3.0 * SLIVER);
        !self.is_squeezed
            && self.hug != Hug::Shut
            && !self.is_peephole(sight)
            && self.shows_from(left, least, flow)
    }

    /// Whether the window has room for only a letter or two of a longer text.
    fn is_peephole(&self, sight: &Sight) -> bool {
        let Window {
            left,
            top,
            right,
            bottom,
        } = self.window;
        let is_one_line = !sight.wraps || bottom - top < 1.5 * sight.line_height();
        is_one_line && self.bulk.chars > 12 && right - left < 1.5 * sight.basis.font
    }

    /// Whether more than `least` pixels of a line that starts at `left` are in the window, both ways.
    fn shows_from(&self, left: f32, least: f32, flow: &Flow) -> bool {
        let (top, window) = (self.line_top(flow), self.window);
        let is_across = left > window.left.max(0.0) - FAR && left + least < window.right;
        let is_down = top + least < window.bottom
            && self.thrown > -FAR
            && (self.thrown < ABYSS || top < flow.reach + ABYSS);
        is_across && is_down && !self.is_outside
    }

    pub fn child(
        &self,
        element: &Element,
        style: &Style,
        sight: &Sight,
        bulk: Bulk,
        flow: &Flow,
    ) -> (Self, Shape) {
        let mut place = Self { bulk, ..*self };
        let is_only_child =
            bulk.chars == self.bulk.chars && bulk.elements + 1 == self.bulk.elements;
        // A clipping box grows to hold the floats in it, however deep they are.
        if sight.is_alongside || self.hug == Hug::Tight && !is_only_child {
            place.hug = Hug::Loose;
        }
        place.is_squeezed &= sight.line_height() <= SLIVER;
        place.scale *= style
            .one(Zoom)
            .and_then(number::fraction)
            .filter(|zoom| *zoom > 0.0)
            .unwrap_or(1.0);
        if sight.display == Display::Contents {
            return (place, Shape::default());
        }
        let is_pinned = place.position(style, sight, flow);
        let size = Size::of(style, sight, place.width);
        place.add_margins(style, sight);
        place.width = size.width.unwrap_or(place.width);
        let is_box = sight.display != Display::Inline;
        let matrix = if is_box {
            transform(
                style,
                sight.basis.of(place.width),
                size.height.unwrap_or(sight.line_height()),
            )
        } else {
            Matrix::NONE
        };
        place.apply(matrix, flow);
        place.check_edges(
            self,
            &size,
            sight,
            bulk,
            is_pinned.then(|| place.line_top(flow)),
        );
        place.hug = place.hug.around(style, sight, &size);

        // The overflow of these two is the viewport's.
        let clips = is_box
            && !matches!(element.tag(), "html" | "body")
            && place.clip(style, sight, &size, is_pinned, flow);
        if !matches!(style.keyword(Position), "" | "static") || matrix != Matrix::NONE {
            let Self {
                left,
                width,
                window,
                ..
            } = place;
            place.frame = Frame {
                left,
                top: place.line_top(flow),
                width,
                window,
                is_exact: clips,
            };
        }
        let shape = Shape {
            is_clipped_away: is_clipped_away(style, sight.basis.of(place.width.max(FAR)), &size)
                || matrix.is_flipped() && style.keyword(Backface) == "hidden",
            is_collapsed: size.is_collapsed(style, sight),
            is_displaced: matches!(style.keyword(Position), "absolute" | "fixed")
                || place.down < self.down - sight.basis.font,
        };
        place.shift(
            padding(style, PaddingLeft, sight),
            if is_box {
                padding(style, PaddingTop, sight)
            } else {
                0.0
            },
        );
        place.is_exact &= !sight.is_aligned;
        if is_box && let Some(indent) = style.length(TextIndent, sight.basis.of(place.width)) {
            // A shorter way to the left is enough for a short text.
            let is_beside = place.is_exact
                && indent < 0.0
                && place.left + indent + text_width(bulk, sight) <= place.window.left;
            place.indent = if is_beside { f32::NEG_INFINITY } else { indent };
        }

        (place, shape)
    }

    /// Applies `position` and its offsets. True when that settles exactly how far down the box is.
    fn position(&mut self, style: &Style, sight: &Sight, flow: &Flow) -> bool {
        let position = style.keyword(Position);
        let frame = match position {
            "absolute" => Some(self.frame),
            "fixed" => Some(Frame {
                window: Window {
                    bottom: SCREEN_HEIGHT,
                    ..SCREEN.window
                },
                ..SCREEN
            }),
            _ => None,
        };
        self.is_exact &= frame.is_some() || sight.display == Display::Block && !sight.is_alongside;
        if frame.is_none() && position != "relative" {
            return false;
        }
        let across = sight
            .basis
            .of(frame.map_or(self.width, |frame| frame.width));
        let down = sight.basis.of(
            if frame.is_some_and(|frame| frame.window.bottom > TALLEST_CLIP && frame.is_exact) {
                SCREEN_HEIGHT
            } else {
                0.0
            },
        );
        let (left, top) = (style.length(Left, across), style.length(Top, down));
        let (mut right, mut bottom) = (style.length(Right, across), style.length(Bottom, down));
        if let Some(frame) = frame {
            (self.window, self.width, self.is_squeezed) = (frame.window, frame.width, false);
            if left.or(right).is_some() {
                (self.left, self.is_exact) = (frame.left, frame.is_exact && left.is_some());
            }
            if top.or(bottom).is_some() || position == "fixed" {
                self.down = frame.top - flow.top;
            }
            // These count from the far edge, whose place is not known.
            (right, bottom) = (
                right.filter(|right| right.abs() >= FAR),
                bottom.filter(|bottom| bottom.abs() >= FAR),
            );
            right = right.map(|right| {
                if right < 0.0 {
                    right - frame.width
                } else {
                    right
                }
            });
        }
        self.shift(
            left.or(right.map(|right| -right)).unwrap_or(0.0),
            top.or(bottom.map(|bottom| -bottom)).unwrap_or(0.0),
        );
        top.is_some() && frame.is_some_and(|frame| frame.is_exact)
    }

    fn add_margins(&mut self, style: &Style, sight: &Sight) {
        if matches!(
            sight.display,
            Display::Cell | Display::Row | Display::RowGroup
        ) {
            return;
        }
        let mut left = style
            .length(MarginLeft, sight.basis.of(self.width))
            .unwrap_or(0.0);
        self.is_exact &= style.keyword(MarginLeft) != "auto";
        match style.keyword(Float) {
            // Columns are pulled back over a full-width float like this.
            "left" if left >= -self.width => left = left.max(0.0),
            "right" => {
                left = -style
                    .length(MarginRight, sight.basis.of(0.0))
                    .filter(|right| right.abs() >= FAR)
                    .unwrap_or(0.0)
            }
            _ => {}
        }
        let top = style
            .length(MarginTop, sight.basis.of(100.0))
            .filter(|_| sight.display != Display::Inline);
        self.shift(left, top.unwrap_or(0.0));
    }

    fn shift(&mut self, across: f32, down: f32) {
        if (0.0..INDENTATION).contains(&across) && self.left > 2.0 * INDENTATION {
            self.is_exact = false;
        } else {
            self.left += across;
        }
        self.down += down;
        if !(0.0..INDENTATION).contains(&down) {
            self.thrown += down;
        }
    }

    fn apply(&mut self, matrix: Matrix, flow: &Flow) {
        let (across, down) = matrix.shift();
        self.shift(across, down);
        if !matrix.only_shifts() {
            self.scale *= matrix.least_scale();
            self.is_exact = false;
            if self.shows_box(flow) {
                self.window.bottom = f32::INFINITY;
            }
        }
    }

    /// Finds a box that is moved just far enough for all that it holds to be out of the window.
    fn check_edges(
        &mut self,
        parent: &Self,
        size: &Size,
        sight: &Sight,
        bulk: Bulk,
        exact_top: Option<f32>,
    ) {
        let text_width = text_width(bulk, sight);
        let lines = bulk.elements as f32 + (text_width / self.width.max(1.0)).ceil();
        let width = size
            .width
            .filter(|_| sight.wraps)
            .map_or(text_width, |width| {
                width.max(INDENTATION / 2.0).min(text_width)
            });
        let is_left =
            self.is_exact && self.left < parent.left && self.left + width <= self.window.left;
        let is_above = exact_top.is_some_and(|top| {
            top + lines * sight.line_height().max(sight.basis.font) <= self.window.top
        });
        let comes_back = self.left - parent.left >= INDENTATION || exact_top.is_some();
        self.is_outside = self.is_outside && !comes_back || bulk.chars > 0 && (is_left || is_above);
    }

    /// Narrows the window to this box if it clips what overflows, and says whether it does.
    fn clip(
        &mut self,
        style: &Style,
        sight: &Sight,
        size: &Size,
        is_pinned: bool,
        flow: &Flow,
    ) -> bool {
        let contains = style
            .get(Contain)
            .iter()
            .any(|kind| kind.is_any("paint strict content"));
        let (x, y) = (style.keyword(OverflowX), style.keyword(OverflowY));
        let scrolls = |overflow: &str| matches!(overflow, "auto" | "scroll" | "overlay");
        let cuts = |overflow: &str| contains || matches!(overflow, "hidden" | "clip");
        // When one direction hides or scrolls, the other cannot stay visible and scrolls.
        let confines = scrolls(x) || scrolls(y) || x == "hidden" || y == "hidden";
        if !(confines || cuts(x) || cuts(y))
            || matches!(sight.display, Display::Row | Display::RowGroup)
        {
            return false;
        }
        let top = self.line_top(flow);
        let width = size.width.map(|width| {
            width + padding(style, PaddingLeft, sight) + padding(style, PaddingRight, sight)
        });
        let width = width
            .or((sight.display == Display::Block && !sight.is_alongside).then_some(self.width));
        if let Some(width) = width.filter(|width| cuts(x) || confines && *width <= SLIVER) {
            self.window.right = self.window.right.min(self.left + width);
        }
        let height = size
            .height
            .map(|height| height + vertical_padding(style, sight));
        if let Some(height) = height
            .filter(|height| cuts(y) && *height < TALLEST_CLIP || confines && *height <= SLIVER)
        {
            self.window.bottom = self.window.bottom.min(top + height);
        }
        if (confines || cuts(y)) && !is_propped(style, sight) && sight.display != Display::Cell {
            self.is_squeezed |= sight.line_height() <= SLIVER;
            if self.hug == Hug::Loose && is_plain_block(sight) {
                self.hug = Hug::Tight;
            }
        }
        self.window.left = if self.is_exact {
            self.window.left.max(self.left)
        } else {
            self.left
        };
        self.window.top = if is_pinned {
            self.window.top.max(top)
        } else {
            top
        };
        self.is_exact = true;
        true
    }
}
