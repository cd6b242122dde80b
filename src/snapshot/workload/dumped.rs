//! An object of a dump, as text. Only what says which object it is has been decoded.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::model::ObjectKey;
use crate::snapshot::files::documents::Item;

#[derive(Deserialize)]
#[serde(from = "Box<RawValue>")]
pub struct Dumped {
    pub header: Header,
    pub text: Box<RawValue>,
}

/// What is missing is empty. All of it is for anything that is no Kubernetes object.
#[derive(Default)]
pub struct Header {
    pub api_version: String,
    pub kind: String,
    pub metadata: Names,
}

/// They may be of any type here, so that a wrong one is named when the object is decoded.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Names {
    pub name: Value,
    pub namespace: Value,
    pub resource_version: Value,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written<'a> {
    api_version: Option<String>,
    kind: Option<String>,
    #[serde(borrow)]
    metadata: Option<&'a RawValue>,
}

impl From<Box<RawValue>> for Dumped {
    fn from(text: Box<RawValue>) -> Self {
        let written: Written<'_> = serde_json::from_str(text.get()).unwrap_or_default();
        let metadata = written.metadata.map_or("{}", RawValue::get);
        let header = Header {
            api_version: written.api_version.unwrap_or_default(),
            kind: written.kind.unwrap_or_default(),
            metadata: serde_json::from_str(metadata).unwrap_or_default(),
        };
        Self { header, text }
    }
}

impl Dumped {
    pub fn title(&self) -> String {
        let kind = match self.kind() {
            "" => "the object",
            kind => kind,
        };
        format!("{kind} {}", ObjectKey::of(&self.tree()))
    }

    fn tree(&self) -> Value {
        serde_json::from_str(self.text.get()).unwrap_or_default()
    }
}

impl Item for Dumped {
    fn from_tree(tree: Value) -> Self {
        to_raw_value(&tree).unwrap_or_default().into()
    }

    fn into_tree(self) -> Value {
        self.tree()
    }

    fn kind(&self) -> &str {
        &self.header.kind
    }

    /// The text stays as it is, since Kubernetes' types decode without these two fields.
    fn set_type(&mut self, api_version: &str, kind: &str) {
        self.header.api_version = api_version.into();
        self.header.kind = kind.into();
    }
}
