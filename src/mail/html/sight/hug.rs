//! A clipping box that takes its height from its only child, and so has none when that child is collapsed.

use super::measure::{Size, is_propped};
use super::{Display, SLIVER, Sight};
use crate::mail::html::css::{Property, Style};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hug {
    Loose,
    /// A clipping box is as tall as what this element holds.
    Tight,
    Shut,
}

impl Hug {
    /// What holds inside the only child of a box.
    pub fn around(self, style: &Style, sight: &Sight, size: &Size) -> Self {
        let has_room_below = || style.length(Property::MarginBottom, sight.basis) > Some(SLIVER);
        match self {
            Self::Loose | Self::Shut => self,
            _ if !is_plain_block(sight) || has_room_below() => Self::Loose,
            _ if size.is_collapsed(style, sight) => Self::Shut,
            _ if is_propped(style, sight) => Self::Loose,
            Self::Tight => self,
        }
    }
}

/// Neither it nor its children can be stretched by a neighbour.
pub fn is_plain_block(sight: &Sight) -> bool {
    sight.display == Display::Block && !sight.is_alongside && !sight.arranges_children
}
