//! The properties that bear on what can be seen, and the values that a browser accepts for each.

use super::color::{self, Color};
use super::number::{self, Basis};
use super::token::{Token, commas, keyword};

macro_rules! properties {
    ($($variant:ident $name:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Property { $($variant),* }

        impl Property {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

properties! {
    Display "display" Visibility "visibility" ContentVisibility "content-visibility" Contain "contain"
    Opacity "opacity" Filter "filter" MaskImage "mask-image" BlendMode "mix-blend-mode"
    Color "color" TextFill "text-fill-color" TextShadow "text-shadow"
    StrokeWidth "text-stroke-width" StrokeColor "text-stroke-color"
    BackgroundColor "background-color" BackgroundImage "background-image"
    BackgroundClip "background-clip" BackgroundSize "background-size"
    FontSize "font-size" FontWeight "font-weight" FontStyle "font-style" LineHeight "line-height"
    LetterSpacing "letter-spacing" TextDecoration "text-decoration-line"
    TextIndent "text-indent" TextAlign "text-align" WhiteSpace "white-space" ListStyle "list-style-type"
    Width "width" MinWidth "min-width" MaxWidth "max-width"
    Height "height" MinHeight "min-height" MaxHeight "max-height"
    OverflowX "overflow-x" OverflowY "overflow-y" Clip "clip" ClipPath "clip-path"
    Position "position" Float "float" Top "top" Right "right" Bottom "bottom" Left "left"
    MarginTop "margin-top" MarginRight "margin-right" MarginBottom "margin-bottom" MarginLeft "margin-left"
    PaddingTop "padding-top" PaddingRight "padding-right" PaddingBottom "padding-bottom" PaddingLeft "padding-left"
    Transform "transform" Translate "translate" Scale "scale" Rotate "rotate" Zoom "zoom"
    ZIndex "z-index" BoxShadow "box-shadow"
    Backface "backface-visibility" AnimationName "animation-name" AnimationFill "animation-fill-mode"
}

const DISPLAYS: &str = "none block inline inline-block contents list-item flow-root flex inline-flex grid inline-grid \
    table inline-table table-row table-cell table-row-group table-header-group table-footer-group table-caption \
    table-column table-column-group ruby ruby-text math -webkit-box -webkit-inline-box -webkit-flex -webkit-inline-flex";
const SIZES: &str =
    "min-content max-content fit-content stretch -webkit-fill-available -webkit-fit-content";
const BLENDS: &str = "normal multiply screen overlay darken lighten color-dodge color-burn hard-light soft-light \
    difference exclusion hue saturation color luminosity plus-lighter";
pub const BOXES: &str = "border-box padding-box content-box";

impl Property {
    /// The initial value of an inherited property. The others have `None`.
    pub fn inherited_initial(self) -> Option<&'static str> {
        Some(match self {
            Self::Visibility => "visible",
            Self::Color => "black",
            Self::TextFill | Self::StrokeColor => "currentcolor",
            Self::FontSize => "medium",
            Self::FontWeight
            | Self::FontStyle
            | Self::LineHeight
            | Self::LetterSpacing
            | Self::WhiteSpace => "normal",
            Self::TextIndent | Self::StrokeWidth => "0",
            Self::TextShadow => "none",
            Self::TextAlign => "left",
            Self::ListStyle => "disc",
            _ => return None,
        })
    }

    pub fn accepts(self, value: &[Token]) -> bool {
        let all = |test: &dyn Fn(&Token) -> bool| !value.is_empty() && value.iter().all(test);
        let is_none = keyword(value) == "none";
        match self {
            Self::Display if value.len() == 2 => {
                value
                    .iter()
                    .filter(|token| token.is_any("block inline"))
                    .count()
                    == 1
                    && all(&|token| {
                        token.is_any("block inline flow flow-root flex grid table list-item")
                    })
            }
            Self::Transform => {
                is_none
                    || all(&|token| {
                        super::Transform::function(token, Basis::DEFAULT, 0.0).is_some()
                    })
            }
            Self::Filter => is_none || all(&is_filter),
            Self::BackgroundImage | Self::MaskImage => {
                commas(value).all(|layer| matches!(layer, [one] if is_image(one)))
            }
            Self::TextShadow => is_none || commas(value).all(is_shadow),
            Self::Translate => is_none || value.len() <= 3 && all(&is_length),
            Self::Scale => {
                is_none || value.len() <= 3 && all(&|token| number::fraction(token).is_some())
            }
            Self::Rotate => is_none || value.iter().any(|token| number::radians(token).is_some()),
            Self::ClipPath => {
                all(&|token| token.is_any("none") || token.is_any(BOXES) || is_shape(token))
            }
            Self::Contain => all(&|token| {
                token.is_any("none strict content size inline-size layout style paint")
            }),
            Self::BackgroundClip => all(&|token| {
                token.is_any(BOXES) || token.is_any("text") || *token == Token::Delim(',')
            }),
            Self::BackgroundSize
            | Self::BoxShadow
            | Self::TextDecoration
            | Self::AnimationName
            | Self::AnimationFill
            | Self::FontStyle => !value.is_empty(),
            _ => matches!(value, [one] if self.accepts_single(one)),
        }
    }

    fn accepts_single(self, token: &Token) -> bool {
        use Property::*;
        match self {
            Display => token.is_any(DISPLAYS),
            Visibility => token.is_any("visible hidden collapse"),
            ContentVisibility => token.is_any("visible hidden auto"),
            Backface => token.is_any("visible hidden"),
            BlendMode => token.is_any(BLENDS),
            ZIndex => token.is_any("auto") || number::plain(token).is_some(),
            Opacity => number::fraction(token).is_some(),
            Zoom => {
                token.is_any("normal") || number::fraction(token).is_some() && !is_negative(token)
            }
            Color | TextFill | StrokeColor | BackgroundColor => is_color(token),
            FontSize => number::font_size(token, Basis::DEFAULT).is_some() && !is_negative(token),
            FontWeight => {
                token.is_any("normal bold bolder lighter")
                    || number::plain(token).is_some_and(|weight| weight >= 1.0)
            }
            LineHeight => {
                token.is_any("normal")
                    || (is_length(token) || number::plain(token).is_some()) && !is_negative(token)
            }
            LetterSpacing => token.is_any("normal") || is_length(token),
            TextIndent => is_length(token),
            WhiteSpace => token.is_any("normal nowrap pre pre-wrap pre-line break-spaces"),
            Width | Height | MinWidth | MinHeight => {
                token.is_any("auto") || token.is_any(SIZES) || is_extent(token)
            }
            MaxWidth | MaxHeight => token.is_any("none") || token.is_any(SIZES) || is_extent(token),
            OverflowX | OverflowY => token.is_any("visible hidden clip scroll auto overlay"),
            Clip => token.is_any("auto") || matches!(token, Token::Call(name, _) if name == "rect"),
            Position => token.is_any("static relative absolute fixed sticky"),
            Float => token.is_any("none left right inline-start inline-end"),
            Top | Right | Bottom | Left | MarginTop | MarginRight | MarginBottom | MarginLeft => {
                token.is_any("auto") || is_length(token)
            }
            PaddingTop | PaddingRight | PaddingBottom | PaddingLeft => is_extent(token),
            StrokeWidth => token.is_any("thin medium thick") || is_extent(token),
            _ => token.word().is_some(),
        }
    }

    /// A cautious guess from the value alone, for when there is no budget left to apply it.
    pub fn might_conceal(self, value: &[Token]) -> bool {
        use Property::*;
        let pixels = value
            .first()
            .and_then(|token| number::length(token, Basis::DEFAULT));
        match self {
            FontWeight | FontStyle | TextDecoration | TextAlign | WhiteSpace | ListStyle
            | Float | LineHeight => false,
            Width | MinWidth | MaxWidth | Height | MinHeight | MaxHeight => false,
            MarginRight | MarginBottom | PaddingRight | PaddingBottom => false,
            MarginTop | MarginLeft | PaddingTop | PaddingLeft => {
                !pixels.is_some_and(|pixels| (0.0..200.0).contains(&pixels))
            }
            FontSize => pixels.is_none_or(|pixels| pixels < 8.0),
            Display => !value
                .iter()
                .all(|token| token.is_any("block inline inline-block table table-cell flex")),
            Color => (value
                .first()
                .and_then(|token| color::parse(token, color::Color::WHITE)))
            .is_none_or(|color| color.alpha < 1.0 || color.blends_into(color::Color::WHITE)),
            _ => true,
        }
    }
}

pub fn is_color(token: &Token) -> bool {
    color::parse(token, Color::BLACK).is_some()
}

pub fn is_length(token: &Token) -> bool {
    number::length(token, Basis::DEFAULT).is_some()
}

pub fn is_image(token: &Token) -> bool {
    match token {
        Token::Call(name, _)
            if ["-moz-", "-ms-", "-o-"]
                .iter()
                .any(|foreign| name.starts_with(foreign)) =>
        {
            false
        }
        Token::Call(name, stops) if name.ends_with("gradient") => {
            name == "-webkit-gradient" || stops.iter().any(is_color)
        }
        Token::Call(name, _) => {
            name == "url" || name.ends_with("image-set") || name.ends_with("cross-fade")
        }
        _ => token.is_any("none"),
    }
}

fn is_extent(token: &Token) -> bool {
    is_length(token) && !is_negative(token)
}

/// A negative literal is invalid, where a negative result of `calc()` counts as zero.
fn is_negative(token: &Token) -> bool {
    matches!(token, Token::Number(value) | Token::Percent(value) | Token::Dimension(value, _) if *value < 0.0)
}

fn is_shadow(shadow: &[Token]) -> bool {
    let lengths = shadow.iter().filter(|token| is_length(token)).count();
    (2..=3).contains(&lengths) && shadow.len() - lengths == usize::from(shadow.iter().any(is_color))
}

fn is_filter(token: &Token) -> bool {
    let Token::Call(name, arguments) = token else {
        return false;
    };
    match (name.as_str(), arguments.as_slice()) {
        ("url" | "drop-shadow" | "hue-rotate", _) => true,
        ("blur", radius) => radius.iter().all(is_extent),
        (
            "opacity" | "brightness" | "contrast" | "invert" | "grayscale" | "saturate" | "sepia",
            amount,
        ) => amount
            .iter()
            .all(|amount| number::fraction(amount).is_some() && !is_negative(amount)),
        _ => false,
    }
}

fn is_shape(token: &Token) -> bool {
    let shapes = [
        "inset", "circle", "ellipse", "polygon", "path", "rect", "xywh", "shape", "url",
    ];
    matches!(token, Token::Call(name, _) if shapes.contains(&name.as_str()))
}
