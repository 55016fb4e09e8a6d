//! Which of a page's glyphs a person would see, given what is drawn under and over them.

use std::collections::HashSet;

use super::canvas::{Canvas, Fill, Glyph};
use crate::mail::attachment::colour::Rgb;
use crate::mail::attachment::findings::{Concealed, Findings};

/// In points. Less than for other documents, as a wide sheet or a plan is shrunk to fit its page.
const LOWEST: f64 = 1.5;
const NARROWEST: f64 = 0.75;
const FAINTEST: f64 = 0.05;
/// Fills are listed by strips of the page, so that a glyph is compared with few of them.
const STRIPS: usize = 64;

pub fn seen(canvas: Canvas, findings: &mut Findings) -> Vec<Glyph> {
    let page = Painted::new(&canvas);
    let mut verdicts: Vec<Option<Concealed>> = canvas
        .glyphs
        .iter()
        .map(|glyph| page.judge(glyph))
        .collect();

    // A scan's recognised text is drawn unseen where its picture is. That is believed only of a page with little
    // other text, or any letterhead would do to smuggle words in.
    let is_recognised = |glyph: &Glyph, verdict: Option<Concealed>| {
        matches!(verdict, Some(Concealed::Hidden | Concealed::Colour)) && page.is_on_picture(glyph)
    };
    let recognised = canvas
        .glyphs
        .iter()
        .zip(&verdicts)
        .filter(|(glyph, verdict)| is_recognised(glyph, **verdict))
        .count();
    if page.is_mostly_pictures()
        && recognised > 2 * verdicts.iter().filter(|verdict| verdict.is_none()).count()
    {
        findings.note("Some text is a scan's OCR layer, which may differ from the picture that a person sees.");
        for (glyph, verdict) in canvas.glyphs.iter().zip(&mut verdicts) {
            *verdict = verdict.filter(|reason| !is_recognised(glyph, Some(*reason)));
        }
    }

    // Bold, outlined and shadowed letters are drawn twice, and are neither read twice nor counted as concealed.
    let mut drawn = HashSet::new();
    let mut is_first = |glyph: &Glyph| {
        let step = (glyph.width * 0.08).max(0.01);
        let (x, y) = (
            (glyph.origin.x / step) as i64,
            (glyph.origin.y / step) as i64,
        );
        let letter = glyph.text.chars().next();
        let near = [-1, 0, 1]
            .map(|dx| [-1, 0, 1].map(|dy| (letter, x.saturating_add(dx), y.saturating_add(dy))));
        !near
            .as_flattened()
            .iter()
            .any(|place| drawn.contains(place))
            && drawn.insert((letter, x, y))
    };
    let (shown, withheld): (Vec<_>, Vec<_>) = canvas
        .glyphs
        .into_iter()
        .zip(verdicts)
        .partition(|(_, verdict)| verdict.is_none());
    let shown = shown
        .into_iter()
        .map(|(glyph, _)| glyph)
        .filter(&mut is_first)
        .collect();
    let mut follows_letter = false;
    for (glyph, reason) in withheld
        .into_iter()
        .filter_map(|(glyph, verdict)| Some((glyph, verdict?)))
    {
        let is_letter = !glyph.text.trim().is_empty();
        if (is_letter || follows_letter) && (reason == Concealed::Tiny || is_first(&glyph)) {
            findings.withhold_count(glyph.text.chars().count(), reason);
        }
        follows_letter = is_letter;
    }
    shown
}

struct Painted<'a> {
    canvas: &'a Canvas,
    /// The fills that touch each strip, with their places in the order of drawing.
    strips: Vec<Vec<(usize, &'a Fill)>>,
}

impl<'a> Painted<'a> {
    fn new(canvas: &'a Canvas) -> Self {
        let mut page = Self {
            canvas,
            strips: vec![Vec::new(); STRIPS],
        };
        for (order, fill) in canvas.fills.iter().enumerate() {
            let (top, bottom) = (page.strip(fill.bounds.y0), page.strip(fill.bounds.y1));
            page.strips
                .iter_mut()
                .take(bottom + 1)
                .skip(top)
                .for_each(|strip| strip.push((order, fill)));
        }
        page
    }

    fn strip(&self, y: f64) -> usize {
        ((y / self.canvas.area.height() * STRIPS as f64) as usize).min(STRIPS - 1)
    }

    fn fills_at(&self, glyph: &Glyph) -> impl Iterator<Item = (usize, &'a Fill)> {
        let middle = glyph.middle;
        self.strips
            .get(self.strip(middle.y))
            .into_iter()
            .flatten()
            .copied()
            .filter(move |(_, fill)| fill.contains(middle))
    }

    fn is_on_picture(&self, glyph: &Glyph) -> bool {
        self.fills_at(glyph).any(|(_, fill)| fill.outline.is_none())
    }

    /// A receipt scanned onto a whole sheet still takes a tenth of it, and a logo does not.
    fn is_mostly_pictures(&self) -> bool {
        let pictures = self
            .canvas
            .fills
            .iter()
            .filter(|fill| fill.outline.is_none());
        pictures.map(|picture| picture.bounds.area()).sum::<f64>() >= self.canvas.area.area() / 10.0
    }

    fn judge(&self, glyph: &Glyph) -> Option<Concealed> {
        // Put so that a size that is not a number fails too.
        if !(glyph.height >= LOWEST && glyph.width >= NARROWEST) {
            return Some(Concealed::Tiny);
        }
        if glyph.is_clipped {
            return Some(Concealed::OffPage);
        }
        if glyph.ink.opacity < FAINTEST {
            return Some(Concealed::Hidden);
        }
        let rise = glyph.direction.turn_90() * glyph.height * 0.2;
        let mut paper = Some(Rgb::WHITE);
        for (order, fill) in self.fills_at(glyph) {
            let is_opaque = fill.ink.opacity > 1.0 - FAINTEST;
            if order < glyph.order {
                paper = if is_opaque {
                    fill.ink.colour
                } else {
                    fill.ink
                        .colour
                        .zip(paper)
                        .map(|(top, under)| top.over(under, fill.ink.opacity))
                };
            } else if is_opaque
                && fill.ink.colour.is_some()
                && [rise, -rise]
                    .iter()
                    .all(|step| fill.contains(glyph.middle + *step))
            {
                return Some(Concealed::Covered);
            }
        }
        let (ink, paper) = glyph.ink.colour.zip(paper)?;
        ink.over(paper, glyph.ink.opacity)
            .blends_into(paper)
            .then_some(Concealed::Colour)
    }
}
