//! Microsoft Office files.

mod cell_format;
mod graphics;
mod slides;
#[cfg(test)]
mod tests;
mod theme;
mod word;
mod workbook;
mod xls;

pub use self::xls::read as read_compound;
use super::findings::Findings;
use super::package::Package;
use super::xml::Element;
use super::{Document, corrupt, unsupported};
use crate::error::Result;

pub fn read(package: &mut Package, findings: &mut Findings) -> Result<Document> {
    let relations = package.relations("")?;
    let usual = [
        "word/document.xml",
        "xl/workbook.xml",
        "ppt/presentation.xml",
    ];
    let main = relations
        .of_kind("officeDocument")
        .next()
        .or_else(|| usual.into_iter().find(|name| package.has(name)));
    let main = main.ok_or_else(|| unsupported("a ZIP archive"))?;
    if main.ends_with(".bin") {
        return Err(unsupported("a binary Excel workbook (XLSB)"));
    }
    let root = package.xml(main)?;
    let relations = package.relations(main)?;
    if relations.of_kind("vbaProject").next().is_some() {
        findings.note("The file holds macros, which are neither run nor read.");
    }
    let (kind, text) = match root.name() {
        "document" => ("docx", word::read(package, &root, &relations, findings)?),
        "workbook" => (
            "xlsx",
            workbook::read(package, &root, &relations, findings)?,
        ),
        "presentation" => ("pptx", slides::read(package, &root, &relations, findings)?),
        _ => {
            return Err(unsupported(
                "an Office file other than a document, workbook or presentation",
            ));
        }
    };
    Ok(Document::new(kind, text))
}

fn missing_part() -> crate::error::Error {
    corrupt("a sheet or slide is missing")
}

/// Counts an element that stands for something other than text.
fn skip_graphic(element: &Element, findings: &mut Findings) {
    match element.name() {
        "pic" | "imagedata" => findings.skip("pictures"),
        "chart" => findings.skip("charts"),
        "relIds" => findings.skip("diagrams"),
        "OLEObject" | "oleObj" | "oleObject" | "altChunk" => findings.skip("embedded files"),
        _ => {}
    }
}

/// All the characters under an element, seen or not.
fn stored_text(element: &Element) -> String {
    element
        .descendants()
        .filter(|found| matches!(found.name(), "t" | "delText"))
        .map(Element::text)
        .collect()
}
