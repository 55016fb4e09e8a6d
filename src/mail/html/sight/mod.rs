//! Whether a person can see text, given the styles of the elements around it.

mod clip;
mod hug;
mod measure;
mod paint;
mod place;

use super::css::number::{self, Basis, DEFAULT_FONT};
use super::css::token::Token;
use super::css::{Property, Style};
use super::tree::Element;
use paint::Paint;
use place::Place;

/// Letters below this height in pixels are a smudge.
const SMALLEST_LEGIBLE: f32 = 4.5;
/// A box no thicker than this shows nothing that can be read.
const SLIVER: f32 = 3.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Display {
    None,
    Contents,
    Inline,
    InlineBlock,
    Block,
    ListItem,
    Table,
    RowGroup,
    Row,
    Cell,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Seen,
    /// Not seen, but it leaves a gap between the words around it.
    Blank,
    Gone,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Emphasis {
    pub bold: bool,
    pub italic: bool,
    pub struck: bool,
}

/// How much an element holds.
#[derive(Clone, Copy, Default)]
pub struct Bulk {
    pub chars: usize,
    pub elements: usize,
}

/// What has been laid out so far.
#[derive(Clone, Copy, Default)]
pub struct Flow {
    /// The least distance from the top of the page to the current line.
    pub top: f32,
    /// The least height of the current line.
    pub line: f32,
    /// Whether the current block has had a line break, after which `text-indent` no longer applies.
    pub is_past_first_line: bool,
    /// How far down text has been seen.
    pub reach: f32,
    /// Whether there has been a picture or a coloured box that later text could be laid over.
    pub has_scenery: bool,
}

impl Flow {
    pub fn end_line(&mut self) {
        self.top += std::mem::take(&mut self.line);
    }
}

#[derive(Clone, Copy)]
enum LineHeight {
    Factor(f32),
    Pixels(f32),
}

/// The computed style of an element, as far as it bears on the text inside.
#[derive(Clone, Copy)]
pub struct Sight {
    pub display: Display,
    /// It sits beside its neighbours or over them, so its lines push nothing down.
    pub is_alongside: bool,
    pub keeps_newlines: bool,
    pub keeps_spaces: bool,
    pub has_list_markers: bool,
    pub emphasis: Emphasis,
    arranges_children: bool,
    is_visible: bool,
    wraps: bool,
    /// Centred or set to the right.
    is_aligned: bool,
    basis: Basis,
    line_height: LineHeight,
    letter_spacing: f32,
    paint: Paint,
    place: Place,
}

impl Sight {
    pub fn page() -> Self {
        Self {
            display: Display::Block,
            is_alongside: false,
            keeps_newlines: false,
            keeps_spaces: false,
            has_list_markers: true,
            emphasis: Emphasis::default(),
            arranges_children: false,
            is_visible: true,
            wraps: true,
            is_aligned: false,
            basis: Basis::DEFAULT,
            line_height: LineHeight::Factor(1.1),
            letter_spacing: 0.0,
            paint: Paint::PAGE,
            place: Place::PAGE,
        }
    }

    /// The sight of a child element. `Display::None` stands for every way to remove it with all that it holds.
    pub fn child(&self, element: &Element, style: &Style, bulk: Bulk, flow: &mut Flow) -> Self {
        let mut sight = *self;
        sight.set_display(element, style);
        sight.set_font(element, style);
        sight.set_text(style);
        if !matches!(sight.display, Display::Inline | Display::Contents) && !sight.is_alongside {
            flow.end_line();
        }
        let (place, shape) = self.place.child(element, style, &sight, bulk, flow);
        sight.place = place;
        sight.paint = self.paint.child(
            matches!(element.tag(), "html" | "body"),
            style,
            &sight,
            shape,
            flow,
        );
        let skips_content = style.keyword(Property::ContentVisibility) == "hidden"
            && sight.display != Display::Inline;
        if style.is_doubtful || skips_content || shape.is_clipped_away {
            sight.display = Display::None;
        }
        sight
    }

    /// Judges text that stands directly in this element, and moves the flow past it.
    pub fn judge_text(&self, flow: &mut Flow) -> Verdict {
        let size = self.basis.font * self.place.scale;
        let is_piled_up = self.letter_spacing < -0.4 * self.basis.font;
        if size < SMALLEST_LEGIBLE || is_piled_up || !self.place.shows(self, flow) {
            return Verdict::Gone;
        }
        flow.line = flow.line.max(self.line_height());
        if !self.is_visible || !self.paint.shows_text(self.basis.font) {
            return Verdict::Blank;
        }
        flow.reach = flow.reach.max(self.place.line_top(flow));
        Verdict::Seen
    }

    /// Whether this element, as a picture, is large enough to see and is in view.
    pub fn shows_picture(&self, style: &Style, flow: &Flow) -> bool {
        let basis = self.basis.of(number::SCREEN_HEIGHT);
        let mut sizes = [
            Property::Width,
            Property::MaxWidth,
            Property::Height,
            Property::MaxHeight,
        ]
        .into_iter();
        let is_speck = sizes.any(|size| {
            style
                .length(size, basis)
                .is_some_and(|size| size * self.place.scale <= SLIVER)
        });
        let is_shrunk = DEFAULT_FONT * self.place.scale < 1.0;
        self.is_visible
            && !is_speck
            && !is_shrunk
            && self.paint.shows_picture()
            && self.place.shows_box(flow)
    }

    fn line_height(&self) -> f32 {
        match self.line_height {
            LineHeight::Factor(factor) => factor * self.basis.font,
            LineHeight::Pixels(pixels) => pixels,
        }
    }

    fn set_display(&mut self, element: &Element, style: &Style) {
        let value = style.get(Property::Display);
        let words = || value.iter().filter_map(Token::word);
        let has = |wanted: &str| words().any(|word| word == wanted);
        let declared = match style.keyword(Property::Display) {
            "none" | "table-column" | "table-column-group" => Display::None,
            "contents" => Display::Contents,
            "list-item" => Display::ListItem,
            "table" | "inline-table" => Display::Table,
            "table-row" => Display::Row,
            "table-row-group" | "table-header-group" | "table-footer-group" => Display::RowGroup,
            "table-cell" => Display::Cell,
            "inline" | "ruby" | "ruby-text" | "math" => Display::Inline,
            word if word.contains("inline") || has("inline") => Display::InlineBlock,
            _ if value.is_empty() => Display::Inline,
            _ => Display::Block,
        };
        let floats = !matches!(style.keyword(Property::Float), "" | "none")
            || element.tag() == "table" && element.has("align");
        let is_taken_out = floats
            || self.arranges_children
            || matches!(style.keyword(Property::Position), "absolute" | "fixed");
        self.display = match declared {
            Display::Inline if matches!(element.tag(), "img") => Display::InlineBlock,
            Display::Inline | Display::InlineBlock if is_taken_out => Display::Block,
            other => other,
        };
        self.is_alongside = is_taken_out
            || matches!(self.display, Display::InlineBlock | Display::Cell)
            || has("inline-table");
        if self.display != Display::Contents {
            self.arranges_children =
                words().any(|word| word.ends_with("flex") || word.ends_with("grid"));
        }
        self.is_visible = inherit(
            style.keyword(Property::Visibility),
            self.is_visible,
            |value| value == "visible",
        );
    }

    fn set_font(&mut self, element: &Element, style: &Style) {
        if let Some(size) = style
            .one(Property::FontSize)
            .and_then(|size| number::font_size(size, self.basis))
        {
            self.basis.font = size.min(10_000.0);
        }
        if element.tag() == "html" {
            self.basis.root_font = self.basis.font;
        }
        let basis = self.basis.of(self.basis.font);
        if let Some(height) = style.one(Property::LineHeight) {
            let factor = number::plain(height).map(LineHeight::Factor);
            self.line_height = factor
                .or(number::length(height, basis).map(LineHeight::Pixels))
                .unwrap_or(Self::page().line_height);
        }
        if let Some(spacing) = style.one(Property::LetterSpacing) {
            self.letter_spacing = number::length(spacing, basis).unwrap_or(0.0);
        }
        if let Some(weight) = style.one(Property::FontWeight) {
            self.emphasis.bold = weight.is_any("bold bolder")
                || number::plain(weight).is_some_and(|weight| weight >= 600.0);
        }
        self.emphasis.italic = inherit(
            style.keyword(Property::FontStyle),
            self.emphasis.italic,
            |value| value != "normal",
        );
        self.emphasis.struck |= style
            .get(Property::TextDecoration)
            .iter()
            .any(|line| line.is_any("line-through"));
    }

    fn set_text(&mut self, style: &Style) {
        let white_space = style.keyword(Property::WhiteSpace);
        self.keeps_newlines = inherit(white_space, self.keeps_newlines, |value| {
            !matches!(value, "normal" | "nowrap")
        });
        self.keeps_spaces = inherit(white_space, self.keeps_spaces, |value| {
            matches!(value, "pre" | "pre-wrap" | "break-spaces")
        });
        self.wraps = inherit(white_space, self.wraps, |value| {
            !matches!(value, "pre" | "nowrap")
        });
        self.is_aligned = inherit(
            style.keyword(Property::TextAlign),
            self.is_aligned,
            |value| !matches!(value, "left" | "start" | "justify"),
        );
        self.has_list_markers = inherit(
            style.keyword(Property::ListStyle),
            self.has_list_markers,
            |value| value != "none",
        );
    }
}

fn inherit(keyword: &str, inherited: bool, test: impl Fn(&str) -> bool) -> bool {
    if keyword.is_empty() {
        inherited
    } else {
        test(keyword)
    }
}
