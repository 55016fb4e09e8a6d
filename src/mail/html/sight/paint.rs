//! The colours that text and its background end up with, after blending, opacity and filters.

use super::place::Shape;
use super::{Display, Flow, Sight};
use crate::mail::html::css::color::{self, Color};
use crate::mail::html::css::number;
use crate::mail::html::css::token::{Token, commas};
use crate::mail::html::css::{Property, Style};

type Rgb = [f32; 3];

/// A picture or a gradient is known only by its extremes. Text is lost when it is lost on both.
type Extremes<T> = [T; 2];

const PICTURE: Extremes<Color> = [Color::BLACK, Color::WHITE];

/// What lies behind the text, and how the groups around it fade what is painted there.
#[derive(Clone, Copy)]
struct Ground {
    color: Rgb,
    /// A colour reaches the screen as `opacity * colour + shows_through`.
    shows_through: Rgb,
}

#[derive(Clone, Copy)]
pub struct Paint {
    color: Color,
    /// `None` follows `color`.
    fill: Option<Color>,
    stroke: Option<Color>,
    has_stroke: bool,
    shadow: Option<Color>,
    /// A background that is clipped to the letters.
    letter_ground: Option<Extremes<Color>>,
    grounds: Extremes<Ground>,
    opacity: f32,
    /// Filters turn each channel into `gain * channel + lift`.
    gain: f32,
    lift: f32,
    blur: f32,
    /// A shade that the blend mode leaves no trace of.
    neutral: Option<Color>,
    /// An opaque box stands in the way of whatever is sent to the back.
    has_cover: bool,
    is_covered: bool,
}

impl Paint {
    pub const PAGE: Self = Self {
        color: Color::BLACK,
        fill: None,
        stroke: None,
        has_stroke: false,
        shadow: None,
        letter_ground: None,
        grounds: [Ground {
            color: Color::WHITE.rgb,
            shows_through: [0.0; 3],
        }; 2],
        opacity: 1.0,
        gain: 1.0,
        lift: 0.0,
        blur: 0.0,
        neutral: None,
        has_cover: false,
        is_covered: false,
    };

    pub fn shows_text(&self, font_size: f32) -> bool {
        let inks = [
            Some(self.fill.unwrap_or(self.color)),
            self.has_stroke.then(|| self.stroke.unwrap_or(self.color)),
            self.shadow,
        ];
        let mut inks = inks
            .into_iter()
            .flatten()
            .chain(self.letter_ground.into_iter().flatten());
        self.blur < font_size / 3.0 && inks.any(|ink| self.stands_out(ink))
    }

    pub fn shows_picture(&self) -> bool {
        PICTURE.into_iter().any(|shade| self.stands_out(shade))
    }

    fn stands_out(&self, ink: Color) -> bool {
        !self.is_covered
            && self.grounds.iter().any(|ground| {
                let on_screen = |rgb: Rgb| Color {
                    rgb: each(|channel| {
                        self.opacity * rgb[channel] + ground.shows_through[channel]
                    }),
                    alpha: 1.0,
                };
                let (text, background) = (
                    on_screen(self.over(ink, ground.color)),
                    on_screen(ground.color),
                );
                let has_no_effect = self
                    .neutral
                    .is_some_and(|neutral| neutral.blends_into(text) || self.saturates(background));
                !text.blends_into(background) && !has_no_effect
            })
    }

    /// Lightening changes nothing on white, nor darkening on black.
    fn saturates(&self, background: Color) -> bool {
        self.neutral.is_some_and(|neutral| {
            background.blends_into(Color {
                rgb: neutral.rgb.map(|channel| 1.0 - channel),
                alpha: 1.0,
            })
        })
    }

    fn over(&self, top: Color, below: Rgb) -> Rgb {
        each(|channel| {
            (self.gain * top.rgb[channel] + self.lift).clamp(0.0, 1.0) * top.alpha
                + below[channel] * (1.0 - top.alpha)
        })
    }

    /// `is_page` for the root and the body, whose background lies behind everything.
    pub fn child(
        &self,
        is_page: bool,
        style: &Style,
        sight: &Sight,
        shape: Shape,
        flow: &mut Flow,
    ) -> Self {
        let mut paint = *self;
        paint.set_inks(style, sight);
        if sight.display == Display::Contents {
            return paint;
        }
        if shape.is_displaced && flow.has_scenery {
            paint.lay(PICTURE);
        }
        paint.apply_effects(style, sight);
        let is_positioned = !matches!(style.keyword(Property::Position), "" | "static");
        let level = style
            .one(Property::ZIndex)
            .and_then(number::plain)
            .filter(|_| is_positioned);
        paint.is_covered |= self.has_cover && level.is_some_and(|level| level < 0.0);
        if sight.is_visible && !shape.is_collapsed {
            paint.lay_background(style, sight, is_page);
            flow.has_scenery |= paint
                .grounds
                .iter()
                .any(|ground| ground.color.iter().any(|channel| *channel < 0.7));
        }
        // Nothing inside a stacking context can go behind it.
        paint.has_cover &= level.is_none()
            && paint.opacity == self.opacity
            && style.one(Property::Transform).is_none();
        paint
    }

    fn set_inks(&mut self, style: &Style, sight: &Sight) {
        self.color = style
            .one(Property::Color)
            .and_then(|token| color::parse(token, self.color))
            .unwrap_or(self.color);
        let current = self.color;
        let own =
            |token: &Token| color::parse(token, current).filter(|_| !token.is_any("currentcolor"));
        self.fill = style.one(Property::TextFill).map_or(self.fill, own);
        self.stroke = style.one(Property::StrokeColor).map_or(self.stroke, own);
        if let Some(width) = style.one(Property::StrokeWidth) {
            self.has_stroke = number::length(width, sight.basis).is_none_or(|width| width >= 0.25);
        }
        if style.one(Property::TextShadow).is_some() {
            // A shadow spells the text out only if it is close by and sharp enough.
            let is_legible = |shadow: &&[Token]| {
                let lengths: Vec<f32> = shadow
                    .iter()
                    .filter_map(|token| number::length(token, sight.basis))
                    .collect();
                !lengths.is_empty()
                    && lengths
                        .iter()
                        .all(|length| length.abs() <= sight.basis.font)
            };
            let colors = commas(style.get(Property::TextShadow))
                .filter(is_legible)
                .map(|shadow| shadow.iter().find_map(own).unwrap_or(current));
            self.shadow = colors.max_by_key(|shadow| self.stands_out(*shadow));
        }
    }

    fn apply_effects(&mut self, style: &Style, sight: &Sight) {
        let mut opacity = style
            .one(Property::Opacity)
            .and_then(number::fraction)
            .unwrap_or(1.0)
            .clamp(0.0, 1.0);
        if let Some(strongest) = self
            .layers(style.get(Property::MaskImage), true)
            .map(|[_, high]| high.alpha)
            .reduce(f32::max)
        {
            opacity *= strongest;
        }
        // The last filter acts on what the earlier ones made.
        for filter in style.get(Property::Filter).iter().rev() {
            let Token::Call(name, arguments) = filter else {
                continue;
            };
            let amount = arguments
                .first()
                .and_then(number::fraction)
                .unwrap_or(1.0)
                .clamp(0.0, 1000.0);
            let (gain, lift) = match name.as_str() {
                "brightness" => (amount, 0.0),
                "contrast" => (amount, 0.5 - 0.5 * amount),
                "invert" => (1.0 - 2.0 * amount.min(1.0), amount.min(1.0)),
                _ => (1.0, 0.0),
            };
            (self.gain, self.lift) = (
                (self.gain * gain).clamp(-1e6, 1e6),
                (self.gain * lift + self.lift).clamp(-1e6, 1e6),
            );
            match name.as_str() {
                "opacity" => opacity *= amount.min(1.0),
                "blur" => {
                    self.blur += arguments
                        .first()
                        .and_then(|radius| number::length(radius, sight.basis))
                        .unwrap_or(0.0)
                }
                _ => {}
            }
        }
        for ground in &mut self.grounds {
            ground.shows_through = each(|channel| {
                ground.shows_through[channel]
                    + self.opacity * (1.0 - opacity) * ground.color[channel]
            });
        }
        self.opacity *= opacity;
        match style.keyword(Property::BlendMode) {
            "multiply" | "darken" | "color-burn" => self.neutral = Some(Color::WHITE),
            "screen" | "lighten" | "color-dodge" | "plus-lighter" => {
                self.neutral = Some(Color::BLACK)
            }
            "difference" | "exclusion" => self.lay(PICTURE),
            _ => {}
        }
    }

    fn lay_background(&mut self, style: &Style, sight: &Sight, is_page: bool) {
        let color = style
            .one(Property::BackgroundColor)
            .and_then(|token| color::parse(token, self.color));
        let is_sizeless = style
            .get(Property::BackgroundSize)
            .iter()
            .any(|size| number::length(size, sight.basis) == Some(0.0));
        let images = if is_sizeless {
            &[]
        } else {
            style.get(Property::BackgroundImage)
        };
        let layers: Vec<Extremes<Color>> = color
            .map(|color| [color; 2])
            .into_iter()
            .chain(self.layers(images, false))
            .collect();
        if style
            .get(Property::BackgroundClip)
            .iter()
            .any(|clip| clip.is_any("text"))
        {
            self.letter_ground = layers
                .into_iter()
                .rfind(|[_, high]| high.alpha > 0.0)
                .or(self.letter_ground);
        } else {
            self.has_cover |= !is_page && color.is_some_and(|color| color.alpha == 1.0);
            layers.into_iter().for_each(|layer| self.lay(layer));
        }
        // A wide inner shadow fills the box as a background would.
        for shadow in commas(style.get(Property::BoxShadow))
            .filter(|shadow| shadow.iter().any(|part| part.is_any("inset")))
        {
            if shadow
                .iter()
                .filter_map(|part| number::length(part, sight.basis))
                .any(|length| length.abs() >= sight.basis.font)
            {
                let color = shadow
                    .iter()
                    .find_map(|part| color::parse(part, self.color))
                    .unwrap_or(self.color);
                self.lay([Color::TRANSPARENT, color]);
            }
        }
    }

    /// The extremes of each image, the lowest layer first.
    fn layers(&self, images: &[Token], by_alpha: bool) -> impl Iterator<Item = Extremes<Color>> {
        images.iter().rev().filter_map(move |image| match image {
            Token::Call(name, stops) if name.ends_with("-gradient") && name != "-webkit-gradient" => {
                let stops: Vec<Color> = stops.iter().filter_map(|stop| color::parse(stop, self.color)).collect();
                extremes(&stops, by_alpha)
            }
            Token::Call(_, source) if matches!(source.as_slice(), [Token::Text(url)] if url.trim().is_empty()) => None,
            Token::Call(..) => Some(PICTURE),
            _ => None,
        })
    }

    fn lay(&mut self, layer: Extremes<Color>) {
        for (side, color) in layer.into_iter().enumerate() {
            self.grounds[side].color = self.over(color, self.grounds[side].color);
        }
    }
}

fn extremes(stops: &[Color], by_alpha: bool) -> Option<Extremes<Color>> {
    let is_uneven = stops.iter().any(|stop| stop.alpha != stops[0].alpha);
    if by_alpha || is_uneven {
        // The faintest stop lets the ground show, and the strongest covers it.
        let order = |one: &&Color, other: &&Color| one.alpha.total_cmp(&other.alpha);
        return Some([*stops.iter().min_by(order)?, *stops.iter().max_by(order)?]);
    }
    let bound = |pick: fn(f32, f32) -> f32| {
        stops.iter().copied().reduce(|one, other| Color {
            rgb: each(|channel| pick(one.rgb[channel], other.rgb[channel])),
            ..one
        })
    };
    Some([bound(f32::min)?, bound(f32::max)?])
}

fn each(channel: impl FnMut(usize) -> f32) -> Rgb {
    std::array::from_fn(channel)
}
