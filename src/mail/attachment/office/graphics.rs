//! The figures of charts and the words of diagrams, which lie in parts of their own.

use std::collections::{BTreeMap, HashMap};

use super::cell_format::CellFormat;
use super::{skip_graphic, stored_text};
use crate::mail::attachment::findings::Findings;
use crate::mail::attachment::package::{Package, Relations};
use crate::mail::attachment::table::{Table, blank_line};
use crate::mail::attachment::xml::Element;

/// The text of those that one part refers to, by the name of their own part.
pub struct Graphics(HashMap<String, String>);

impl Graphics {
    /// One that is damaged costs only itself, and is counted as not read.
    pub fn load(package: &mut Package, relations: &Relations) -> Self {
        let mut texts = HashMap::new();
        for (kind, read) in [
            ("chart", chart as fn(&Element) -> Option<String>),
            ("diagramData", diagram),
        ] {
            texts.extend(
                relations
                    .of_kind(kind)
                    .filter_map(|name| Some((name.to_owned(), read(&package.xml(name).ok()?)?))),
            );
        }
        Self(texts)
    }

    /// Adds the text of the graphic that `element` stands for, or else counts it as not read.
    pub fn write(
        &mut self,
        element: &Element,
        relations: Option<&Relations>,
        out: &mut String,
        findings: &mut Findings,
    ) {
        let name = relations.and_then(|relations| match element.name() {
            "chart" => relations.target(element),
            "relIds" => relations.by_id(&element.attribute("dm")?),
            _ => None,
        });
        match name.and_then(|name| self.0.remove(name)) {
            Some(text) => {
                blank_line(out);
                out.extend([text.as_str(), "\n"]);
            }
            None => skip_graphic(element, findings),
        }
    }
}

/// A row for each category, and a column for each series.
fn chart(part: &Element) -> Option<String> {
    let chart = part.child("chart")?;
    let mut heading = Vec::new();
    let mut rows: BTreeMap<u32, BTreeMap<usize, String>> = BTreeMap::new();
    for (index, series) in chart
        .child("plotArea")?
        .children()
        .flat_map(|plot| plot.all("ser"))
        .enumerate()
    {
        let name = series
            .child("tx")
            .and_then(|name| name.find("v"))
            .map(Element::text);
        heading.push((
            index + 1,
            name.unwrap_or_else(|| format!("Series {}", index + 1)),
        ));
        let mut labels = points(series, ["cat", "xVal"]);
        for (place, value) in points(series, ["val", "yVal"]) {
            let (row, label) = (rows.entry(place).or_default(), labels.remove(&place));
            let label = label.unwrap_or_else(|| place.saturating_add(1).to_string());
            // The series of a scatter chart need not share their places along the axis.
            let is_shared = *row.entry(0).or_insert_with(|| label.clone()) == label;
            row.insert(
                index + 1,
                if is_shared {
                    value
                } else {
                    format!("{value} at {label}")
                },
            );
        }
    }
    if rows.is_empty() {
        return None;
    }
    let titles = chart
        .descendants()
        .filter(|element| element.name() == "title")
        .map(stored_text);
    let titles: Vec<String> = titles.filter(|title| !title.trim().is_empty()).collect();
    let mut table = Table::default();
    table.push([(0, "Category".to_owned())].into_iter().chain(heading));
    rows.into_values().for_each(|row| table.push(row));
    Some(format!(
        "[Chart{}{}]\n{}",
        if titles.is_empty() { "" } else { ": " },
        titles.join("; "),
        table.render()
    ))
}

fn points(series: &Element, names: [&str; 2]) -> BTreeMap<u32, String> {
    let Some(source) = names.into_iter().find_map(|name| series.child(name)) else {
        return BTreeMap::new();
    };
    let format = source
        .find("formatCode")
        .map(|code| CellFormat::new(0, Some(&code.text()), false));
    let mut points = BTreeMap::new();
    for point in source
        .descendants()
        .filter(|element| element.name() == "pt")
    {
        let stored = point.child("v").map(Element::text).unwrap_or_default();
        let shown = format
            .as_ref()
            .zip(stored.parse().ok())
            .map_or(stored, |(format, number)| format.number(number));
        // Categories may have several levels, the innermost first.
        let label: &mut String = points.entry(point.number("idx").unwrap_or(0)).or_default();
        *label = if label.is_empty() {
            shown
        } else {
            format!("{shown} {label}")
        };
    }
    points
}

fn diagram(part: &Element) -> Option<String> {
    let is_drawn = |point: &&Element| {
        point
            .attribute("type")
            .is_none_or(|kind| kind == "node" || kind == "asst")
    };
    let words = |point: &Element| {
        point
            .list("t")
            .map(stored_text)
            .collect::<Vec<_>>()
            .join(" ")
            .trim()
            .to_owned()
    };
    let lines = part
        .list("ptLst")
        .filter(is_drawn)
        .map(words)
        .filter(|words| !words.is_empty());
    let lines: String = lines.map(|words| format!("- {words}\n")).collect();
    (!lines.is_empty()).then(|| format!("[Diagram]\n{lines}"))
}
