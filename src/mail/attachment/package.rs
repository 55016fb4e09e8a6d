//! The ZIP archive around an office document, unpacked within one budget.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use percent_encoding::percent_decode_str;
use zip::ZipArchive;
use zip::result::ZipError;

use super::xml::{self, Element, Then};
use super::{MB, corrupt, locked, unreadable};
use crate::error::{Error, Result};
use crate::mail::charset;

const MAX_UNPACKED: usize = 128 * MB;

pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// By name in lower case, as Office finds parts.
    entries: HashMap<String, usize>,
    budget: usize,
}

/// A link from one part of an Office file to another, or to the web.
pub struct Relation {
    /// The last word of its type, such as `header`.
    kind: String,
    id: String,
    pub target: String,
}

#[derive(Default)]
pub struct Relations(Vec<Relation>);

impl Relations {
    pub fn of_kind<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |relation| relation.kind == kind).map(|relation| relation.target.as_str())
    }

    /// Where an element's `r:id` leads.
    pub fn target(&self, element: &Element) -> Option<&str> {
        let id = element.relation_id()?;
        let index = self.0.binary_search_by(|relation| relation.id.as_str().cmp(&id)).ok()?;
        self.0.get(index).map(|relation| relation.target.as_str())
    }
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(zip_fault)?;
        let names = archive.file_names().enumerate();
        let entries = names.filter_map(|(index, name)| Some((key(&name.ok()?), index))).collect();
        Ok(Self { archive, entries, budget: MAX_UNPACKED })
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries.contains_key(&key(name))
    }

    pub fn xml(&mut self, name: &str) -> Result<Element> {
        self.stream(name, |_| Then::Keep)
    }

    /// An empty element if there is no such part.
    pub fn optional(&mut self, name: Option<&str>) -> Result<Element> {
        name.filter(|name| self.has(name)).map_or_else(|| Ok(Element::default()), |name| self.xml(name))
    }

    pub fn related(&mut self, relations: &Relations, kind: &str) -> Result<Element> {
        self.optional(relations.of_kind(kind).next())
    }

    pub fn stream(&mut self, name: &str, visit: impl FnMut(&Element) -> Then) -> Result<Element> {
        match String::from_utf8(self.unpack(name)?) {
            Ok(source) => xml::parse(&source, visit),
            Err(other) => xml::parse(&charset::saved_text(other.as_bytes()), visit),
        }
    }

    /// The package's own relations are those of the part named "".
    pub fn relations(&mut self, part: &str) -> Result<Relations> {
        let (folder, file) = part.rsplit_once('/').unwrap_or(("", part));
        let list = self.optional(Some(&format!("{folder}/_rels/{file}.rels")))?;
        let relation = |link: &Element| {
            let target = link.attribute("Target")?;
            Some(Relation {
                kind: link.attribute("Type")?.rsplit('/').next()?.to_owned(),
                id: link.attribute("Id")?.into_owned(),
                target: if link.is("TargetMode", "External") { target.into_owned() } else { resolve(folder, &target) },
            })
        };
        let mut relations: Vec<Relation> = list.children().filter_map(relation).collect();
        relations.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(Relations(relations))
    }

    fn unpack(&mut self, name: &str) -> Result<Vec<u8>> {
        let index = *self.entries.get(&key(name)).ok_or_else(|| corrupt("a part of it is missing"))?;
        let entry = self.archive.by_index(index).map_err(zip_fault)?;
        let too_large = || unreadable(format!("The file unpacks to more than the limit of {} MB", MAX_UNPACKED / MB));
        let size = usize::try_from(entry.size()).ok().filter(|size| *size <= self.budget).ok_or_else(too_large)?;
        self.budget -= size;
        let mut bytes = Vec::with_capacity(size);
        // The stated size may be a lie. One byte more shows that, and otherwise reaches the checksum.
        match entry.take(size as u64 + 1).read_to_end(&mut bytes) {
            Ok(read) if read <= size => Ok(bytes),
            _ => Err(corrupt("a part of it does not unpack to its stated size and checksum")),
        }
    }
}

fn key(name: &str) -> String {
    percent_decode_str(name).decode_utf8_lossy().replace('\\', "/").trim_start_matches('/').to_lowercase()
}

fn resolve(folder: &str, target: &str) -> String {
    let base = if target.starts_with('/') { "" } else { folder };
    let mut path = Vec::new();
    for step in base.split('/').chain(target.split('/')) {
        match step {
            "" | "." => {}
            ".." => drop(path.pop()),
            name => path.push(name),
        }
    }
    path.join("/")
}

fn zip_fault(fault: ZipError) -> Error {
    match fault {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) | ZipError::InvalidPassword => locked(),
        _ => corrupt("its ZIP archive is cut short or damaged"),
    }
}
