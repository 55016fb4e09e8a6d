//! The document as an arena, so that neither walking it nor dropping it recurses.

use std::ops::{Index, IndexMut};

use html5ever::{Attribute, QualName, ns};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Id(u32);

impl Id {
    pub const DOCUMENT: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug)]
pub struct Element {
    pub name: QualName,
    pub attributes: Vec<Attribute>,
}

impl Element {
    pub fn tag(&self) -> &str {
        &self.name.local
    }

    pub fn is_svg(&self) -> bool {
        self.name.ns == ns!(svg)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes
            .iter()
            .find(|attribute| &*attribute.name.local == name)
            .map(|attribute| &*attribute.value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn is(&self, name: &str, value: &str) -> bool {
        self.get(name)
            .is_some_and(|found| found.trim().eq_ignore_ascii_case(value))
    }

    /// Its content is never text for a reader, so it is dropped rather than counted as concealed.
    pub fn is_machinery(&self) -> bool {
        matches!(self.tag(), "script" | "style" | "template" | "title")
    }
}

#[derive(Debug)]
pub enum Data {
    Element(Element),
    Text(String),
    Other,
}

#[derive(Debug)]
pub struct Node {
    pub parent: Option<Id>,
    pub first: Option<Id>,
    last: Option<Id>,
    pub previous: Option<Id>,
    pub next: Option<Id>,
    pub data: Data,
}

#[derive(Debug)]
pub struct Dom(Vec<Node>);

impl Dom {
    pub fn new() -> Self {
        let mut dom = Self(Vec::new());
        dom.create(Data::Other);
        dom
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn newest(&self) -> Id {
        Id(self.0.len() as u32 - 1)
    }

    pub fn create(&mut self, data: Data) -> Id {
        self.0.push(Node {
            parent: None,
            first: None,
            last: None,
            previous: None,
            next: None,
            data,
        });
        self.newest()
    }

    pub fn element(&self, id: Id) -> Option<&Element> {
        match &self[id].data {
            Data::Element(element) => Some(element),
            _ => None,
        }
    }

    pub fn text(&self, id: Id) -> Option<&str> {
        match &self[id].data {
            Data::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn children(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(self[id].first, |&child| self[child].next)
    }

    /// In document order, without the content of scripts, styles and templates.
    pub fn descendants(&self, root: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(self[root].first, move |&id| {
            let child = self[id]
                .first
                .filter(|_| !self.element(id).is_some_and(Element::is_machinery));
            let lineage = std::iter::successors(Some(id), |&id| self[id].parent);
            child.or_else(|| {
                lineage
                    .take_while(|&id| id != root)
                    .find_map(|id| self[id].next)
            })
        })
    }

    pub fn body(&self) -> Option<Id> {
        self.descendants(Id::DOCUMENT).find(|&id| {
            self.element(id)
                .is_some_and(|element| element.tag() == "body")
        })
    }

    pub fn detach(&mut self, id: Id) {
        let node = &mut self[id];
        let (Some(parent), previous, next) =
            (node.parent.take(), node.previous.take(), node.next.take())
        else {
            return;
        };
        match previous {
            Some(previous) => self[previous].next = next,
            None => self[parent].first = next,
        }
        match next {
            Some(next) => self[next].previous = previous,
            None => self[parent].last = previous,
        }
    }

    /// Moves `id` under `parent`: ahead of the child `before`, or to the end.
    pub fn insert(&mut self, parent: Id, before: Option<Id>, id: Id) {
        self.detach(id);
        let previous = self.preceding(parent, before);
        let node = &mut self[id];
        (node.parent, node.previous, node.next) = (Some(parent), previous, before);
        match previous {
            Some(previous) => self[previous].next = Some(id),
            None => self[parent].first = Some(id),
        }
        match before {
            Some(before) => self[before].previous = Some(id),
            None => self[parent].last = Some(id),
        }
    }

    pub fn insert_text(&mut self, parent: Id, before: Option<Id>, text: &str) {
        if let Some(previous) = self.preceding(parent, before)
            && let Data::Text(earlier) = &mut self[previous].data
        {
            return earlier.push_str(text);
        }
        let id = self.create(Data::Text(text.to_owned()));
        self.insert(parent, before, id);
    }

    fn preceding(&self, parent: Id, before: Option<Id>) -> Option<Id> {
        before.map_or(self[parent].last, |before| self[before].previous)
    }
}

impl Index<Id> for Dom {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.0[id.index()]
    }
}

impl IndexMut<Id> for Dom {
    fn index_mut(&mut self, id: Id) -> &mut Node {
        &mut self.0[id.index()]
    }
}
