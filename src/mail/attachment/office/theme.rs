//! The named colours of an Office theme, and the fills of drawn shapes.

use std::collections::HashMap;

use crate::mail::attachment::colour::{Backdrop, Rgb};
use crate::mail::attachment::xml::Element;

/// DrawingML writes 100% as this.
pub const WHOLE: f64 = 100_000.0;

pub struct Theme(HashMap<String, Rgb>);

impl Theme {
    pub fn new(part: &Element) -> Self {
        let mut colours = HashMap::from([
            ("lt1".to_owned(), Rgb::WHITE),
            ("dk1".to_owned(), Rgb::BLACK),
        ]);
        colours.extend(
            part.find("clrScheme")
                .into_iter()
                .flat_map(Element::children)
                .filter_map(|slot| {
                    let colour = slot.children().next()?;
                    let hex = colour
                        .attribute("lastClr")
                        .or_else(|| colour.attribute("val"))?;
                    Some((slot.name().to_owned(), Rgb::from_hex(&hex)?))
                }),
        );
        Self(colours)
    }

    /// Adds the roles to which a slide master gives the theme's colours.
    pub fn with_roles(mut self, map: Option<&Element>) -> Self {
        for role in ["bg1", "tx1", "bg2", "tx2"] {
            let colour = map.and_then(|map| self.named(&map.attribute(role)?));
            self.0
                .extend(colour.map(|colour| (role.to_owned(), colour)));
        }
        self
    }

    pub fn named(&self, name: &str) -> Option<Rgb> {
        self.0.get(name).copied()
    }

    /// The colour inside `holder`, unless it is adjusted in some way.
    pub fn colour(&self, holder: &Element) -> Option<Rgb> {
        let colour = holder.children().next()?;
        if colour
            .children()
            .any(|change| change.name() != "alpha" || change.number("val") != Some(WHOLE))
        {
            return None;
        }
        let value = colour.attribute("val")?;
        match colour.name() {
            "srgbClr" => Rgb::from_hex(&value),
            "schemeClr" => self.named(&value),
            "sysClr" => Rgb::from_hex(&colour.attribute("lastClr")?),
            "prstClr" if value == "white" => Some(Rgb::WHITE),
            "prstClr" if value == "black" => Some(Rgb::BLACK),
            _ => None,
        }
    }

    /// What these properties say of a fill: nothing, that there is none, or what it is.
    pub fn fill(&self, properties: &Element) -> Option<Option<Backdrop>> {
        properties.children().find_map(|fill| match fill.name() {
            "noFill" => Some(None),
            "solidFill" => Some(Some(Backdrop::of(self.colour(fill)))),
            "gradFill" | "blipFill" | "pattFill" | "grpFill" => Some(Some(Backdrop::Unknown)),
            _ => None,
        })
    }
}
