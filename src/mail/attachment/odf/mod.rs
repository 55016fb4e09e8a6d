//! OpenDocument texts, spreadsheets and presentations, which share one vocabulary.

mod styles;

use std::borrow::Cow;
use std::collections::HashSet;

use self::styles::{Look, Styles};
use super::colour::{Backdrop, Rgb};
use super::findings::{Concealed, Findings, add_labelled, comment, link_host};
use super::package::Package;
use super::sheets::Sheets;
use super::table::{Table, blank_line};
use super::xml::{Element, Node, Then};
use super::{Content, MAX_TEXT, locked, unsupported};
use crate::error::Result;

const MAX_COLUMNS: usize = 16_384;
/// As they are stored, where a run of like cells is one. All of them are held in memory.
const MAX_CELLS: usize = 500_000;

pub fn read(package: &mut Package, findings: &mut Findings) -> Result<Content> {
    if package.has("encrypted-package")
        || package
            .optional(Some("META-INF/manifest.xml"))?
            .find("encryption-data")
            .is_some()
    {
        return Err(locked());
    }
    let content = load(package, findings)?;
    let common = package.optional(Some("styles.xml"))?;
    let kinds = [
        ("spreadsheet", "ods"),
        ("text", "odt"),
        ("presentation", "odp"),
    ];
    let found = kinds
        .into_iter()
        .find_map(|(name, kind)| Some((content.at(&["body", name])?, kind)));
    let (body, kind) = found.ok_or_else(|| unsupported("a ZIP archive or a drawing"))?;
    let page = Look::on(match kind {
        "odt" => paper(&common, &content),
        "ods" => Backdrop::PAPER,
        _ => Backdrop::Unknown,
    });

    let mut reader = Reader {
        styles: Styles::new(&common, &content),
        slides: 0,
        findings,
    };
    let mut out = if kind == "ods" {
        reader.sheets(body, page)
    } else {
        reader.text_of(body, page)
    };
    let used: HashSet<_> = [&content, &common]
        .iter()
        .flat_map(|part| part.descendants())
        .filter_map(|style| style.attribute("master-page-name"))
        .collect();
    reader.styles = Styles::new(&common, &common);
    let mut margins = Vec::new();
    for (index, master) in common
        .list("master-styles")
        .filter(|master| master.name() == "master-page")
        .enumerate()
    {
        let is_used = index == 0
            || master
                .attribute("name")
                .is_some_and(|name| used.contains(&name));
        for margin in master
            .children()
            .filter(|margin| margin.flag("display") != Some(false))
        {
            let label = match margin.name().split('-').next() {
                Some("header") if is_used || kind == "odt" => "Header",
                Some("footer") if is_used || kind == "odt" => "Footer",
                _ => continue,
            };
            add_labelled(&mut margins, label, &reader.text_of(margin, page));
        }
    }
    blank_line(&mut out);
    Ok((kind, out + &margins.join("\n")))
}

fn load(package: &mut Package, findings: &mut Findings) -> Result<Element> {
    let mut cells = 0;
    package.stream("content.xml", |element| match element.name() {
        "table-row" if cells >= MAX_CELLS => {
            findings.note(format!(
                "Only the first {MAX_CELLS} cells are read, and nothing after them; download_attachment has it all."
            ));
            Then::Stop
        }
        "table-row" => {
            cells += element.children().count();
            Then::Keep
        }
        _ => Then::Keep,
    })
}

fn paper(common: &Element, content: &Element) -> Backdrop {
    let mut backdrop = Backdrop::PAPER;
    for element in common
        .list("automatic-styles")
        .chain(content.list("automatic-styles"))
        .flat_map(Element::descendants)
    {
        let colour = || Rgb::from_hex(&element.attribute("background-color")?);
        let is_pictured =
            element.name() == "background-image" && element.attribute("href").is_some();
        if is_pictured || element.is("run-through", "background") {
            return Backdrop::Unknown;
        }
        if element.name() == "page-layout-properties" {
            backdrop = colour().map_or(backdrop, Backdrop::Plain);
        }
    }
    backdrop
}

/// One of a run of like columns.
struct Column<'a> {
    is_hidden: bool,
    cell_style: Option<Cow<'a, str>>,
}

struct Reader<'a> {
    styles: Styles<'a>,
    slides: usize,
    findings: &'a mut Findings,
}

impl Reader<'_> {
    fn text_of(&mut self, parent: &Element, look: Look) -> String {
        let mut out = String::new();
        parent
            .children()
            .for_each(|child| self.walk(child, look, &mut out));
        out
    }

    /// Only within a paragraph is text between the elements content.
    fn words_of(&mut self, parent: &Element, look: Look) -> String {
        let mut out = String::new();
        self.add_words(parent, look, &mut out);
        out
    }

    fn add_words(&mut self, parent: &Element, look: Look, out: &mut String) {
        for node in &parent.nodes {
            match node {
                Node::Text(text) => self.findings.show_marked(
                    out,
                    &text.replace('\n', " "),
                    look.marks,
                    look.concealed(),
                ),
                Node::Element(child) => self.walk(child, look, out),
            }
        }
    }

    fn styled(&self, family: &str, element: &Element, look: Look) -> Look {
        self.styles
            .apply(family, element.attribute("style-name").as_deref(), look)
    }

    fn walk(&mut self, element: &Element, look: Look, out: &mut String) {
        if out.len() > MAX_TEXT {
            return;
        }
        let mut own = String::new();
        match element.name() {
            "p" | "h" => own = self.paragraph(element, look),
            "span" => self.add_words(element, self.styled("text", element, look), out),
            "a" => {
                own = self.words_of(element, look);
                own += &link_host(&own, &element.attribute("href").unwrap_or_default());
            }
            "s" => own = " ".repeat(element.number("c").unwrap_or(1).min(80)),
            "tab" => own.push('\t'),
            "line-break" => own.push('\n'),
            "table" => self
                .table(element, self.styled("table", element, look))
                .append_to(out),
            "page" => self.slide(element, look, out),
            "list-item" | "note-body" | "notes" | "annotation" => own = self.marked(element, look),
            "note" | "list" | "text-box" => own = self.text_of(element, look),
            "tracked-changes" => {
                drop(self.text_of(element, look.hide_if(true, Concealed::Deleted)))
            }
            "hidden-text" => drop(self.words_of(element, look.hide_if(true, Concealed::Hidden))),
            "section" => {
                own = self.text_of(
                    element,
                    look.hide_if(element.is("display", "none"), Concealed::Hidden),
                )
            }
            "frame" if element.is("class", "page-number") => {}
            "frame" | "custom-shape" | "rect" | "ellipse" => {
                let look = look.hide_if(
                    element.is("display", "none") || element.is("display", "printer"),
                    Concealed::Hidden,
                );
                own = self.text_of(element, look.over(Backdrop::Unknown));
            }
            "image" => self.findings.skip("pictures"),
            "object" | "object-ole" => self.findings.skip("charts or embedded files"),
            "page-number" | "page-count" => own.push('#'),
            // Not shown as text, or only a stand-in for what is filled in when the page is printed.
            "title"
            | "desc"
            | "script"
            | "forms"
            | "note-citation"
            | "change-info"
            | "sheet-name"
            | "content-validations" => {}
            _ if element.children().next().is_some() => own = self.text_of(element, look),
            // A field, such as a date, holds the text that it shows.
            _ => own = self.words_of(element, look),
        }
        if !look.is_withheld() {
            out.push_str(&own);
        }
    }

    fn paragraph(&mut self, element: &Element, look: Look) -> String {
        let is_hidden = element
            .child("hidden-paragraph")
            .is_some_and(|field| field.flag("is-hidden") != Some(false));
        let text = self.words_of(
            element,
            self.styled("paragraph", element, look)
                .hide_if(is_hidden, Concealed::Hidden),
        );
        match text.trim() {
            "" => String::new(),
            text if element.name() == "h" => {
                format!(
                    "\n{} {text}\n",
                    "#".repeat(element.number("outline-level").unwrap_or(1).clamp(1, 6))
                )
            }
            text => format!("{text}\n"),
        }
    }

    /// Paragraphs that are given with a word on what they are.
    fn marked(&mut self, element: &Element, look: Look) -> String {
        let is_comment = element.name() == "annotation";
        let look = if is_comment {
            look.over(Backdrop::Unknown)
        } else {
            look
        };
        let mut text = String::new();
        for child in element
            .children()
            .filter(|child| !is_comment || matches!(child.name(), "p" | "list"))
        {
            self.walk(child, look, &mut text);
        }
        match (element.name(), text.trim()) {
            (_, "") => String::new(),
            // It is there only to hold a deeper list.
            ("list-item", text) if element.children().all(|child| child.name() == "list") => {
                format!("  {}\n", text.replace('\n', "\n  "))
            }
            ("list-item", text) => format!("- {}\n", text.replace('\n', "\n  ")),
            ("notes", text) => format!("Speaker notes: {text}\n"),
            ("note-body", text) => format!(" [Note: {text}]"),
            (_, text) => comment(element.child("creator").map(Element::text).as_deref(), text),
        }
    }

    fn slide(&mut self, page: &Element, look: Look, out: &mut String) {
        self.slides += 1;
        let look = self
            .styled("drawing-page", page, look)
            .over(Backdrop::Unknown);
        let text = self.text_of(page, look);
        if !look.is_withheld() {
            blank_line(out);
            out.push_str(&format!("[Slide {}]\n{text}", self.slides));
        }
    }

    fn sheets(&mut self, body: &Element, page: Look) -> String {
        let sheets: Vec<_> = body
            .all("table")
            .map(|sheet| (sheet, self.styled("table", sheet, page)))
            .collect();
        let mut out = Sheets::new(
            sheets
                .iter()
                .filter(|(_, look)| !look.is_withheld())
                .count(),
        );
        for (sheet, look) in sheets {
            let mut text = self.table(sheet, look).render();
            text.extend(
                sheet
                    .child("shapes")
                    .map(|shapes| self.text_of(shapes, look)),
            );
            if !look.is_withheld() {
                out.add(
                    &sheet.attribute("name").unwrap_or_default(),
                    &text,
                    false,
                    self.findings,
                );
            }
        }
        out.into_text()
    }

    fn table(&mut self, element: &Element, look: Look) -> Table {
        let look = if element.child("conditional-formats").is_some() {
            look.over(Backdrop::Unknown)
        } else {
            look
        };
        let mut table = Table::default();
        self.rows(element, look, &mut Vec::new(), &mut table);
        table
    }

    fn rows<'e>(
        &mut self,
        group: &'e Element,
        look: Look,
        columns: &mut Vec<Column<'e>>,
        table: &mut Table,
    ) {
        for element in group.children() {
            let is_hidden = element
                .attribute("visibility")
                .is_some_and(|visibility| visibility != "visible");
            match element.name() {
                "table-column" => {
                    let column = || Column {
                        is_hidden,
                        cell_style: element.attribute("default-cell-style-name"),
                    };
                    let count = repeats(element, "number-columns-repeated")
                        .min(MAX_COLUMNS - columns.len());
                    columns.extend(std::iter::repeat_with(column).take(count));
                }
                "table-row" if !table.is_full() => {
                    let look = self
                        .styled("table-row", element, look)
                        .hide_if(is_hidden, Concealed::Cells);
                    let cells = self.cells(element, look, columns);
                    for _ in 0..repeats(element, "number-rows-repeated") {
                        if cells.is_empty() || table.is_full() {
                            break;
                        }
                        table.push(cells.iter().map(|(column, text)| (*column, text)));
                    }
                }
                name if name.starts_with("table-") && name != "table-row" => {
                    self.rows(element, look, columns, table)
                }
                _ => {}
            }
        }
    }

    fn cells(&mut self, row: &Element, look: Look, columns: &[Column]) -> Vec<(usize, String)> {
        let mut cells = Vec::new();
        let (mut start, mut bytes) = (0, 0);
        for cell in row.children() {
            let end =
                MAX_COLUMNS.min(repeats(cell, "number-columns-repeated").saturating_add(start));
            let shown = (start..end)
                .filter(|index| columns.get(*index).is_none_or(|column| !column.is_hidden));
            let inherited = || {
                row.attribute("default-cell-style-name")
                    .or_else(|| columns.get(start)?.cell_style.clone())
            };
            if cell.children().next().is_some()
                || cell
                    .attribute("value-type")
                    .or_else(|| cell.attribute("formula"))
                    .is_some()
            {
                let look = self.styles.apply(
                    "table-cell",
                    cell.attribute("style-name").or_else(inherited).as_deref(),
                    look,
                );
                let look = look
                    .hide_if(shown.clone().next().is_none(), Concealed::Cells)
                    .hide_if(cell.name() == "covered-table-cell", Concealed::Covered);
                let text = self.cell(cell, look);
                for index in shown.take_while(|_| !text.is_empty()) {
                    if bytes <= MAX_TEXT {
                        bytes += text.len();
                        cells.push((index, text.clone()));
                    }
                }
            }
            start = end;
        }
        cells
    }

    /// A cell's paragraphs hold its value as it is shown. Some programs write the bare value instead.
    fn cell(&mut self, cell: &Element, look: Look) -> String {
        let mut text = String::new();
        if cell.child("p").is_none() {
            let bare = [
                "string-value",
                "date-value",
                "time-value",
                "boolean-value",
                "value",
                "formula",
            ];
            let value = bare
                .into_iter()
                .find_map(|name| cell.attribute(name))
                .unwrap_or_default();
            self.findings.show(&mut text, &value, look.concealed());
        }
        let (remarks, content): (Vec<_>, Vec<_>) = cell
            .children()
            .partition(|child| child.name() == "annotation");
        content
            .into_iter()
            .for_each(|child| self.walk(child, look, &mut text));
        text.truncate(text.trim_end().len());
        remarks
            .into_iter()
            .for_each(|remark| self.walk(remark, look, &mut text));
        text.trim().to_owned()
    }
}

fn repeats(element: &Element, attribute: &str) -> usize {
    element.number(attribute).unwrap_or(1)
}
