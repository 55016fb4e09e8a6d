//! A PowerPoint presentation: its slides in order, with tables, speaker notes and comments.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use hayro_interpret::kurbo::{Point, Rect, Size};

use super::graphics::Graphics;
use super::theme::{Theme, WHOLE};
use super::{missing_part, skip_graphic, stored_text};
use crate::error::Result;
use crate::mail::attachment::MAX_TEXT;
use crate::mail::attachment::colour::{self, Backdrop};
use crate::mail::attachment::findings::{Concealed, Findings, comment, link_host};
use crate::mail::attachment::marks::Marks;
use crate::mail::attachment::package::{Package, Relations};
use crate::mail::attachment::table::{Table, blank_line};
use crate::mail::attachment::xml::Element;

/// Opacity below which letters cannot be made out.
const FAINTEST: f64 = 0.05 * WHOLE;

pub fn read(
    package: &mut Package,
    deck: &Element,
    relations: &Relations,
    findings: &mut Findings,
) -> Result<String> {
    let area = deck
        .child("sldSz")
        .and_then(|size| Some(Rect::new(0.0, 0.0, size.number("cx")?, size.number("cy")?)));
    let people = [
        package.related(relations, "commentAuthors")?,
        package.related(relations, "authors")?,
    ];
    let mut designs = HashMap::new();
    let mut out = String::new();
    for (index, entry) in deck.list("sldIdLst").enumerate() {
        if out.len() > MAX_TEXT {
            break;
        }
        let name = relations.target(entry).ok_or_else(missing_part)?;
        let slide = package.xml(name)?;
        let relations = package.relations(name)?;
        let notes = package.related(&relations, "notesSlide")?;
        let notes = notes
            .descendants()
            .find(|shape| placeholder(shape).is_some_and(|slot| slot.is("type", "body")));
        if slide.flag("show") == Some(false) {
            findings.withhold(
                &(stored_text(&slide) + &notes.map(stored_text).unwrap_or_default()),
                Concealed::Slide,
            );
            continue;
        }
        let layout = relations.of_kind("slideLayout").next().unwrap_or_default();
        let design = match designs.entry(layout.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Design::load(package, layout)?),
        };

        blank_line(&mut out);
        out.push_str(&format!("[Slide {}]\n", index + 1));
        let mut reader = Reader::new(
            &slide,
            design,
            area,
            &relations,
            Graphics::load(package, &relations),
            findings,
        );
        for shape in shapes(&slide) {
            reader.shape(shape, None, &mut out);
        }
        let spoken = notes
            .map(|notes| reader.text(notes, Backdrop::PAPER))
            .unwrap_or_default();
        if !spoken.trim().is_empty() {
            out.extend(["Speaker notes: ", &spoken]);
        }
        let comments = package.related(&relations, "comments")?;
        for remark in comments
            .descendants()
            .filter(|element| matches!(element.name(), "cm" | "reply"))
        {
            let id = remark.attribute("authorId").unwrap_or_default();
            let author = people
                .iter()
                .flat_map(Element::children)
                .find(|person| person.is("id", &id));
            let text = remark
                .child("text")
                .map(Element::text)
                .or_else(|| remark.child("txBody").map(stored_text));
            let line = comment(
                author
                    .and_then(|author| author.attribute("name"))
                    .as_deref(),
                &text.unwrap_or_default(),
            );
            out.extend([line.trim_start(), "\n"]);
        }
    }
    Ok(out)
}

/// What a slide inherits.
struct Design {
    layout: Element,
    master: Element,
    theme: Theme,
}

impl Design {
    fn load(package: &mut Package, layout: &str) -> Result<Self> {
        let relations = package.relations(layout)?;
        let master = package.related(&relations, "slideMaster")?;
        let of_master =
            package.relations(relations.of_kind("slideMaster").next().unwrap_or_default())?;
        let layout = package.optional(Some(layout))?;
        let roles = layout
            .find("overrideClrMapping")
            .or_else(|| master.child("clrMap"));
        let theme = Theme::new(&package.related(&of_master, "theme")?).with_roles(roles);
        Ok(Self {
            layout,
            master,
            theme,
        })
    }

    /// A shape, then the placeholders from which it takes its place and fill.
    fn lineage<'a>(&'a self, shape: &'a Element) -> Vec<&'a Element> {
        let Some(slot) = placeholder(shape) else {
            return vec![shape];
        };
        let role = |slot: &Element| match slot.attribute("type").as_deref() {
            Some("title" | "ctrTitle") => "title".to_owned(),
            None | Some("subTitle" | "obj") => "body".to_owned(),
            Some(other) => other.to_owned(),
        };
        let same_index = |other: &Element| other.attribute("idx") == slot.attribute("idx");
        let in_layout =
            shapes(&self.layout).find(|other| placeholder(other).is_some_and(same_index));
        let in_master = shapes(&self.master)
            .find(|other| placeholder(other).is_some_and(|other| role(other) == role(slot)));
        [Some(shape), in_layout, in_master]
            .into_iter()
            .flatten()
            .collect()
    }

    fn fill(&self, lineage: &[&Element]) -> Option<Backdrop> {
        let shape = lineage.first()?;
        if matches!(shape.name(), "pic" | "graphicFrame" | "grpSp") {
            return Some(Backdrop::Unknown);
        }
        let styled = shape
            .at(&["style", "fillRef"])
            .is_some_and(|fill| !fill.is("idx", "0"));
        let own = lineage
            .iter()
            .find_map(|shape| self.theme.fill(shape.child("spPr")?));
        own.unwrap_or(styled.then_some(Backdrop::Unknown))
    }
}

struct Reader<'a> {
    design: &'a Design,
    area: Option<Rect>,
    background: Backdrop,
    /// The filled shapes drawn so far.
    painted: Vec<(Rect, Backdrop)>,
    relations: &'a Relations,
    graphics: Graphics,
    findings: &'a mut Findings,
}

impl<'a> Reader<'a> {
    fn new(
        slide: &Element,
        design: &'a Design,
        area: Option<Rect>,
        relations: &'a Relations,
        graphics: Graphics,
        findings: &'a mut Findings,
    ) -> Self {
        let background = [slide, &design.layout, &design.master]
            .into_iter()
            .find_map(|part| part.at(&["cSld", "bg"]));
        let background = match background.and_then(|background| background.children().next()) {
            // The slide gives the theme's colours other roles than its design does.
            _ if slide.at(&["clrMapOvr", "overrideClrMapping"]).is_some() => Backdrop::Unknown,
            None => Backdrop::of(
                design
                    .theme
                    .named("bg1")
                    .or_else(|| design.theme.named("lt1")),
            ),
            // The theme's first background is the plain colour; the others may be gradients or pictures.
            Some(themed) if themed.is("idx", "1001") => Backdrop::of(design.theme.colour(themed)),
            Some(own) => design
                .theme
                .fill(own)
                .flatten()
                .unwrap_or(Backdrop::Unknown),
        };
        let decoration = shapes(&design.master)
            .chain(shapes(&design.layout))
            .filter(|shape| placeholder(shape).is_none());
        let painted = decoration
            .filter_map(|shape| Some((bounds(shape)?, design.fill(&[shape])?)))
            .collect();
        Self {
            design,
            area,
            background,
            painted,
            relations,
            graphics,
            findings,
        }
    }

    /// A group's members have coordinates of their own, so each is taken to lie anywhere in the `group`.
    fn shape(&mut self, shape: &Element, group: Option<Rect>, out: &mut String) {
        let lineage = self.design.lineage(shape);
        let place = group.or_else(|| lineage.iter().find_map(|shape| bounds(shape)));
        let identity = shape
            .children()
            .next()
            .and_then(|properties| properties.child("cNvPr"));
        if identity.and_then(|identity| identity.flag("hidden")) == Some(true) {
            return self
                .findings
                .withhold(&stored_text(shape), Concealed::Hidden);
        }
        if place
            .zip(self.area)
            .is_some_and(|(place, area)| !place.overlaps(area))
        {
            return self
                .findings
                .withhold(&stored_text(shape), Concealed::OffPage);
        }
        let fill = self.design.fill(&lineage);
        match shape.name() {
            "sp" => out.push_str(&self.text(
                shape,
                fill.unwrap_or_else(|| self.behind(place, group.is_some())),
            )),
            "grpSp" | "Choice" => shape
                .children()
                .for_each(|member| self.shape(member, place, out)),
            "AlternateContent" => shape
                .all("Choice")
                .take(1)
                .for_each(|choice| self.shape(choice, group, out)),
            "graphicFrame" => match shape.find("tbl") {
                Some(table) => self.table(table).append_to(out),
                None => shape.descendants().for_each(|inner| {
                    self.graphics
                        .write(inner, Some(self.relations), out, self.findings)
                }),
            },
            _ => skip_graphic(shape, self.findings),
        }
        self.painted.extend(place.zip(fill));
    }

    fn behind(&self, place: Option<Rect>, roughly: bool) -> Backdrop {
        let under = self
            .painted
            .iter()
            .rev()
            .find(|(other, _)| place.is_none_or(|place| place.overlaps(*other)));
        match (under, place) {
            (None, _) => self.background,
            (Some((other, fill)), Some(place)) if !roughly && other.contains_rect(place) => *fill,
            _ => Backdrop::Unknown,
        }
    }

    fn table(&mut self, element: &Element) -> Table {
        let mut table = Table::default();
        for row in element.all("tr") {
            table.push(row.all("tc").enumerate().map(|(column, cell)| {
                if cell.flag("hMerge") == Some(true) || cell.flag("vMerge") == Some(true) {
                    self.findings
                        .withhold(&stored_text(cell), Concealed::Covered);
                    return (column, String::new());
                }
                let fill = cell
                    .child("tcPr")
                    .and_then(|properties| self.design.theme.fill(properties))
                    .flatten();
                (column, self.text(cell, fill.unwrap_or(Backdrop::Unknown)))
            }));
        }
        table
    }

    fn text(&mut self, holder: &Element, backdrop: Backdrop) -> String {
        let mut out = String::new();
        let Some(body) = holder.child("txBody") else {
            return out;
        };
        let shrink = body
            .at(&["bodyPr", "normAutofit"])
            .and_then(|fit| fit.number("fontScale"))
            .unwrap_or(WHOLE)
            / WHOLE;
        for paragraph in body.all("p") {
            let level = paragraph
                .child("pPr")
                .and_then(|properties| properties.number::<u8>("lvl"))
                .unwrap_or(0)
                .min(8);
            let default = body.at(&["lstStyle", &format!("lvl{}pPr", level + 1), "defRPr"]);
            let mut line = String::new();
            for run in paragraph.children() {
                let layers: Vec<&Element> = run.child("rPr").into_iter().chain(default).collect();
                let text = if run.name() == "br" {
                    "\n".to_owned()
                } else {
                    stored_text(run)
                };
                let concealed = self.judge(&layers, shrink, backdrop);
                let marks = Marks {
                    is_struck: layers
                        .iter()
                        .find_map(|layer| layer.attribute("strike"))
                        .is_some_and(|line| line != "noStrike"),
                    is_raised: layers
                        .iter()
                        .find_map(|layer| layer.number::<f64>("baseline"))
                        .is_some_and(|rise| rise > 0.0),
                };
                self.findings
                    .show_marked(&mut line, &text, marks, concealed);
                let link = run
                    .at(&["rPr", "hlinkClick"])
                    .filter(|_| concealed.is_none());
                line.extend(
                    link.and_then(|link| self.relations.target(link))
                        .map(|target| link_host(&text, target)),
                );
            }
            if !line.trim().is_empty() {
                out.extend([&"  ".repeat(level.into()), line.trim(), "\n"]);
            }
        }
        out
    }

    fn judge(&self, layers: &[&Element], shrink: f64, backdrop: Backdrop) -> Option<Concealed> {
        let theme = &self.design.theme;
        let nearest = |name| layers.iter().find_map(|layer| layer.child(name));
        let points = layers
            .iter()
            .find_map(|layer| layer.number::<f64>("sz"))
            .unwrap_or(1800.0)
            / 100.0
            * shrink;
        let outlined = nearest("ln")
            .and_then(|line| theme.fill(line))
            .flatten()
            .is_some();
        let opacity =
            nearest("solidFill").and_then(|fill| fill.find("alpha")?.number::<f64>("val"));
        let ink = match layers.iter().find_map(|layer| theme.fill(layer)) {
            _ if outlined => None,
            Some(None) => return Some(Concealed::Colour),
            _ if opacity.is_some_and(|opacity| opacity < FAINTEST) => {
                return Some(Concealed::Colour);
            }
            Some(Some(Backdrop::Plain(ink))) => Some(ink),
            _ => None,
        };
        colour::judge(
            Some(points),
            ink,
            nearest("highlight").map_or(backdrop, |mark| Backdrop::of(theme.colour(mark))),
        )
    }
}

fn shapes(part: &Element) -> impl Iterator<Item = &Element> {
    part.child("cSld")
        .into_iter()
        .flat_map(|content| content.list("spTree"))
}

fn placeholder(shape: &Element) -> Option<&Element> {
    shape.children().next()?.at(&["nvPr", "ph"])
}

fn bounds(shape: &Element) -> Option<Rect> {
    let frame = shape.child("xfrm").or_else(|| {
        shape
            .children()
            .find_map(|properties| properties.child("xfrm"))
    })?;
    let (corner, size) = (frame.child("off")?, frame.child("ext")?);
    let corner = Point::new(corner.number("x")?, corner.number("y")?);
    Some(Rect::from_origin_size(
        corner,
        Size::new(size.number("cx")?, size.number("cy")?),
    ))
}
