//! An Excel workbook: each visible sheet as a table, with its comments, headers and text boxes.

mod cells;
mod styles;

use std::collections::HashMap;

use self::cells::{Area, Book, Cell, Grid, Place, Run};
use self::styles::Styles;
use super::theme::Theme;
use super::{missing_part, skip_graphic, stored_text};
use crate::error::Result;
use crate::mail::attachment::MB;
use crate::mail::attachment::findings::{Concealed, Findings, add_labelled, comment, link_host};
use crate::mail::attachment::package::{Package, Relations};
use crate::mail::attachment::sheets::Sheets;
use crate::mail::attachment::table::Table;
use crate::mail::attachment::xml::{Element, Then};

/// How many bytes of the hidden sheets are read, only to be counted.
const COUNTED: usize = MB;

pub fn read(
    package: &mut Package,
    workbook: &Element,
    relations: &Relations,
    findings: &mut Findings,
) -> Result<String> {
    let from_1904 = workbook
        .child("workbookPr")
        .and_then(|properties| properties.flag("date1904"))
        == Some(true);
    let theme = Theme::new(&package.related(relations, "theme")?);
    let styles = Styles::new(&package.related(relations, "styles")?, theme, from_1904);
    let mut strings = Vec::new();
    if let Some(name) = relations
        .of_kind("sharedStrings")
        .next()
        .filter(|name| package.has(name))
    {
        package.stream(name, |element| match element.name() {
            "si" => {
                strings.push(Run::all(element, &styles));
                Then::Discard
            }
            _ => Then::Keep,
        })?;
    }

    let is_recalculated = workbook
        .child("calcPr")
        .and_then(|settings| settings.flag("fullCalcOnLoad"))
        == Some(true);
    let book = Book {
        strings,
        styles,
        is_recalculated,
    };
    let (shown, hidden): (Vec<_>, Vec<_>) = workbook.list("sheets").partition(|entry| {
        entry
            .attribute("state")
            .is_none_or(|state| state == "visible")
    });

    let mut out = Sheets::new(shown.len());
    for entry in shown {
        let part = relations.target(entry).ok_or_else(missing_part)?;
        let (sheet, grid) = Grid::load(package, part, &book, out.room())?;
        let (relations, is_cut) = (package.relations(part)?, grid.is_cut);
        let mut body = table(package, &sheet, &relations, grid, &book.styles, findings)?.render();
        body.push_str(
            &extras(&sheet, &package.related(&relations, "drawing")?, findings).join("\n"),
        );
        out.add(
            &entry.attribute("name").unwrap_or_default(),
            &body,
            is_cut,
            findings,
        );
    }
    for entry in &hidden {
        let part = relations.target(entry).ok_or_else(missing_part)?;
        let (_, grid) = Grid::load(package, part, &book, COUNTED / hidden.len())?;
        grid.cells
            .values()
            .for_each(|cell| cell.withhold(&book.styles, Concealed::Sheet, findings));
        if grid.is_cut {
            findings.note("Only the start of a long hidden sheet is counted in hiddenChars.");
        }
    }
    Ok(out.into_text())
}

fn table(
    package: &mut Package,
    sheet: &Element,
    relations: &Relations,
    mut grid: Grid,
    styles: &Styles,
    findings: &mut Findings,
) -> Result<Table> {
    for merged in sheet
        .list("mergeCells")
        .filter_map(|merge| Area::parse(&merge.attribute("ref")?))
    {
        for (_, cell) in grid
            .cells
            .extract_if(merged.first..=merged.last, |place, _| merged.covers(*place))
        {
            cell.withhold(styles, Concealed::Covered, findings);
        }
    }
    let mut comments = comments(&package.related(relations, "comments")?, styles, findings);
    for place in comments.keys() {
        grid.cells.entry(*place).or_default();
    }
    let recoloured = recoloured(package, sheet, relations)?;
    let hidden_columns = cells::hidden_columns(sheet);
    let link = |link| {
        Some((
            Area::parse(&Element::attribute(link, "ref")?)?.first,
            relations.target(link)?,
        ))
    };
    let links: HashMap<Place, &str> = sheet.list("hyperlinks").filter_map(link).collect();

    let mut table = Table::default();
    let mut row: Vec<(usize, String)> = Vec::new();
    let mut cells = grid.cells.iter().peekable();
    while let Some((&place, cell)) = cells.next().filter(|_| !table.is_full()) {
        let remark = comments.remove(&place).unwrap_or_default();
        if grid.hidden_rows.contains(&place.row)
            || hidden_columns
                .iter()
                .any(|span| span.contains(&place.column))
        {
            cell.withhold(styles, Concealed::Cells, findings);
            findings.withhold(&remark, Concealed::Cells);
        } else {
            let is_recoloured = || recoloured.iter().any(|area| area.contains(place));
            let text = cell.show(styles, is_recoloured, findings);
            let host = links
                .get(&place)
                .map(|target| link_host(&text, target))
                .unwrap_or_default();
            row.push((place.column as usize, text + &host + &remark));
        }
        if cells.peek().is_none_or(|(next, _)| next.row != place.row) {
            table.push(row.drain(..));
        }
    }
    Ok(table)
}

/// Where a table style, a condition or a background picture may give cells other colours than their own.
fn recoloured(package: &mut Package, sheet: &Element, relations: &Relations) -> Result<Vec<Area>> {
    let mut areas = Vec::new();
    for ranges in sheet
        .all("conditionalFormatting")
        .filter_map(|rule| rule.attribute("sqref"))
    {
        areas.extend(ranges.split(' ').filter_map(Area::parse));
    }
    areas.extend(
        sheet
            .child("picture")
            .and_then(|_| Area::parse("A1:XFD1048576")),
    );
    for name in relations.of_kind("table") {
        areas.extend(
            package
                .optional(Some(name))?
                .attribute("ref")
                .and_then(|range| Area::parse(&range)),
        );
    }
    Ok(areas)
}

fn comments(part: &Element, styles: &Styles, findings: &mut Findings) -> HashMap<Place, String> {
    let authors: Vec<String> = part.list("authors").map(Element::text).collect();
    let placed = |remark: &Element| {
        let text =
            Cell::plain(Run::all(remark.child("text")?, styles)).show(styles, || true, findings);
        // Excel opens a comment with its author's name, and gives a threaded one an id for an author.
        let author = remark
            .number::<usize>("authorId")
            .and_then(|id| authors.get(id));
        let author =
            author.filter(|author| !text.starts_with(*author) && !author.starts_with("tc={"));
        Some((
            Place::parse(&remark.attribute("ref")?)?,
            comment(author.map(String::as_str), &text),
        ))
    };
    part.list("commentList").filter_map(placed).collect()
}

fn extras(sheet: &Element, drawing: &Element, findings: &mut Findings) -> Vec<String> {
    let mut lines = Vec::new();
    for margin in sheet.list("headerFooter") {
        let label = if margin.name().ends_with("Header") {
            "Header"
        } else {
            "Footer"
        };
        add_labelled(&mut lines, label, &without_codes(&margin.text()));
    }
    for element in drawing.descendants().chain(sheet.list("oleObjects")) {
        skip_graphic(element, findings);
        if element.name() == "sp" {
            let paragraphs: Vec<String> = element.list("txBody").map(stored_text).collect();
            if element
                .find("cNvPr")
                .and_then(|identity| identity.flag("hidden"))
                == Some(true)
            {
                findings.withhold(&paragraphs.concat(), Concealed::Hidden);
            } else {
                add_labelled(&mut lines, "Text box", &paragraphs.join("\n"));
            }
        }
    }
    lines
}

/// A header's words, without the `&` codes for its fonts, places and page numbers.
fn without_codes(header: &str) -> String {
    let mut out = String::new();
    let mut chars = header.chars().peekable();
    while let Some(next) = chars.next() {
        match if next == '&' { chars.next() } else { None } {
            None => out.push(next),
            Some('&') => out.push('&'),
            Some('"') => drop(chars.find(|end| *end == '"')),
            Some('K') => drop(chars.nth(5)),
            Some('0'..='9') => while chars.next_if(char::is_ascii_digit).is_some() {},
            Some('L' | 'C' | 'R') => out.push(' '),
            Some('P' | 'N') => out.push('#'),
            Some(_) => {}
        }
    }
    out
}
