//! Takes lists apart. The items of a typed list, such as a `PodList`, get their type from it.

use std::collections::BTreeSet;

use serde_json::Value;

use super::documents::{Collector, DocumentError, Item};
use crate::model::yaml::Fields;

/// Hands the objects of one document after the other to a collector.
pub struct Unpacker<'c, C: Collector> {
    collector: &'c mut C,
    /// These items wait for their list's `kind`, which YAML has last.
    untyped: Vec<C::Item>,
    /// The latest list of each of these Kinds was a page, with more to come.
    unfinished: BTreeSet<String>,
}

impl<'c, C: Collector> Unpacker<'c, C> {
    pub fn new(collector: &'c mut C) -> Self {
        Self {
            collector,
            untyped: Vec::new(),
            unfinished: BTreeSet::new(),
        }
    }

    /// `list` has those of the list's fields that have come so far.
    pub fn add_item(&mut self, list: &Fields, item: C::Item) {
        if item.kind().is_empty() && item_type(list).is_none() {
            self.untyped.push(item);
        } else {
            self.hand_over(list, item);
        }
    }

    /// `document` is a list whose items have been added, or else an object.
    pub fn end(&mut self, document: Fields) {
        for item in std::mem::take(&mut self.untyped) {
            self.hand_over(&document, item);
        }
        if text(&document, "kind").ends_with("List") {
            self.note_page(&document);
            self.collector.end_list(&document);
        } else if !document.is_empty() {
            self.collector.add(Item::from_tree(document.into()));
        }
    }

    fn note_page(&mut self, list: &Fields) {
        let kind = text(list, "kind");
        let token = list.get("metadata").and_then(|it| it["continue"].as_str());
        if token.is_some_and(|token| !token.is_empty()) {
            self.unfinished.insert(kind.to_owned());
        } else {
            self.unfinished.remove(kind);
        }
    }

    /// To be called after the last document.
    pub fn finish(mut self) -> Result<(), DocumentError> {
        match self.unfinished.pop_first() {
            Some(kind) => Err(DocumentError::OnlyAPage(kind)),
            None => Ok(()),
        }
    }

    fn hand_over(&mut self, list: &Fields, mut item: C::Item) {
        if item.kind().is_empty()
            && let Some((api_version, kind)) = item_type(list)
        {
            item.set_type(api_version, kind);
        }
        if !item.kind().ends_with("List") {
            self.collector.add(item);
        } else if let Value::Object(inner) = item.into_tree() {
            Unpacker::new(self.collector).add_whole_list(inner);
        }
    }

    fn add_whole_list(&mut self, mut list: Fields) {
        if let Some(Value::Array(items)) = list.remove("items") {
            for item in items {
                self.add_item(&list, Item::from_tree(item));
            }
        }
        self.end(list);
    }
}

/// Returns the `apiVersion` and the `kind` of a typed list's items.
pub fn item_type(list: &Fields) -> Option<(&str, &str)> {
    let api_version = text(list, "apiVersion");
    let kind = text(list, "kind").strip_suffix("List")?;
    if api_version.is_empty() || kind.is_empty() {
        return None;
    }
    Some((api_version, kind))
}

fn text<'a>(fields: &'a Fields, name: &str) -> &'a str {
    fields.get(name).and_then(Value::as_str).unwrap_or_default()
}
