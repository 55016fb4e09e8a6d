//! A Word document: its body, headers, footers, notes and comments.

use std::collections::{BTreeMap, HashMap};
use std::mem;

use super::graphics::Graphics;
use super::numbering::Numbering;
use super::theme::Theme;
use super::word_styles::{Chain, Styles, shading};
use super::{equation, stored_text};
use crate::error::Result;
use crate::mail::attachment::MAX_TEXT;
use crate::mail::attachment::colour::{Backdrop, Rgb};
use crate::mail::attachment::findings::{Concealed, Findings, add_labelled, comment, link_host};
use crate::mail::attachment::marks::{symbol, tick_box};
use crate::mail::attachment::package::{Package, Relations};
use crate::mail::attachment::table::{Table, blank_line};
use crate::mail::attachment::xml::Element;

pub fn read(
    package: &mut Package,
    document: &Element,
    relations: &Relations,
    findings: &mut Findings,
) -> Result<String> {
    let styles = package.related(relations, "styles")?;
    let numbering = package.related(relations, "numbering")?;
    let settings = package.related(relations, "settings")?;
    let asides = ["footnotes", "endnotes", "comments"].map(|kind| package.related(relations, kind));
    let asides = asides.into_iter().collect::<Result<Vec<_>>>()?;
    let mut margins = Vec::new();
    for (name, shown) in margin_parts(document, &settings, relations) {
        let part = package.optional(Some(name))?;
        if shown {
            margins.push((part, package.relations(name)?));
        } else {
            findings.withhold(&stored_text(&part), Concealed::Unused);
        }
    }

    let pictured = has_backdrop(document) || margins.iter().any(|(part, _)| has_backdrop(part));
    let page = Setting {
        styles: Vec::new(),
        backdrop: if pictured {
            Backdrop::Unknown
        } else {
            paper(document, &settings)
        },
    };
    let notes = asides
        .iter()
        .flat_map(Element::children)
        .filter(|note| note.attribute("type").is_none_or(|kind| kind == "normal"));
    let mut reader = Reader {
        styles: Styles::new(&styles, Theme::new(&package.related(relations, "theme")?)),
        numbering: Numbering::new(&numbering),
        asides: notes
            .filter_map(|note| Some(((note.name(), note.number("id")?), note)))
            .collect(),
        notes: Vec::new(),
        graphics: Graphics::load(package, relations),
        field: (String::new(), 0),
        relations: Some(relations),
        findings,
    };
    let body = reader.text_of(document, &page);
    let (mut headers, mut footers) = (Vec::new(), Vec::new());
    for (part, relations) in &margins {
        reader.relations = Some(relations);
        let (lines, label) = if part.name() == "hdr" {
            (&mut headers, "Header")
        } else {
            (&mut footers, "Footer")
        };
        add_labelled(lines, label, &reader.text_of(part, &page));
    }
    for unused in reader.asides.values() {
        reader
            .findings
            .withhold(&stored_text(unused), Concealed::Unused);
    }
    let sections = [
        headers.join("\n"),
        body,
        reader.notes.join("\n"),
        footers.join("\n"),
    ];
    Ok(sections
        .iter()
        .map(|text| text.trim_end())
        .filter(|text| !text.is_empty())
        .collect::<Vec<_>>()
        .join("\n\n"))
}

/// Each header and footer, and whether any page shows it.
fn margin_parts<'a>(
    document: &Element,
    settings: &Element,
    relations: &'a Relations,
) -> BTreeMap<&'a str, bool> {
    let sections: Vec<_> = document
        .descendants()
        .filter(|element| element.name() == "sectPr")
        .collect();
    let title_page = sections
        .iter()
        .any(|section| section.child("titlePg").is_some_and(Element::is_on));
    let mut parts = BTreeMap::new();
    for reference in sections.iter().flat_map(|section| section.children()) {
        if let ("headerReference" | "footerReference", Some(name)) =
            (reference.name(), relations.target(reference))
        {
            *parts.entry(name).or_default() |= match reference.attribute("type").as_deref() {
                Some("first") => title_page,
                Some("even") => settings
                    .child("evenAndOddHeaders")
                    .is_some_and(Element::is_on),
                _ => true,
            };
        }
    }
    parts
}

/// Whether a picture or shape floats behind the text. Only laying out the pages could tell behind which.
fn has_backdrop(part: &Element) -> bool {
    part.descendants().any(|element| match element.name() {
        "anchor" => element.flag("behindDoc") == Some(true),
        "shape" | "rect" => {
            element.child("textpath").is_none()
                && element
                    .attribute("style")
                    .is_some_and(|css| css.contains("z-index:-"))
        }
        _ => false,
    })
}

fn paper(document: &Element, settings: &Element) -> Backdrop {
    match document.child("background").filter(|_| {
        settings
            .child("displayBackgroundShape")
            .is_some_and(Element::is_on)
    }) {
        Some(fill) if fill.children().next().is_some() => Backdrop::Unknown,
        Some(fill) => fill
            .attribute("color")
            .and_then(|hex| Rgb::from_hex(&hex))
            .map_or(Backdrop::PAPER, Backdrop::Plain),
        None => Backdrop::PAPER,
    }
}

/// What an element takes from those around it.
#[derive(Clone)]
struct Setting<'a> {
    styles: Chain<'a>,
    backdrop: Backdrop,
}

impl Setting<'_> {
    fn on(&self, backdrop: Option<Backdrop>) -> Self {
        Self {
            styles: self.styles.clone(),
            backdrop: backdrop.unwrap_or(self.backdrop),
        }
    }
}

struct Reader<'a> {
    styles: Styles<'a>,
    numbering: Numbering<'a>,
    /// Footnotes, endnotes and comments that nothing visible has referred to yet.
    asides: HashMap<(&'a str, i64), &'a Element>,
    notes: Vec<String>,
    graphics: Graphics,
    /// The code of the field being read, and where its result starts in the text.
    field: (String, usize),
    /// Those of the part being read. `None` within an aside.
    relations: Option<&'a Relations>,
    findings: &'a mut Findings,
}

impl<'a> Reader<'a> {
    fn text_of(&mut self, parent: &Element, setting: &Setting<'a>) -> String {
        let mut out = String::new();
        self.walk_children(parent, setting, &mut out);
        out
    }

    fn walk_children(&mut self, parent: &Element, setting: &Setting<'a>, out: &mut String) {
        for child in parent.children() {
            if out.len() <= MAX_TEXT {
                self.walk(child, setting, out);
            }
        }
    }

    fn walk(&mut self, element: &Element, setting: &Setting<'a>, out: &mut String) {
        self.graphics
            .write(element, self.relations, out, self.findings);
        match element.name() {
            "p" => self.paragraph(element, setting, out),
            "r" => self.run(element, setting, out),
            "tbl" => self.table(element, setting).append_to(out),
            "del" | "moveFrom" => self
                .findings
                .withhold(&stored_text(element), Concealed::Deleted),
            "hyperlink" => {
                let text = self.text_of(element, setting);
                let target = self
                    .relations
                    .and_then(|relations| relations.target(element));
                out.extend([text.as_str(), &link_host(&text, target.unwrap_or_default())]);
            }
            "fldSimple" => {
                let text = self.text_of(element, setting);
                out.extend([
                    text.as_str(),
                    &field_link(&element.attribute("instr").unwrap_or_default(), &text),
                ]);
            }
            "instrText" => self.field.0.push_str(&element.text()),
            "fldChar" => self.field_mark(element, setting, out),
            "anchor" | "inline" | "shape" if is_hidden_shape(element) => {
                self.findings
                    .withhold(&stored_text(element), Concealed::Hidden);
            }
            "txbxContent" => {
                let text = self.text_of(
                    element,
                    &Setting {
                        styles: Vec::new(),
                        backdrop: Backdrop::Unknown,
                    },
                );
                out.extend(["\n", &text]);
            }
            // The same content again, for older programs.
            "Fallback" => {}
            "checkBox" => {
                let state = element
                    .child("checked")
                    .or_else(|| element.child("default"));
                out.push(tick_box(state.is_some_and(Element::is_on)));
            }
            properties if properties.ends_with("Pr") => {}
            _ => match equation::linear(element, |part| self.text_of(part, setting)) {
                Some(text) => out.push_str(&text),
                None => self.walk_children(element, setting, out),
            },
        }
    }

    fn field_mark(&mut self, mark: &Element, setting: &Setting<'a>, out: &mut String) {
        match mark.attribute("fldCharType").as_deref() {
            Some("separate") => self.field.1 = out.len(),
            Some("end") => {
                let (code, start) = mem::take(&mut self.field);
                out.push_str(&field_link(&code, out.get(start..).unwrap_or_default()));
            }
            _ => self.walk_children(mark, setting, out),
        }
    }

    fn paragraph(&mut self, paragraph: &Element, outer: &Setting<'a>, out: &mut String) {
        let direct = paragraph.child("pPr");
        let mut styles = self.styles.chain(direct, "pStyle");
        let layers: Vec<&Element> = direct
            .into_iter()
            .chain(styles.iter().filter_map(|style| style.child("pPr")))
            .collect();
        let nearest = |path: &[&str]| layers.iter().find_map(|layer| layer.at(path));
        let number = |path: &[&str]| nearest(path).and_then(|found| found.number::<u32>("val"));

        let backdrop = nearest(&["shd"])
            .and_then(shading)
            .unwrap_or(outer.backdrop);
        let heading = number(&["outlineLvl"])
            .filter(|level| *level < 6)
            .map(|level| "#".repeat(level as usize + 1) + " ");
        let depth = number(&["numPr", "ilvl"]).unwrap_or(0) as usize;
        let list = number(&["numPr", "numId"]);
        let deleted = direct
            .and_then(|direct| direct.at(&["rPr", "del"]))
            .is_some();
        let label = list
            .filter(|_| !deleted)
            .and_then(|list| self.numbering.next(list, depth))
            .unwrap_or_default();

        styles.extend(&outer.styles);
        let text = self.text_of(paragraph, &Setting { styles, backdrop });
        match (text.trim(), heading) {
            ("", _) => {}
            (text, Some(heading)) => {
                blank_line(out);
                out.extend([&heading, label.trim_start(), text, "\n"]);
            }
            (text, None) => out.extend([&label, text, "\n"]),
        }
    }

    fn run(&mut self, run: &Element, setting: &Setting<'a>, out: &mut String) {
        let concealed = self.styles.judge(run, &setting.styles, setting.backdrop);
        let marks = self.styles.marks(run, &setting.styles);
        for part in run.children() {
            if let Some(choice) = chosen(part) {
                self.findings.show_marked(out, &choice, marks, concealed);
            }
            match part.name() {
                "t" => self
                    .findings
                    .show_marked(out, &part.text(), marks, concealed),
                "delText" => self.findings.withhold(&part.text(), Concealed::Deleted),
                _ if concealed == Some(Concealed::Hidden) => self
                    .findings
                    .withhold(&stored_text(part), Concealed::Hidden),
                "tab" | "ptab" => out.push('\t'),
                "br" | "cr" => out.push('\n'),
                "noBreakHyphen" => out.push('-'),
                "sym" => match sign(part) {
                    Some(sign) => self.findings.show(out, &sign.to_string(), concealed),
                    None => self.findings.skip("symbols from picture fonts"),
                },
                "footnoteReference" | "endnoteReference" | "commentReference" => {
                    self.aside(part, setting, out)
                }
                _ => self.walk(part, setting, out),
            }
        }
    }

    fn aside(&mut self, reference: &Element, setting: &Setting<'a>, out: &mut String) {
        let kind = ["footnote", "endnote"]
            .into_iter()
            .find(|kind| reference.name().starts_with(kind))
            .unwrap_or("comment");
        // Word follows no reference from within a note, and so a chain of them cannot exhaust the stack.
        let id = reference.number("id").filter(|_| self.relations.is_some());
        let Some(aside) = id.and_then(|id| self.asides.remove(&(kind, id))) else {
            return;
        };
        let backdrop = if setting.backdrop == Backdrop::PAPER {
            Backdrop::PAPER
        } else {
            Backdrop::Unknown
        };
        let relations = mem::take(&mut self.relations);
        let text = self.text_of(
            aside,
            &Setting {
                styles: Vec::new(),
                backdrop,
            },
        );
        self.relations = relations;
        if kind == "comment" {
            out.push_str(&comment(aside.attribute("author").as_deref(), &text));
        } else {
            let mark = format!("[^{}]", self.notes.len() + 1);
            self.notes.push(format!("{mark}: {}", text.trim()));
            out.push_str(&mark);
        }
    }

    fn table(&mut self, element: &Element, outer: &Setting<'a>) -> Table {
        let styles = self.styles.chain(element.child("tblPr"), "tblStyle");
        // A table style shades some rows and not others, so that any colour of text may show.
        let shades = styles
            .iter()
            .flat_map(|style| style.descendants())
            .filter(|found| found.name() == "shd");
        let styled = shades
            .filter_map(shading)
            .any(|shade| shade != Backdrop::PAPER)
            .then_some(Backdrop::Unknown);
        let shade =
            |element: &Element, properties| element.at(&[properties, "shd"]).and_then(shading);
        let setting = Setting {
            backdrop: shade(element, "tblPr").or(styled).unwrap_or(outer.backdrop),
            styles,
        };

        let mut table = Table::default();
        for row in members(element, "tr") {
            if row.at(&["trPr", "del"]).is_some() {
                self.findings
                    .withhold(&stored_text(row), Concealed::Deleted);
                continue;
            }
            let count = |element: &Element, path| {
                element
                    .at(path)
                    .and_then(|found| found.number::<u16>("val"))
            };
            let mut column = usize::from(count(row, &["trPr", "gridBefore"]).unwrap_or(0));
            let mut cells = Vec::new();
            for cell in members(row, "tc") {
                if cell
                    .at(&["tcPr", "vMerge"])
                    .is_some_and(|merge| !merge.is("val", "restart"))
                {
                    self.findings
                        .withhold(&stored_text(cell), Concealed::Covered);
                } else {
                    let backdrop = shade(cell, "tcPr").or_else(|| shade(row, "tblPrEx"));
                    cells.push((column, self.text_of(cell, &setting.on(backdrop))));
                }
                column += usize::from(count(cell, &["tcPr", "gridSpan"]).unwrap_or(1).max(1));
            }
            table.push(cells);
        }
        table
    }
}

/// A table's rows or a row's cells, which content controls may wrap.
fn members<'a>(parent: &'a Element, name: &str) -> Vec<&'a Element> {
    let within = |child: &'a Element| match child.name() {
        "sdt" | "sdtContent" | "customXml" => members(child, name),
        found if found == name => vec![child],
        _ => Vec::new(),
    };
    parent.children().flat_map(within).collect()
}

/// The entry that a form's drop-down list shows.
fn chosen(field: &Element) -> Option<String> {
    let list = field.at(&["ffData", "ddList"])?;
    let index = list
        .child("result")
        .or_else(|| list.child("default"))
        .and_then(|choice| choice.number("val"));
    Some(
        list.all("listEntry")
            .nth(index.unwrap_or(0))?
            .attribute("val")?
            .into_owned(),
    )
}

fn sign(element: &Element) -> Option<char> {
    let [_, code] = u16::from_str_radix(&element.attribute("char")?, 16)
        .ok()?
        .to_be_bytes();
    symbol(&element.attribute("font")?, code)
}

/// The host of a field such as `HYPERLINK "https://a.example"`.
fn field_link(code: &str, text: &str) -> String {
    let target = code
        .trim_start()
        .strip_prefix("HYPERLINK")
        .and_then(|rest| rest.split_whitespace().next());
    link_host(text, target.unwrap_or_default().trim_matches('"'))
}

fn is_hidden_shape(shape: &Element) -> bool {
    shape
        .child("docPr")
        .and_then(|properties| properties.flag("hidden"))
        == Some(true)
        || shape
            .attribute("style")
            .is_some_and(|css| css.replace(' ', "").contains("visibility:hidden"))
}
